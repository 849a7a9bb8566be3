#include "libcg/node.h"

#include <inttypes.h>

#include "libutil/text.h"

char *cg_identity_name(const struct cg_identity *identity, const struct cg_request *request)
{
	const struct cg_label *label = &identity->label;
	const char *image = identity->home->name;
	switch (label->form) {
	case CG_FUNCTION:
	case CG_INLINED: return sym_demangle(label->text, request->demangling);
	case CG_SPLIT:
		if (identity->home->is_unknown)
			return ut_format("0x%" PRIx64, label->offset);
		return ut_format("%s+0x%" PRIx64, image, label->offset);
	case CG_UNNAMED: return image[0] == '[' ? ut_strdup(image) : ut_format("[%s]", image);
	case CG_LINE:
		return ut_format("%s:%" PRIu64,
				 request->long_filenames ? label->text : ut_base_name(label->text),
				 label->offset);
	default: return ut_strdup(label->text);
	}
}

static int compare_homes(const struct cg_home *a, const struct cg_home *b)
{
	int order = ut_compare_text(a->name, b->name);
	order = order ? order : ut_compare_text(a->path, b->path);
	order = order ? order : UT_ORDER(a->domain, b->domain);
	return order ? order : UT_ORDER(a->layer, b->layer);
}

int cg_compare_parts(const struct cg_part_key *a, const struct cg_part_key *b)
{
	int order = ut_compare_text(a->app, b->app);
	for (size_t i = UT_COUNT(a->numbers); !order && i--;)
		order = UT_ORDER(a->numbers[i], b->numbers[i]);
	return order;
}

int cg_compare_wholes(const struct cg_identity *a, const struct cg_identity *b)
{
	int order = a->home == b->home ? 0 : compare_homes(a->home, b->home);
	order = order ? order : UT_ORDER(a->label.form, b->label.form);
	order = order ? order : UT_ORDER(a->label.offset, b->label.offset);
	return order ? order : ut_compare_text(a->label.text, b->label.text);
}
