/* A typed, growing array. A zeroed vector is empty; free its `at` when done. */
#ifndef UT_VECTOR_H
#define UT_VECTOR_H

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "libutil/alloc.h"

#define UT_VECTOR(type) \
	struct { \
		type *at; \
		size_t count, room; \
	}

typedef UT_VECTOR(uint8_t) ut_bytes;
typedef UT_VECTOR(uint32_t) ut_u32s;
typedef UT_VECTOR(uint64_t) ut_u64s;
typedef UT_VECTOR(const char *) ut_words;

static inline void *ut_vector_grow(void *at, size_t *room, size_t needed, size_t size)
{
	if (__builtin_expect(at && needed <= *room, 1))
		return at;
	*room = UT_MAX(needed, *room * 2 + 4);
	return ut_resize(at, *room, size);
}

/* Makes room for NEEDED elements in all. Pointers to elements die here. */
#define ut_reserve(v, needed) \
	((v)->at = ut_vector_grow((v)->at, &(v)->room, (needed), sizeof(typeof(*(v)->at))))

#define ut_push(v, ...) \
	({ \
		typeof(*(v)->at) pushed_ = __VA_ARGS__; \
		ut_reserve((v), (v)->count + 1); \
		(v)->at[(v)->count++] = pushed_; \
	})

#define ut_extend(v, elements, n) \
	({ \
		size_t added_ = (n); \
		ut_reserve((v), (v)->count + added_); \
		if (added_) \
			memcpy((v)->at + (v)->count, (elements), added_ * sizeof(typeof(*(v)->at))); \
		(v)->count += added_; \
	})

/* Grows the vector to at least N elements; the new ones are zero. */
#define ut_cover(v, n) \
	({ \
		size_t wanted_ = (n); \
		if (wanted_ > (v)->count) { \
			ut_reserve((v), wanted_); \
			memset((v)->at + (v)->count, 0, (wanted_ - (v)->count) * sizeof(typeof(*(v)->at))); \
			(v)->count = wanted_; \
		} \
	})

#define ut_last(v) ((v)->at[(v)->count - 1])

/* Visits a pointer to each element of a vector or a map. */
#define ut_each(item, v) for (typeof(&*(v)->at) item = (v)->at; item && item < (v)->at + (v)->count; item++)

#define ut_sort(v, compare) \
	((v)->count > 1 ? qsort((v)->at, (v)->count, sizeof(typeof(*(v)->at)), compare) : (void)0)

#endif
