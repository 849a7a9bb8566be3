/* One sample's stack, from its call chain, deferred chain, branch stack or stack dump. */
#ifndef CG_READ_PERF_STACK_H
#define CG_READ_PERF_STACK_H

#include "libcg/read/perf/decoder.h"
#include "libcg/read/perf/fields.h"

/* Sets the decoder's `stack`. False if the sample must wait. */
bool pf_find_stack(struct pf_decoder *decoder, const struct pf_sample *sample, enum pf_mode mode);

/* Warms the frame cache for the record at AT, on the guess that it is a sample like the last. */
void pf_prefetch_frames(const struct pf_decoder *decoder, const uint8_t *at, const uint8_t *end);

#endif
