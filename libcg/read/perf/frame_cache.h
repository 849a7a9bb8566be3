/* From a run-time address to its frame. This is the innermost loop of the reader, so it is a lossy
 * cache rather than a hash table: a lookup reads one cache line, and has no branch to mispredict. */
#ifndef CG_PERF_FRAME_CACHE_H
#define CG_PERF_FRAME_CACHE_H

#include "libutil/vector.h"

enum { PF_CACHE_WAYS = 4, PF_CACHE_MOST_BITS = 15 };

typedef uint32_t pf_ways [[gnu::vector_size(PF_CACHE_WAYS * sizeof(uint32_t))]];

struct pf_cache_line {
	pf_ways low, high; /* halves of the address */
	pf_ways spaces;	   /* and what kind of address it is; never 0 */
	pf_ways frames;	   /* + 1 */
};

struct pf_frame_cache {
	struct pf_cache_line *lines;
	unsigned bits;
	size_t misses;
};

static inline struct pf_cache_line *pf_cache_line(const struct pf_frame_cache *cache, uint32_t space,
						  uint64_t address)
{
	return &cache->lines[(address + ((uint64_t)space << 32)) * 0x9e3779b97f4a7c15 >> (64 - cache->bits)];
}

/* The frame, or UINT32_MAX. */
static inline uint32_t pf_frame_cache_get(const struct pf_frame_cache *cache, uint32_t space,
					  uint64_t address)
{
	const struct pf_cache_line *line = pf_cache_line(cache, space, address);
	pf_ways differences = (line->low ^ (uint32_t)address) | (line->high ^ (uint32_t)(address >> 32)) |
			      (line->spaces ^ space);
	pf_ways found = line->frames & (pf_ways)(differences == 0);
	uint64_t halves[2];
	memcpy(halves, &found, sizeof(halves));
	halves[0] |= halves[1];
	return (uint32_t)(halves[0] | halves[0] >> 32) - 1;
}

void pf_frame_cache_put(struct pf_frame_cache *cache, uint32_t space, uint64_t address, uint32_t frame);
void pf_frame_cache_resize(struct pf_frame_cache *cache, unsigned bits);

#endif
