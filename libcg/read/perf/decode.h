/* From the samples of a chunk to stacks in a shard. Each thread has a decoder of its own. */
#ifndef CG_READ_PERF_DECODE_H
#define CG_READ_PERF_DECODE_H

#include "libcg/read/perf/decoder.h"
#include "libcg/read/perf/scan.h"

struct pf_trial {
	struct pf_extent extent;
	pf_runs runs;
	struct pf_process_set processes; /* on whose mappings those depend */
};

void pf_decoder_init(struct pf_decoder *decoder, const struct pf_recording *recording,
		     struct cg_shard *shard);
void pf_decoder_free(struct pf_decoder *decoder);

/* Room for a chunk, which its thread may also use between chunks. */
uint8_t *pf_decoder_buffer(struct pf_decoder *decoder);
void pf_decode_chunk(struct pf_decoder *decoder, const struct pf_chunk *chunk);
/* Decodes what its sieve has picked, all of unwanted events, into TRIAL, whose extent is set. That has no
 * other effect, so it can be taken back. False if a sample cannot be decoded so. */
bool pf_decode_picks(struct pf_decoder *decoder, struct pf_trial *trial);
/* Tries the waiting samples again. */
void pf_decode_waiting(struct pf_decoder *decoder);

#endif
