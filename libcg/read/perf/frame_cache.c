#include "libcg/read/perf/frame_cache.h"

/* The oldest entry of the line makes way. */
static void push_front(pf_ways *ways, uint32_t value)
{
	*ways = (pf_ways){value, (*ways)[0], (*ways)[1], (*ways)[2]};
}

static void insert(const struct pf_frame_cache *cache, uint32_t space, uint64_t address, uint32_t frame)
{
	struct pf_cache_line *line = pf_cache_line(cache, space, address);
	push_front(&line->low, (uint32_t)address);
	push_front(&line->high, (uint32_t)(address >> 32));
	push_front(&line->spaces, space);
	push_front(&line->frames, frame + 1);
}

void pf_frame_cache_resize(struct pf_frame_cache *cache, unsigned bits)
{
	struct pf_frame_cache old = *cache;
	*cache = (struct pf_frame_cache){ut_alloc_lines((size_t)1 << bits, sizeof(*cache->lines)), bits,
					 old.misses};
	for (size_t i = 0; old.lines && i < (size_t)1 << old.bits; i++)
		for (unsigned way = PF_CACHE_WAYS; way--;)
			if (old.lines[i].spaces[way])
				insert(cache, old.lines[i].spaces[way],
				       (uint64_t)old.lines[i].high[way] << 32 | old.lines[i].low[way],
				       old.lines[i].frames[way] - 1);
	free(old.lines);
}

void pf_frame_cache_put(struct pf_frame_cache *cache, uint32_t space, uint64_t address, uint32_t frame)
{
	if (++cache->misses >> cache->bits >= PF_CACHE_WAYS / 2 && cache->bits < PF_CACHE_MOST_BITS)
		pf_frame_cache_resize(cache, cache->bits + 1);
	insert(cache, space, address, frame);
}
