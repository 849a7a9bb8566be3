/* The labels of one address under the chosen grouping. */
#ifndef CG_LABEL_H
#define CG_LABEL_H

#include "libcg/node.h"

/* One level of the inlined calls at an address. */
struct cg_level {
	struct cg_label node, function;
};
typedef UT_VECTOR(struct cg_level) cg_levels;

/* Labels the addresses of one image, best in ascending order. Zero what follows `image`. */
struct cg_labeller {
	const struct cg_request *request;
	bool needs_functions, is_comparison;
	struct sym_image *image;

	uint64_t same_until; /* below this, addresses have the labels of the last one */
	sym_sources sources;
	struct cg_label last_function;
	struct ut_pool strings; /* of the labels that it makes up */
};

/* Appends the levels at ADDRESS, outermost first. Returns whether a symbol names it. */
bool cg_label_address(struct cg_labeller *labeller, uint64_t address, cg_levels *levels);
void cg_labeller_free(struct cg_labeller *labeller);

#endif
