/* From records to steps. */
#ifndef CG_READ_PERF_WAITS_STEPS_H
#define CG_READ_PERF_WAITS_STEPS_H

#include "libcg/read/perf/decoder.h"
#include "libcg/read/perf/fields.h"

/* perf record --off-cpu has the thread, the time and the chain of a sample in its raw data since 6.16. Parses
 * the rest of BODY, and moves them to their places. */
bool pf_unpack_summed_wait(const struct pf_machine *machine, struct ut_cursor body, struct pf_sample *sample);

static inline bool pf_gives_steps(const struct pf_wait_plan *plan, const struct pf_attr *attr)
{
	return attr->role && pf_has_steps(plan) && (attr->role != PF_TRACES_WAKE_UPS || plan->wants_wakers);
}

/* Do the steps of a thread's samples take the decoder's `stack`? */
static inline bool pf_step_has_stack(const struct pf_wait_plan *plan, const struct pf_attr *attr,
				     uint32_t tid)
{
	switch (attr->role) {
	case PF_NO_ROLE: return false;
	case PF_SAMPLES_CPU: return plan->wants_cpu_stacks && tid;
	case PF_TRACES_WAKE_UPS: return true;
	case PF_SUMS_WAITS: return plan->wants_wait_stacks;
	default: return plan->wants_wait_stacks && tid && pf_has_stacks(attr);
	}
}

void pf_add_sample_step(struct pf_decoder *decoder, const struct pf_sample *sample, bool has_stack);
void pf_add_record_step(struct pf_decoder *decoder, struct pf_record record);
/* Puts the steps since the last call among the decoder's `runs`. */
void pf_end_runs(struct pf_decoder *decoder, uint64_t position);

#endif
