/* From a recorded call chain to its stack. Threads wait, and wake each other, in few places, so the chains of
 * such events come again and again. */
#ifndef CG_PERF_CHAIN_CACHE_H
#define CG_PERF_CHAIN_CACHE_H

#include "libcg/model/shard.h"

struct pf_stack {
	const uint32_t *frames;
	size_t depth;
	struct cg_faults faults;
	uint32_t span_stack; /* its id among the shard's `span_stacks`; CG_NONE until a step needs it */
};

/* The chain, and all else that its stack depends on. */
struct pf_chain_key {
	const uint8_t *entries;
	uint32_t size; /* of those, in bytes */
	uint32_t attr;
	uint64_t ip;
	uint32_t mode, code, data, modules, generator;
};

/* A zeroed one is empty. It has a fixed size, and starts afresh when it is full. */
struct pf_chain_cache {
	uint8_t *bytes;
	size_t used, hits;
	struct ut_index index;
	size_t pause; /* the chains that it will let pass, since the last ones did not come again */
};

/* nullptr if it is not known. The stack lives until the next addition. */
struct pf_stack *pf_chain_cache_get(struct pf_chain_cache *cache, const struct pf_chain_key *key);
/* Adds a copy of STACK, for a KEY that was not known. */
void pf_chain_cache_put(struct pf_chain_cache *cache, const struct pf_chain_key *key,
			const struct pf_stack *stack);
void pf_chain_cache_free(struct pf_chain_cache *cache);

#endif
