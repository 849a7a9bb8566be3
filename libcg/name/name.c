#include "libcg/name/name.h"

#include <inttypes.h>

#include "libutil/text.h"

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
	default: return ut_strdup(name->text ? name->text : "[unknown]");
	}
}

static bool has_either(const ut_words *list, const char *text, const char *symbol)
{
	return ut_has_word(list, text) || (symbol && ut_has_word(list, symbol));
}

bool cg_name_is_listed(const struct cg_name *name, const struct cg_query *query, const ut_words *kept,
		       const ut_words *dropped)
{
	if (!kept->count && !dropped->count)
		return true;
	UT_AUTO char *text = cg_name_text(name, query);
	return (!kept->count || has_either(kept, text, cg_name_symbol(name))) &&
	       !has_either(dropped, text, cg_name_symbol(name));
}

static int compare_images(const struct cg_image *a, const struct cg_image *b)
{
	int order = ut_compare_text(a->name, b->name);
	order = order ? order : ut_compare_text(a->path, b->path);
	order = order ? order : UT_ORDER(a->domain, b->domain);
	return order ? order : UT_ORDER(a->layer, b->layer);
}

int cg_compare_names(const struct cg_name *a, const struct cg_name *b)
{
	int order = a->image == b->image ? 0 : compare_images(a->image, b->image);
	order = order ? order : UT_ORDER(a->form, b->form);
	order = order ? order : UT_ORDER(a->offset, b->offset);
	return order ? order : ut_compare_text(a->text, b->text);
}
