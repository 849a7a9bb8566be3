/* Finds the scheduler's tracepoints, and their fields, through the recording's tracing data. */
#ifndef CG_READ_PERF_WAITS_TRACEPOINTS_H
#define CG_READ_PERF_WAITS_TRACEPOINTS_H

#include "libcg/read/perf/header.h"

/* Sets their `role` and `raw`. */
void pf_find_tracepoints(struct pf_header *header);

#endif
