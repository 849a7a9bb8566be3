/* --focus, --ignore, --hide, --layer, -i and -e. They test functions, whatever the grouping. */
#ifndef CG_FILTER_H
#define CG_FILTER_H

#include <regex.h>

#include "libcg/resolve.h"

struct cg_filter {
	UT_VECTOR(regex_t) patterns[CG_PATTERNS];
};

bool cg_has_filters(const struct cg_request *request);

/* On failure too, FILTER is to be freed. */
bool cg_filter_compile(struct cg_filter *filter, const struct cg_request *request, struct ut_error *error);
void cg_filter_free(struct cg_filter *filter);

/* Sets the marks of all steps. */
void cg_filter_mark(const struct cg_filter *filter, struct cg_naming *naming);

/* Do the lists of -i and -e let this name, or its symbol, which may be NULL, through? */
bool cg_symbol_lists_allow(const ut_words *kept, const ut_words *dropped, const char *name,
			   const char *symbol);

/* Filters the DEPTH steps of a stack in place. Returns how many are left; 0 drops the sample. */
size_t cg_filter_stack(const struct cg_naming *naming, uint32_t *steps, size_t depth);

#endif
