#include "libutil/sort.h"

enum { FEW = 48, NARROW_DIGIT = 8, WIDE_DIGIT = 11, WORTH_WIDE_DIGITS = 8192 };

static inline uint64_t key_at(const char *element)
{
	uint64_t key;
	memcpy(&key, element, sizeof(key));
	return key;
}

static inline void move(char *to, const char *from, size_t size)
{
	/* A call to memcpy with an unknown size would cost more than the rest of the sort. */
	size_t done = 0;
#pragma GCC unroll 4
	for (; done + 8 <= size; done += 8)
		memcpy(to + done, from + done, 8);
	if (done < size)
		memcpy(to + done, from + done, 4);
}

static void insertion_sort(char *elements, size_t count, size_t size)
{
	char held[size];
	for (char *next = elements + size; next < elements + count * size; next += size) {
		uint64_t key = key_at(next);
		if (key_at(next - size) <= key)
			continue;
		move(held, next, size);
		char *hole = next;
		for (; hole > elements && key_at(hole - size) > key; hole -= size)
			move(hole, hole - size, size);
		move(hole, held, size);
	}
}

/* Copies the elements in the order of the digit that SHIFT and MASK take from their keys. */
[[gnu::always_inline]] static inline void distribute(char *to, const char *from, size_t count, size_t size,
						     unsigned shift, size_t mask)
{
	size_t next[mask + 2];
	memset(next, 0, sizeof(next));
	for (size_t i = 0; i < count; i++)
		next[(key_at(from + i * size) >> shift & mask) + 1] += size;
	for (size_t digit = 1; digit <= mask; digit++)
		next[digit] += next[digit - 1];
	for (size_t i = 0; i < count; i++) {
		size_t *next_place = &next[key_at(from + i * size) >> shift & mask], place = *next_place;
		*next_place = place + size;
		move(to + place, from + i * size, size);
	}
}

void ut_sort_by_key(void *elements, size_t count, size_t size)
{
	if (count <= FEW) {
		if (count > 1)
			insertion_sort(elements, count, size);
		return;
	}
	char *from = elements;
	uint64_t varying = 0;
	bool sorted = true;
	for (size_t i = 1; i < count; i++) {
		varying |= key_at(from + i * size) ^ key_at(from);
		sorted &= key_at(from + (i - 1) * size) <= key_at(from + i * size);
	}
	if (sorted)
		return;
	UT_AUTO char *spare = ut_resize(nullptr, count, size);
	ut_prefault(spare, count * size);
	char *to = spare;
	unsigned bits = count < WORTH_WIDE_DIGITS ? NARROW_DIGIT : WIDE_DIGIT;
	size_t mask = ((size_t)1 << bits) - 1;
	for (unsigned shift = 0; shift < 64 && varying >> shift; shift += bits) {
		shift += (unsigned)__builtin_ctzll(varying >> shift);
		/* The usual sizes are spelt out, so that the compiler moves them without a loop. */
		if (size == 16)
			distribute(to, from, count, 16, shift, mask);
		else if (size == 32)
			distribute(to, from, count, 32, shift, mask);
		else
			distribute(to, from, count, size, shift, mask);
		char *filled = to;
		to = from;
		from = filled;
	}
	if (from != elements)
		memcpy(elements, from, count * size);
}

struct ranking {
	const char *elements;
	size_t size;
	int (*compare)(const void *a, const void *b);
};

static int compare_numbered(const void *a, const void *b, void *context)
{
	const struct ranking *ranking = context;
	return ranking->compare(ranking->elements + *(const uint32_t *)a * ranking->size,
				ranking->elements + *(const uint32_t *)b * ranking->size);
}

uint32_t *ut_ranks(const void *elements, size_t count, size_t size,
		   int (*compare)(const void *a, const void *b))
{
	UT_AUTO uint32_t *sorted = ut_alloc(count, sizeof(*sorted));
	for (uint32_t i = 0; i < count; i++)
		sorted[i] = i;
	qsort_r(sorted, count, sizeof(*sorted), compare_numbered, &(struct ranking){elements, size, compare});
	uint32_t *ranks = ut_alloc(count, sizeof(*ranks));
	for (uint32_t i = 0; i < count; i++)
		ranks[sorted[i]] = i;
	return ranks;
}
