/* A function that has made no call may have its caller only in the link register. Each of these takes the
 * position of an exact pc in `frames`, which its callers follow to the end. */
#ifndef CG_READ_PERF_LINK_REGISTER_H
#define CG_READ_PERF_LINK_REGISTER_H

#include "libcg/read/perf/decoder.h"

/* perf records the register beside an AArch64 chain. LINK is its frame. */
void pf_add_link_register(struct pf_decoder *decoder, size_t pc, uint32_t link);
/* PowerPC's kernel puts it second, whatever it holds. ENTRIES are the chain's, from the pc on. */
void pf_sift_link_register(struct pf_decoder *decoder, size_t pc, struct ut_cursor entries);

#endif
