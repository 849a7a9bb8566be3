/* The unwind rule at each frame, looked up once. */
#ifndef CG_READ_PERF_RULES_H
#define CG_READ_PERF_RULES_H

#include "libcg/read/perf/decoder.h"

/* The unwind rule at a frame of the shard, or nullptr. */
const struct sym_rule *pf_rule_of(struct pf_decoder *decoder, uint32_t frame);

#endif
