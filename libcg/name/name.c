#include "libcg/name/name.h"

#include <inttypes.h>

#include "libutil/text.h"

char *cg_instruction_text(const struct cg_name *name, char *function)
{
	UT_AUTO char *start = function ? function : ut_strdup(name->image->name);
	return ut_format("%s+0x%" PRIx64, start,
			 name->offset + (name->function->form == CG_SPLIT ? name->function->offset : 0));
}

char *cg_name_text(const struct cg_name *name, const struct cg_query *query)
{
	const char *image = name->image->name;
	switch (name->form) {
	case CG_FUNCTION:
	case CG_INLINED: return sym_demangle(name->text, query->demangling);
	case CG_SPLIT:
		if (name->image->is_unknown)
			return ut_format("0x%" PRIx64, name->offset);
		return ut_format("%s+0x%" PRIx64, image, name->offset);
	case CG_UNNAMED: return image[0] == '[' ? ut_strdup(image) : ut_format("[%s]", image);
	case CG_LINE:
		return ut_format("%s:%" PRIu64, query->long_filenames ? name->text : ut_base_name(name->text),
				 name->offset);
	case CG_INSTRUCTION:
		return cg_instruction_text(name, name->text ? sym_demangle(name->text, query->demangling)
							    : nullptr);
	default: return ut_strdup(name->text ? name->text : "[unknown]");
	}
}

static int compare_images(const struct cg_image *a, const struct cg_image *b)
{
	int order = ut_compare_text(a->name, b->name);
	order = order ? order : ut_compare_text(a->path, b->path);
	order = order ? order : UT_ORDER(a->domain, b->domain);
	return order ? order : UT_ORDER(a->layer, b->layer);
}

static int compare_own(const struct cg_name *a, const struct cg_name *b)
{
	if (a == b || !a || !b)
		return UT_ORDER(a != nullptr, b != nullptr);
	int order = a->image == b->image ? 0 : compare_images(a->image, b->image);
	order = order ? order : UT_ORDER(a->form, b->form);
	order = order ? order : UT_ORDER(a->offset, b->offset);
	order = order ? order : ut_compare_text(a->text, b->text);
	return order ? order : ut_compare_text(a->symbol_file, b->symbol_file);
}

int cg_compare_names(const struct cg_name *a, const struct cg_name *b)
{
	int order = 0;
	for (; !order && a != b; a = a->outer, b = b->outer) {
		if (!a || !b)
			return a ? 1 : -1;
		order = compare_own(a, b);
		order = order ? order : compare_own(a->function, b->function);
	}
	return order;
}
