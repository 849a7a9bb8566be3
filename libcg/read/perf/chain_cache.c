#include "libcg/read/perf/chain_cache.h"

enum { CACHE_SIZE = 1 << 20, PAUSE_FOR_EACH_CHAIN = 32 };

/* The chain's entries follow it, and then the frames. */
struct known_chain {
	struct pf_chain_key key;
	struct pf_stack stack;
};

/* Fletcher's sums, since each step of ut_hash() waits for a multiplication. They take two entries at a time,
 * and may leave out the first, which is a marker. */
static inline uint32_t hash_of(const struct pf_chain_key *key)
{
	typedef uint64_t pair [[gnu::vector_size(16)]];
	pair sums = {key->ip, key->attr}, sums_of_sums = {key->code, key->data}, entries;
	for (size_t i = key->size % sizeof(pair); i < key->size; i += sizeof(pair)) {
		memcpy(&entries, key->entries + i, sizeof(pair));
		sums += entries;
		sums_of_sums += sums;
	}
	return (uint32_t)(ut_mix(sums[0], sums_of_sums[1]) + ut_mix(sums_of_sums[0], sums[1]));
}

static inline bool is_same(const struct pf_chain_key *a, const struct pf_chain_key *b)
{
	return a->size == b->size && a->attr == b->attr && a->ip == b->ip && a->mode == b->mode &&
	       a->code == b->code && a->data == b->data && a->modules == b->modules &&
	       a->generator == b->generator && !memcmp(a->entries, b->entries, a->size);
}

static inline struct known_chain *chain_at(const struct pf_chain_cache *cache, size_t offset)
{
	return (void *)(cache->bytes + offset);
}

struct pf_stack *pf_chain_cache_get(struct pf_chain_cache *cache, const struct pf_chain_key *key)
{
	if (cache->pause)
		return nullptr;
	uint32_t hash = hash_of(key);
	const struct ut_slot *slot =
		ut_index_find(&cache->index, hash, offset, is_same(&chain_at(cache, offset)->key, key));
	if (!slot->id)
		return nullptr;
	cache->hits++;
	return &chain_at(cache, slot->id - 1)->stack;
}

static void start_afresh(struct pf_chain_cache *cache)
{
	size_t chains = cache->index.count;
	free(cache->index.slots);
	*cache = (struct pf_chain_cache){cache->bytes,
					 .pause = cache->hits < chains ? chains * PAUSE_FOR_EACH_CHAIN : 0};
}

void pf_chain_cache_put(struct pf_chain_cache *cache, const struct pf_chain_key *key,
			const struct pf_stack *stack)
{
	if (cache->pause) {
		cache->pause--;
		return;
	}
	size_t size = sizeof(struct known_chain) + key->size + (stack->depth + 1) / 2 * 8;
	if (size > CACHE_SIZE - cache->used) {
		start_afresh(cache);
		return;
	}
	cache->bytes = cache->bytes ? cache->bytes : ut_resize(nullptr, CACHE_SIZE, 1);
	struct known_chain *known = chain_at(cache, cache->used);
	uint8_t *entries = (uint8_t *)(known + 1);
	*known = (struct known_chain){*key, *stack};
	known->key.entries = memcpy(entries, key->entries, key->size);
	known->stack.frames =
		memcpy(entries + key->size, stack->frames, stack->depth * sizeof(*stack->frames));
	uint32_t hash = hash_of(key);
	ut_index_claim(&cache->index, ut_index_find(&cache->index, hash, offset, offset == cache->used), hash,
		       cache->used);
	cache->used += size;
}

void pf_chain_cache_free(struct pf_chain_cache *cache)
{
	free(cache->bytes);
	free(cache->index.slots);
}
