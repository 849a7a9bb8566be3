/* Which events a set of samples has, and which of them a query means. */
#ifndef CG_QUERY_EVENTS_H
#define CG_QUERY_EVENTS_H

#include "libcg/query/select.h"

/* Of two events, either of which may be CG_NONE, the one that is nearer to being the default. */
uint32_t cg_earlier_event(const struct cg_sample_set *set, uint32_t first, uint32_t second);

/* Those that have selected samples, the default first. Free `at`. */
ut_words cg_selected_events(const struct cg_sample_set *set);

/* An allocated list of the set's events with their samples, less the COUNT at EXCEPT; or nullptr. */
char *cg_describe_events(const struct cg_sample_set *set, const uint32_t *except, size_t count);

/* Adds to CHOICES the events that WANTED, which may be nullptr, can mean: all inputs have them, and some of
 * their samples are selected. */
bool cg_match_events(const struct cg_sample_set *set, const char *wanted, ut_u32s *choices,
		     struct ut_error *error);
/* An event that WANTED means although none of its samples is selected; or CG_NONE. */
uint32_t cg_find_idle_event(const struct cg_sample_set *set, const char *wanted);

/* Where the set's inputs disagree, the weights are plain counts. */
struct cg_scale cg_scale_of_event(const struct cg_sample_set *set, uint32_t event);

#endif
