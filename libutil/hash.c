#include "libutil/hash.h"

enum { SMALL_SLOTS = 1 << 14, SPARSE_SLOTS = 1 << 17 };

/* While an index fits the cache, each collision is a mispredicted branch, and space is cheap. Beyond
 * that, memory is what counts. */
static uint32_t limit_of(uint32_t mask)
{
	return mask < SPARSE_SLOTS ? mask / 4 : mask - mask / 4;
}

void ut_index_reserve(struct ut_index *index, size_t count)
{
	if (count <= index->limit)
		return;
	if (count > UINT32_MAX / 2)
		ut_out_of_memory();
	/* A small index doubles twice, which spares most of the rehashing. */
	uint32_t mask = index->mask < SMALL_SLOTS ? index->mask << 2 | 15 : index->mask;
	while (limit_of(mask) < count)
		mask = mask * 2 + 1;
	/* Not calloc: its untouched pages would fault twice, for the probe and for the store. */
	struct ut_slot *slots = ut_resize(nullptr, (size_t)mask + 1, sizeof(*slots));
	ut_prefault(slots, ((size_t)mask + 1) * sizeof(*slots));
	memset(slots, 0, ((size_t)mask + 1) * sizeof(*slots));
	for (size_t i = 0; index->slots && i <= index->mask; i++) {
		if (!index->slots[i].id)
			continue;
		uint32_t probe = index->slots[i].hash;
		while (slots[probe & mask].id)
			probe++;
		slots[probe & mask] = index->slots[i];
	}
	free(index->slots);
	index->slots = slots;
	index->mask = mask;
	index->limit = limit_of(mask);
}

struct ut_string *ut_pool_put(struct ut_pool *pool, const char *text, size_t length)
{
	uint32_t hash = (uint32_t)ut_hash(text, length, 0);
	struct ut_slot *slot = ut_index_find(&pool->index, hash, id,
					     pool->strings.at[id].length == length &&
						     !memcmp(pool->strings.at[id].text, text, length));
	if (!slot->id) {
		ut_index_claim(&pool->index, slot, hash, pool->strings.count);
		ut_push(&pool->strings, {ut_arena_copy(&pool->arena, text, length), (uint32_t)length, 0});
	}
	return &pool->strings.at[slot->id - 1];
}

const char *ut_intern(struct ut_pool *pool, const char *text)
{
	return text ? ut_pool_put(pool, text, strlen(text))->text : nullptr;
}

static int by_text(const void *a, const void *b)
{
	return strcmp(((const struct ut_string *)a)->text, ((const struct ut_string *)b)->text);
}

void ut_pool_sort(struct ut_pool *pool)
{
	ut_sort(&pool->strings, by_text);
}

void ut_pool_free(struct ut_pool *pool)
{
	free(pool->strings.at);
	free(pool->index.slots);
	ut_arena_free(&pool->arena);
	*pool = (struct ut_pool){};
}
