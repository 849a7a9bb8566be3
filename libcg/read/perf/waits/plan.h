/* Decides from a recording's events what it can tell about waiting, and what is wanted of that. */
#ifndef CG_READ_PERF_WAITS_PLAN_H
#define CG_READ_PERF_WAITS_PLAN_H

#include "libcg/read/perf/header.h"
#include "libcg/read/perf/waits/step.h"

/* Sets the events' roles, and what the input has. The events must have been named. */
struct pf_wait_plan pf_plan_waits(struct pf_header *header, const struct cg_loader *loader,
				  bool has_switch_records);

void pf_report_unrecorded_cpus(const struct pf_header *header, const struct cg_loader *loader);

#endif
