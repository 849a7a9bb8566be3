/* Sorting and searching arrays whose elements begin with a uint64_t key. */
#ifndef UT_SORT_H
#define UT_SORT_H

#include "libutil/vector.h"

/* Stable, and linear in COUNT. SIZE must be a multiple of 4. */
void ut_sort_by_key(void *elements, size_t count, size_t size);
#define ut_sort_keyed(v) ut_sort_by_key((v)->at, (v)->count, sizeof(*(v)->at))

/* How many of the sorted elements have a key of at most KEY. */
static inline size_t ut_count_up_to(const void *elements, size_t count, size_t size, uint64_t key)
{
	size_t below = 0;
	while (count) {
		size_t half = count / 2;
		uint64_t middle;
		memcpy(&middle, (const char *)elements + (below + half) * size, sizeof(middle));
		below += middle <= key ? count - half : 0;
		count = half;
	}
	return below;
}

/* The last element of a sorted vector whose key is at most KEY, or nullptr. */
#define ut_floor(v, key) \
	({ \
		size_t below_ = ut_count_up_to((v)->at, (v)->count, sizeof(*(v)->at), key); \
		below_ ? &(v)->at[below_ - 1] : nullptr; \
	})

/* The allocated place that each of the ELEMENTS would have if they were sorted. */
uint32_t *ut_ranks(const void *elements, size_t count, size_t size,
		   int (*compare)(const void *a, const void *b));

#endif
