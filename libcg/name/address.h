/* The names of one address under a query's grouping. They have no image, unless matching gives them one. */
#ifndef CG_NAME_ADDRESS_H
#define CG_NAME_ADDRESS_H

#include "libcg/cg.h"

/* The function at an address, or one that is inlined there. */
struct cg_inline_level {
	struct cg_name name, function;
};
typedef UT_VECTOR(struct cg_inline_level) cg_inline_levels;

/* Names the addresses of one image, best in ascending order. Zero what follows `image`. */
struct cg_namer {
	const struct cg_query *query;
	bool is_listing, ends_in_instructions, is_for_matching;
	struct sym_image *image;

	uint64_t same_until; /* below this, addresses have the names of the last one */
	uint64_t last_address;
	struct sym_place last_place;
	sym_sources sources;
	struct cg_name last_function;
	struct sym_code code;
	const char *symbol_file;
	struct ut_pool strings; /* of the names that it makes up */
};

/* Will it read more than symbols? */
bool cg_namer_is_slow(const struct cg_namer *namer);
/* Appends the levels at ADDRESS, outermost first. Returns whether a symbol covers it. */
bool cg_name_address(struct cg_namer *namer, uint64_t address, enum cg_grouping grouping,
		     cg_inline_levels *levels);
void cg_namer_free(struct cg_namer *namer);

#endif
