/* A sample that reads counters weighs how much each has grown since the reading before. */
#ifndef CG_PERF_COUNTERS_H
#define CG_PERF_COUNTERS_H

#include "libcg/read/perf/fields.h"

/* A zeroed one has seen no sample. */
struct pf_counters {
	UT_MAP(struct pf_counter) known;
	UT_VECTOR(struct pf_reading) readings;
};

/* Appends an increment for each counter of SAMPLE. If the samples do not come IN_ORDER, it appends stand-ins,
 * which pf_counters_finish() tells the meaning of. */
void pf_counters_read(struct pf_counters *counters, const struct pf_sample *sample, bool is_in_order,
		      ut_u64s *increments);
/* The allocated increments, by stand-in; nullptr if there are none. */
uint64_t *pf_counters_finish(struct pf_counters *counters);
void pf_counters_free(struct pf_counters *counters);

#endif
