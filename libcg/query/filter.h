/* A query's patterns, layers and lists of symbols. They test functions, whatever the grouping, and on request
 * the groups too. */
#ifndef CG_QUERY_FILTER_H
#define CG_QUERY_FILTER_H

#include "libcg/name/name_table.h"

bool cg_check_patterns(const struct cg_query *query, struct ut_error *error);

/* For each location, what the filters make of it; 0 if nothing. Then, for each of their words, whether it
 * means any name. Allocated; nullptr if there are no filters. */
uint8_t *cg_mark_locations(const struct cg_name_table *table);
/* Adds each filter's words that mean no name to its own list of MISSES. */
void cg_list_misses(const struct cg_name_table *table, const uint8_t *marks, ut_words *misses);

/* Filters the locations of a visit in place. Returns how many are left; 0 drops the sample. */
size_t cg_filter_stack(const struct cg_query *query, const uint8_t *marks, const struct cg_visit *visit);

#endif
