/* From records to steps. */
#ifndef CG_READ_PERF_WAITS_STEPS_H
#define CG_READ_PERF_WAITS_STEPS_H

#include "libcg/read/perf/decoder.h"
#include "libcg/read/perf/fields.h"

/* perf record --off-cpu has the thread, the time and the chain of a sample in its raw data since 6.16. Parses
 * the rest of BODY, and moves them to their places. */
bool pf_unpack_summed_wait(const struct pf_machine *machine, struct ut_cursor body, struct pf_sample *sample);

/* Does the sample's step take the decoder's `stack`? The idle task has no time of its own, but may wake. */
static inline bool pf_step_has_stack(const struct pf_sample *sample)
{
	const struct pf_attr *attr = sample->attr;
	return attr->steps_have_stacks &&
	       (PF_SELDOM(attr->role == PF_SUMS_WAITS) ? sample->ip
						       : sample->tid || attr->role == PF_TRACES_WAKE_UPS);
}

void pf_add_sample_step(struct pf_decoder *decoder, const struct pf_sample *sample, bool has_stack);
void pf_add_record_step(struct pf_decoder *decoder, struct pf_record record);
/* Adds the steps since the last call to RUNS. */
void pf_end_runs(struct pf_decoder *decoder, uint64_t position, pf_runs *runs);

#endif
