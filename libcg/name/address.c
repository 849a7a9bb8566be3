#include "libcg/name/address.h"

#include "libcg/model/classes.h"
#include "libcg/model/needs.h"
#include "libcg/model/profile.h"
#include "libutil/sort.h"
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
	const char *slash = unit.name ? strrchr(unit.name, '/') : nullptr;
	if (!slash)
		return unit.name && !unit.directory ? "." : unit.directory;
	return ut_pool_put(&namer->strings, unit.name, (size_t)(slash - unit.name) + (slash == unit.name))
		->text;
}

static const char *class_of(struct cg_namer *namer, const struct cg_name *function, uint64_t address)
{
	UT_AUTO char *name = function->text ? sym_demangle(function->text, SYM_DEMANGLE_NORMAL) : nullptr;
	const char *object = cg_classes_use_objects(namer->query->classes)
				     ? sym_image_unit(namer->image, address).name
				     : nullptr;
	const char *subjects[CG_CLASS_SUBJECTS][2] = {
		{function->text, name},
		{object, object ? ut_base_name(object) : nullptr},
		{sym_image_name(namer->image), sym_image_path(namer->image)},
	};
	return cg_classify(namer->query->classes, subjects);
}

/* A return address is looked up inside its call. Where there are no bytes to tell, it stays there. */
static struct cg_name instruction_name(struct cg_namer *namer, const struct cg_name *function,
				       const struct sym_place *place)
{
	enum sym_kind kind = sym_image_record(namer->image)->kind;
	if (kind == SYM_GIVEN || kind == SYM_ROUTINE || kind == SYM_UNKNOWN || kind == SYM_OPAQUE)
		return *function;
	sym_code_read_near(&namer->code, namer->image, place->address);
	const struct sym_instruction *instruction = ut_floor(&namer->code.instructions, place->address);
	uint64_t address = instruction && place->address - instruction->address < instruction->size
				   ? instruction->address
				   : place->address;
	struct cg_name name = {.offset = address - (place->has_start ? place->start : place->base),
			       .address = address + namer->code.shift,
			       .form = CG_INSTRUCTION};
	name.text = place->symbol;
	name.symbol_address = address;
	return name;
}

static struct cg_name grouped_name(struct cg_namer *namer, enum cg_grouping grouping,
				   const struct cg_name *function, const struct sym_source *source,
				   const struct sym_place *place)
{
	uint64_t address = place->address;
	switch (grouping) {
	case CG_BY_INSTRUCTION: {
		/* Of inlined calls, only the innermost has the instruction. */
		struct cg_name name = source == &ut_last(&namer->sources)
					      ? instruction_name(namer, function, place)
					      : *function;
		name.file = name.form == CG_INSTRUCTION ? source->file : name.file;
		name.line = name.form == CG_INSTRUCTION ? source->line : name.line;
		return name;
	}
	case CG_BY_FUNCTION: return *function;
	case CG_BY_LINE:
		if (!source->file)
			return group(nullptr);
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

static void add_level(struct cg_namer *namer, cg_inline_levels *levels, struct cg_inline_level level,
		      const struct sym_place *place)
{
	if (namer->is_listing) {
		namer->symbol_file =
			namer->symbol_file ? namer->symbol_file : sym_image_status(namer->image).file;
		level.name.recorded = level.function.recorded = namer->image;
		level.name.symbol_file = namer->symbol_file;
	}
	if (level.name.form == CG_LINE && (namer->is_listing || namer->is_for_matching))
		level.name.symbol_address = place->address;
	ut_push(levels, level);
}

static unsigned details_for(const struct cg_namer *namer, enum cg_grouping grouping)
{
	const struct cg_query *query = namer->query;
	if (namer->is_listing)
		return grouping == CG_BY_LINE ? SYM_LINES | SYM_INLINES : 0;
	bool has_lines = grouping == CG_BY_LINE || grouping == CG_BY_FILE ||
			 (grouping == CG_BY_INSTRUCTION && query->wants_locations);
	return (has_lines ? SYM_LINES : 0) | (query->expands_inlines ? SYM_INLINES : 0);
}

/* Within one function, this spares the image's lock. */
static struct sym_place place_of(struct cg_namer *namer, uint64_t address)
{
	struct sym_place *place = &namer->last_place;
	uint64_t step = address - namer->last_address;
	if (address >= namer->last_address && step < place->reach) {
		place->address += step;
		place->reach -= step;
	} else {
		*place = sym_image_lookup(namer->image, address);
	}
	namer->last_address = address;
	return *place;
}

bool cg_namer_is_slow(const struct cg_namer *namer)
{
	return namer->is_listing || cg_needs_dwarf(namer->query) ||
	       namer->query->group_by == CG_BY_INSTRUCTION;
}

bool cg_name_address(struct cg_namer *namer, uint64_t address, enum cg_grouping grouping,
		     cg_inline_levels *levels)
{
	if (!(cg_keeps_for(namer->query) & CG_KEEP_CALLS)) {
		ut_push(levels, {.name.form = CG_GROUP});
		namer->same_until = UINT64_MAX;
		return true;
	}
	struct sym_place place = place_of(namer, address);
	struct cg_name outermost = function_name(namer, &place);
	unsigned details = details_for(namer, grouping);
	namer->same_until = address + (details || grouping == CG_BY_INSTRUCTION ? 0 : place.reach);
	sym_image_sources(namer->image, place.address, details, &namer->sources);
	if (namer->is_listing && grouping != CG_BY_FUNCTION)
		add_level(namer, levels, (struct cg_inline_level){outermost, outermost}, &place);
	struct cg_name function = outermost;
	ut_each (source, &namer->sources) {
		function = outermost;
		if (source->inlined)
			function = (struct cg_name){
				.text = source->inlined, .offset = source->identity, .form = CG_INLINED};
		struct cg_inline_level level = {grouped_name(namer, grouping, &function, source, &place),
						function};
		if (grouping == CG_BY_FUNCTION)
			ut_push(levels, level);
		else if (!namer->is_listing || !cg_name_is_code(&level.name))
			add_level(namer, levels, level, &place);
	}
	if (namer->ends_in_instructions && grouping == CG_BY_LINE) {
		struct cg_inline_level level = {instruction_name(namer, &function, &place), function};
		if (level.name.form == CG_INSTRUCTION)
			add_level(namer, levels, level, &place);
	}
	return place.symbol;
}

void cg_namer_free(struct cg_namer *namer)
{
	free(namer->sources.at);
	sym_code_free(&namer->code);
	ut_pool_free(&namer->strings);
}
