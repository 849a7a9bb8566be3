/* Which events a set of samples has, and which of them a query means. */
#ifndef CG_QUERY_EVENTS_H
#define CG_QUERY_EVENTS_H

#include "libcg/query/select.h"

struct cg_event_total {
	uint64_t order;
	uint64_t samples, selected;
	uint32_t event, inputs;
};

struct cg_event_list {
	UT_VECTOR(struct cg_event_total) events; /* those that have samples, the default first */
	size_t inputs;				 /* that have any */
};

/* Free `events.at`. */
struct cg_event_list cg_list_events(const struct cg_sample_set *set);
/* An allocated list of the set's events with their samples, less the COUNT at EXCEPT; or NULL. */
char *cg_describe_events(const struct cg_sample_set *set, const uint32_t *except, size_t count);

/* Adds to CHOICES the events that WANTED, which may be NULL, can mean: all inputs have them, and some of
 * their samples are selected. */
bool cg_match_events(const struct cg_sample_set *set, const char *wanted, ut_u32s *choices,
		     struct ut_error *error);

#endif
