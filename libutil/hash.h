/* One open-addressing hash index, and the map and the string pool that are built on it. */
#ifndef UT_HASH_H
#define UT_HASH_H

#include "libutil/vector.h"

static inline uint64_t ut_mix(uint64_t a, uint64_t b)
{
	a ^= 0x9e3779b97f4a7c15;
	b ^= 0xd1b54a32d192ed03;
#ifdef __SIZEOF_INT128__
	unsigned __int128 product = (unsigned __int128)a * b;
	return (uint64_t)product ^ (uint64_t)(product >> 64);
#else
	uint64_t product = (a ^ a >> 32) * 0xff51afd7ed558ccd + (b ^ b >> 29) * 0xc4ceb9fe1a85ec53;
	return product ^ product >> 32;
#endif
}

static inline uint64_t ut_hash(const void *data, size_t size, uint64_t seed)
{
	const uint8_t *at = data;
	uint64_t hash = seed + size, word[2];
	for (; size >= 16; at += 16, size -= 16) {
		memcpy(word, at, 16);
		hash = ut_mix(word[0] ^ hash, word[1]);
	}
	if (!size)
		return ut_mix(hash, 0);
	word[0] = word[1] = 0;
	if (size & 8) {
		memcpy(word, at, 8);
		at += 8;
	}
	if (size & 4) {
		uint32_t half;
		memcpy(&half, at, 4);
		word[1] = half;
		at += 4;
	}
	for (size_t i = 0; i < (size & 3); i++)
		word[1] = word[1] << 8 | at[i];
	return ut_mix(ut_mix(word[0] ^ hash, word[1]), 0);
}

struct ut_slot {
	uint32_t hash;
	uint32_t id; /* the owner's number for the entry, plus 1; 0 in a free slot */
};

/* Finds entries that are stored elsewhere. A zeroed index is empty; free its `slots`. */
struct ut_index {
	struct ut_slot *slots;
	uint32_t mask, count, limit;
};

/* Makes room for COUNT entries in all. */
void ut_index_reserve(struct ut_index *index, size_t count);

/* The slot of the entry for which MATCHES, an expression in the variable that ID names, holds; else a free
 * slot, which stays valid for ut_index_claim() until the next search. */
#define ut_index_find(index, wanted, ID, matches) \
	({ \
		if (__builtin_expect((index)->count >= (index)->limit, 0)) \
			ut_index_reserve(index, (index)->count + 1); \
		struct ut_slot *slot_; \
		for (uint32_t probe_ = (wanted);; probe_++) { \
			slot_ = &(index)->slots[probe_ & (index)->mask]; \
			uint32_t ID = slot_->id - 1; \
			if (!slot_->id || (slot_->hash == (wanted) && (matches))) \
				break; \
		} \
		slot_; \
	})

static inline void ut_index_prefetch(const struct ut_index *index, uint32_t hash)
{
	if (index->slots)
		__builtin_prefetch(&index->slots[hash & index->mask]);
}

static inline void ut_index_claim(struct ut_index *index, struct ut_slot *slot, uint32_t hash, size_t id)
{
	*slot = (struct ut_slot){hash, (uint32_t)id + 1};
	index->count++;
}

/* A vector whose elements are unique in their first member, `key`, which must have no padding. */
#define UT_MAP(type) \
	struct { \
		type *at; \
		size_t count, room; \
		struct ut_index index; \
	}

#define ut_map_slot(map, wanted, hash) \
	ut_index_find(&(map)->index, hash, id_, !memcmp(&(map)->at[id_].key, &(wanted), sizeof(wanted)))

/* The position of the element with the given key; a new one is otherwise zero. */
#define ut_map_id(map, ...) \
	({ \
		typeof((map)->at->key) key_ = __VA_ARGS__; \
		uint32_t hash_ = (uint32_t)ut_hash(&key_, sizeof(key_), 0); \
		struct ut_slot *found_ = ut_map_slot(map, key_, hash_); \
		if (!found_->id) { \
			ut_index_claim(&(map)->index, found_, hash_, (map)->count); \
			ut_cover(map, (map)->count + 1); \
			ut_last(map).key = key_; \
		} \
		found_->id - 1; \
	})

/* The same as a pointer, which dies with the next addition. */
#define ut_map_put(map, ...) \
	({ \
		uint32_t position_ = ut_map_id(map, __VA_ARGS__); \
		&(map)->at[position_]; \
	})

/* The element with the given key, or nullptr. Several threads may do this at once. */
#define ut_map_get(map, ...) \
	({ \
		typeof((map)->at->key) key_ = __VA_ARGS__; \
		uint32_t hash_ = (uint32_t)ut_hash(&key_, sizeof(key_), 0); \
		struct ut_index view_ = {(map)->index.slots, (map)->index.mask, 0, 1}; \
		uint32_t found_ = (map)->count \
					  ? ut_index_find(&view_, hash_, id_, \
							  !memcmp(&(map)->at[id_].key, &key_, sizeof(key_))) \
						    ->id \
					  : 0; \
		found_ ? &(map)->at[found_ - 1] : nullptr; \
	})

/* Starts to fetch the slot of a key that will be wanted soon. */
#define ut_map_prefetch(map, ...) \
	({ \
		typeof((map)->at->key) key_ = __VA_ARGS__; \
		ut_index_prefetch(&(map)->index, (uint32_t)ut_hash(&key_, sizeof(key_), 0)); \
	})

#define ut_map_reserve(map, n) (ut_reserve(map, n), ut_index_reserve(&(map)->index, n))

#define ut_map_free(map) (free((map)->at), free((map)->index.slots), (void)memset((map), 0, sizeof(*(map))))

struct ut_string {
	const char *text;
	uint32_t length;
	uint32_t value; /* the owner's; 0 at first */
};

/* Equal strings share one address, which lives as long as the pool. A zeroed pool is empty. */
struct ut_pool {
	UT_VECTOR(struct ut_string) strings;
	struct ut_index index;
	struct ut_arena arena;
};

/* The entry dies with the next addition; its text does not. */
struct ut_string *ut_pool_put(struct ut_pool *pool, const char *text, size_t length);
/* The pool's copy of TEXT; nullptr for nullptr. */
const char *ut_intern(struct ut_pool *pool, const char *text);
/* Sorts `strings` by their text. Nothing may be added afterwards. */
void ut_pool_sort(struct ut_pool *pool);
void ut_pool_free(struct ut_pool *pool);

#endif
