/* The names of events, and which one is reported. */
#ifndef CG_EVENT_H
#define CG_EVENT_H

#include "libcg/profile.h"

/* An allocated copy of a perf event's NAME without the PMU, if that is one kind of core of several. */
char *cg_event_for_all_cores(const char *name);

bool cg_event_may_be_chosen(const struct cg_request *request, const struct cg_spec *spec, const char *name);

/* Sets the profile's `chosen_event`. SELECTED has a count for each side and event, side by side.
 * Leaves it CG_ALL if no event has selected samples. */
bool cg_choose_events(struct cg_profile *profile, const uint64_t *selected, struct ut_error *error);

/* An allocated list of the events that have samples, with their counts, less EXCEPT; or NULL. */
char *cg_describe_events(const struct cg_profile *profile, unsigned side, uint32_t except);

#endif
