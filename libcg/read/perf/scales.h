/* What the periods of perf's events count, by their names. */
#ifndef CG_READ_PERF_SCALES_H
#define CG_READ_PERF_SCALES_H

#include "libcg/cg.h"

struct cg_scale pf_scale_of(const char *event);

#endif
