/* What selections and queries ask of a profile. */
#ifndef CG_MODEL_NEEDS_H
#define CG_MODEL_NEEDS_H

#include "libcg/cg.h"

/* Does the list of a tag keep VALUE? */
bool cg_list_allows(const ut_u32s *list, uint32_t value);

static inline bool cg_selection_allows_time(const struct cg_selection *selection, uint64_t elapsed)
{
	return !selection->has_time || (elapsed >= selection->from && elapsed < selection->to);
}

/* Does the query select by something that only a sample's frames or its program can tell? */
bool cg_tests_images(const struct cg_query *query, const struct cg_selection *selection);
bool cg_has_filters(const struct cg_query *query);

/* Do EVENT, which is a query's, or the selection's tag name off-cpu or wall? */
bool cg_names_waits(const char *event, const struct cg_selection *selection);

/* Of every image that it shows. */
bool cg_needs_dwarf(const struct cg_query *query);

/* The cg_keep bits that the query needs. */
unsigned cg_keeps_for(const struct cg_query *query);

#endif
