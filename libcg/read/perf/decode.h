/* From the samples of a chunk to stacks in a shard. Each thread has a decoder of its own. */
#ifndef CG_READ_PERF_DECODE_H
#define CG_READ_PERF_DECODE_H

#include "libcg/read/perf/decoder.h"
#include "libcg/read/perf/scan.h"

void pf_decoder_init(struct pf_decoder *decoder, const struct pf_recording *recording,
		     struct cg_shard *shard);
void pf_decoder_free(struct pf_decoder *decoder);

/* Room for a chunk, which its thread may also use between chunks. */
uint8_t *pf_decoder_buffer(struct pf_decoder *decoder);
void pf_decode_chunk(struct pf_decoder *decoder, const struct pf_chunk *chunk);
/* Decodes RECORDS, none of whose stacks may be wanted but for waits, in a way that can be taken back. Gives
 * their RUNS, and the context in which each sample was counted. False if that is not all that they would have
 * done. */
bool pf_decode_on_trial(struct pf_decoder *decoder, struct ut_cursor records, uint64_t position,
			pf_runs *runs, ut_u32s *contexts);
/* Tries the waiting samples again. */
void pf_decode_waiting(struct pf_decoder *decoder);

#endif
