#include "libcg/label.h"

#include "libutil/text.h"

static struct cg_label group(const char *name)
{
	return (struct cg_label){.text = name ? name : "[unknown]", .form = CG_GROUP};
}

static struct cg_label function_label(struct cg_labeller *labeller, const struct sym_place *place)
{
	const struct cg_request *request = labeller->request;
	struct cg_label *label = &labeller->last_function;
	uint32_t form = place->symbol ? CG_FUNCTION : (place->has_start ? CG_SPLIT : CG_UNNAMED);
	bool is_given = sym_image_record(labeller->image)->kind == SYM_GIVEN;
	if (label->form == form && label->text == place->symbol && label->address == place->start &&
	    !is_given)
		return *label;
	*label = (struct cg_label){
		.text = place->symbol, .offset = place->offset, .address = place->start, .form = form};
	/* Addresses move from build to build. */
	if (labeller->is_comparison && place->symbol)
		label->offset = sym_image_namesakes(labeller->image, place);
	if (is_given || (request->wants_locations && place->has_start)) {
		sym_image_sources(labeller->image, is_given ? place->address : place->start,
				  SYM_LINES | SYM_INLINES, &labeller->sources);
		label->file = labeller->sources.at[0].file;
		label->line = labeller->sources.at[0].start_line ? labeller->sources.at[0].start_line
								 : labeller->sources.at[0].line;
	}
	return *label;
}

static const char *directory_of(struct cg_labeller *labeller, struct sym_unit unit)
{
	const char *slash = unit.name ? strrchr(unit.name, '/') : NULL;
	if (!slash)
		return unit.name && !unit.directory ? "." : unit.directory;
	return ut_pool_put(&labeller->strings, unit.name, (size_t)(slash - unit.name) + (slash == unit.name))
		->text;
}

static const char *class_of(struct cg_labeller *labeller, const struct cg_label *function, uint64_t address)
{
	UT_AUTO char *name = function->text ? sym_demangle(function->text, SYM_DEMANGLE_NORMAL) : NULL;
	const char *object = labeller->request->classes.uses_objects
				     ? sym_image_unit(labeller->image, address).name
				     : NULL;
	const char *subjects[CG_CLASS_SUBJECTS][2] = {
		{function->text, name},
		{object, object ? ut_base_name(object) : NULL},
		{sym_image_name(labeller->image), sym_image_path(labeller->image)},
	};
	return cg_classify(&labeller->request->classes, subjects);
}

static struct cg_label node_label(struct cg_labeller *labeller, const struct cg_label *function,
				  const struct sym_source *source, uint64_t address)
{
	switch (labeller->request->group_by) {
	case CG_BY_FUNCTION: return *function;
	case CG_BY_LINE:
		if (!source->file)
			return group(NULL);
		return (struct cg_label){.text = source->file,
					 .offset = source->line,
					 .file = source->file,
					 .line = source->line,
					 .form = CG_LINE};
	case CG_BY_FILE: return group(source->file);
	case CG_BY_OBJECT: return group(sym_image_unit(labeller->image, address).name);
	case CG_BY_DIRECTORY: return group(directory_of(labeller, sym_image_unit(labeller->image, address)));
	case CG_BY_CLASS: return group(class_of(labeller, function, address));
	default: /* named after its home */ return (struct cg_label){.form = CG_GROUP};
	}
}

bool cg_label_address(struct cg_labeller *labeller, uint64_t address, cg_levels *levels)
{
	const struct cg_request *request = labeller->request;
	if (cg_is_by_whole_images(request) && !labeller->needs_functions) {
		ut_push(levels, {.node.form = CG_GROUP});
		labeller->same_until = UINT64_MAX;
		return true;
	}
	struct sym_place place = sym_image_lookup(labeller->image, address);
	struct cg_label outermost = function_label(labeller, &place);
	bool by_source = request->group_by == CG_BY_LINE || request->group_by == CG_BY_FILE;
	unsigned details = (by_source ? SYM_LINES : 0) | (request->expands_inlines ? SYM_INLINES : 0);
	labeller->same_until = address + (details ? 0 : place.reach);
	sym_image_sources(labeller->image, place.address, details, &labeller->sources);
	ut_each (source, &labeller->sources) {
		struct cg_label function = outermost;
		if (source->inlined)
			function = (struct cg_label){.text = source->inlined,
						     .offset = labeller->is_comparison ? 0 : source->identity,
						     .form = CG_INLINED};
		ut_push(levels, {node_label(labeller, &function, source, place.address), function});
	}
	return place.symbol;
}

void cg_labeller_free(struct cg_labeller *labeller)
{
	free(labeller->sources.at);
	ut_pool_free(&labeller->strings);
}
