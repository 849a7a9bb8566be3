/* Who took a sample: its context, and what its thread saw. A decoder remembers that for each thread, cpu and
 * event. */
#ifndef CG_READ_PERF_SAMPLERS_H
#define CG_READ_PERF_SAMPLERS_H

#include "libcg/read/facts.h"
#include "libcg/read/perf/decoder.h"

/* Of ATTR's event, for the decoder's `sampler`. */
uint32_t pf_context_of(struct pf_decoder *decoder, const struct pf_attr *attr);
/* At the end: tells the decoder's shard of its `unwanted` samples. */
void pf_count_unwanted(struct pf_decoder *decoder);
void pf_renew_sampler(struct pf_decoder *decoder, struct pf_sampler *sampler, const struct pf_sample *sample,
		      struct pf_moment moment);

static inline uint32_t pf_missed_scopes(const struct pf_decoder *decoder, const struct pf_sample *sample)
{
	const struct pf_recording *recording = decoder->recording;
	return cg_loader_missed_scopes(recording->machine.loader,
				       cg_elapsed(recording->first_time, sample->time));
}

/* Fibonacci hashing spreads neighbouring ids more evenly than chance would. */
static inline struct pf_sampler *pf_place_of_sampler(struct pf_decoder *decoder,
						     const struct pf_sample *sample)
{
	enum { USUAL_EVENTS = 8, CPU_STRIDE = 0x10001 };
	uint32_t number = sample->cpu * CPU_STRIDE + sample->tid * USUAL_EVENTS + sample->attr->event;
	return &decoder->samplers[number * 0x9e3779b9 >> (32 - PF_SAMPLER_BITS)];
}

[[gnu::always_inline]] static inline bool pf_still_holds(const struct pf_decoder *decoder,
							 const struct pf_sampler *sampler,
							 const struct pf_sample *sample,
							 struct pf_moment moment)
{
	return sampler->attr == sample->attr && sampler->tid == sample->tid && sampler->pid == sample->pid &&
	       sampler->cpu == sample->cpu && sampler->generation == decoder->recording->machine.generation &&
	       !pf_is_before(moment, sampler->view.since) && pf_is_before(moment, sampler->view.until) &&
	       (!decoder->has_time_ranges || sampler->missed_scopes == pf_missed_scopes(decoder, sample));
}

/* Sets the decoder's `sampler`. */
[[gnu::always_inline]] static inline const struct pf_sampler *
pf_enter_thread(struct pf_decoder *decoder, const struct pf_sample *sample, struct pf_moment moment)
{
	struct pf_sampler *sampler = pf_place_of_sampler(decoder, sample);
	decoder->sampler = sampler;
	if (PF_SELDOM(!pf_still_holds(decoder, sampler, sample, moment)))
		pf_renew_sampler(decoder, sampler, sample, moment);
	return sampler;
}

#endif
