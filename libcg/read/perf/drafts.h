/* Reading a file once rather than twice. A piece can be decoded as soon as it is surveyed, in the hope that
 * no mapping of its processes will change before its time is due. Only waits are decoded so, since their
 * steps can be taken back, and a shard's stacks cannot. */
#ifndef CG_READ_PERF_DRAFTS_H
#define CG_READ_PERF_DRAFTS_H

#include "libcg/read/perf/decode.h"

/* A zeroed one is empty. */
struct pf_drafts {
	UT_VECTOR(struct pf_draft) all; /* in the order of the stream */
	size_t first_planned;
	size_t pause, last_pause; /* in turns */
};

/* Between turns: makes room for drafts of the next COUNT surveys, unless the last ones were in vain. Takes
 * back those before the position PASSED, which were of no chunk. */
void pf_drafts_plan(struct pf_drafts *drafts, size_t count, uint64_t passed);
/* Makes the scanner's survey with that NUMBER, and its draft if that was planned. Any thread may. */
void pf_drafts_survey(struct pf_drafts *drafts, struct pf_scanner *scanner, size_t number,
		      struct pf_decoder *decoder);
/* Between turns: if there is a draft of CHUNK, it becomes its decoder's result, and this returns true. */
bool pf_drafts_accept(struct pf_drafts *drafts, const struct pf_chunk *chunk);
/* Between turns: takes back the drafts that depend on a process that was REMAPPED. */
void pf_drafts_revise(struct pf_drafts *drafts, const struct pf_process_set *remapped);
/* Takes all back, and frees them. */
void pf_drafts_clear(struct pf_drafts *drafts);

#endif
