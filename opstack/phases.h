/* Cuts a stretch of time into phases, in each of which the same code runs at the same rate. */
#ifndef OPSTACK_PHASES_H
#define OPSTACK_PHASES_H

#include "libcg/cg.h"

enum { PHASE_FEATURES = 96, MOST_PHASES = 12 };

/* What was sampled in one slice of the time. A feature is a part of that, such as one function's self. */
struct time_slice {
	struct cg_count all;
	uint64_t features[PHASE_FEATURES];
};

/* The number of the first slice of each phase, and then COUNT. Free `at`. */
ut_u32s find_phases(const struct time_slice *slices, size_t count);

#endif
