#include "libcg/name/address.h"

#include "libcg/model/classes.h"
#include "libcg/model/needs.h"
#include "libcg/model/profile.h"
#include "libutil/text.h"

static struct cg_name group(const char *name)
{
	return (struct cg_name){.text = name ? name : "[unknown]", .form = CG_GROUP};
}

static struct cg_name function_name(struct cg_namer *namer, const struct sym_place *place)
{
	const struct cg_query *query = namer->query;
	struct cg_name *name = &namer->last_function;
	uint32_t form = place->symbol ? CG_FUNCTION : (place->has_start ? CG_SPLIT : CG_UNNAMED);
	bool is_given = sym_image_record(namer->image)->kind == SYM_GIVEN;
	if (name->form == form && name->text == place->symbol && name->address == place->start && !is_given)
		return *name;
	*name = (struct cg_name){
		.text = place->symbol, .offset = place->offset, .address = place->start, .form = form};
	/* Addresses move from build to build. */
	if (namer->is_comparison && place->symbol)
		name->offset = sym_image_namesakes(namer->image, place);
	if (is_given || (query->wants_locations && place->has_start)) {
		sym_image_sources(namer->image, is_given ? place->address : place->start,
				  SYM_LINES | SYM_INLINES, &namer->sources);
		const struct sym_source *source = namer->sources.at;
		if (source->start_line != SYM_STARTS_ELSEWHERE) {
			name->file = source->file;
			name->line = source->start_line ? source->start_line : source->line;
		}
	}
	return *name;
}

static const char *directory_of(struct cg_namer *namer, struct sym_unit unit)
{
	const char *slash = unit.name ? strrchr(unit.name, '/') : NULL;
	if (!slash)
		return unit.name && !unit.directory ? "." : unit.directory;
	return ut_pool_put(&namer->strings, unit.name, (size_t)(slash - unit.name) + (slash == unit.name))
		->text;
}

static const char *class_of(struct cg_namer *namer, const struct cg_name *function, uint64_t address)
{
	UT_AUTO char *name = function->text ? sym_demangle(function->text, SYM_DEMANGLE_NORMAL) : NULL;
	const char *object = cg_classes_use_objects(namer->query->classes)
				     ? sym_image_unit(namer->image, address).name
				     : NULL;
	const char *subjects[CG_CLASS_SUBJECTS][2] = {
		{function->text, name},
		{object, object ? ut_base_name(object) : NULL},
		{sym_image_name(namer->image), sym_image_path(namer->image)},
	};
	return cg_classify(namer->query->classes, subjects);
}

static struct cg_name grouped_name(struct cg_namer *namer, const struct cg_name *function,
				   const struct sym_source *source, uint64_t address)
{
	switch (cg_finest_grouping(namer->query)) {
	case CG_BY_FUNCTION: return *function;
	case CG_BY_LINE:
		if (!source->file)
			return group(NULL);
		return (struct cg_name){.text = source->file,
					.offset = source->line,
					.file = source->file,
					.line = source->line,
					.form = CG_LINE};
	case CG_BY_FILE: return group(source->file);
	case CG_BY_OBJECT: return group(sym_image_unit(namer->image, address).name);
	case CG_BY_DIRECTORY: return group(directory_of(namer, sym_image_unit(namer->image, address)));
	case CG_BY_CLASS: return group(class_of(namer, function, address));
	default: /* named after its image */ return (struct cg_name){.form = CG_GROUP};
	}
}

bool cg_name_address(struct cg_namer *namer, uint64_t address, cg_inline_levels *levels)
{
	const struct cg_query *query = namer->query;
	if (!(cg_keeps_for(query) & CG_KEEP_CALLS)) {
		ut_push(levels, {.name.form = CG_GROUP});
		namer->same_until = UINT64_MAX;
		return true;
	}
	struct sym_place place = sym_image_lookup(namer->image, address);
	struct cg_name outermost = function_name(namer, &place);
	bool by_source = cg_finest_grouping(query) == CG_BY_LINE || query->group_by == CG_BY_FILE;
	unsigned details = (by_source ? SYM_LINES : 0) | (query->expands_inlines ? SYM_INLINES : 0);
	namer->same_until = address + (details ? 0 : place.reach);
	sym_image_sources(namer->image, place.address, details, &namer->sources);
	ut_each (source, &namer->sources) {
		struct cg_name function = outermost;
		if (source->inlined)
			function = (struct cg_name){.text = source->inlined,
						    .offset = namer->is_comparison ? 0 : source->identity,
						    .form = CG_INLINED};
		ut_push(levels, {grouped_name(namer, &function, source, place.address), function});
	}
	return place.symbol;
}

void cg_namer_free(struct cg_namer *namer)
{
	free(namer->sources.at);
	ut_pool_free(&namer->strings);
}
