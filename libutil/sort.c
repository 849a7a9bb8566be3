#include "libutil/sort.h"

#include <stdbool.h>

enum { FEW = 48, DIGIT_BITS = 8, BUCKETS = 1 << DIGIT_BITS };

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
	UT_AUTO char *spare = ut_resize(NULL, count, size);
	ut_prefault(spare, count * size);
	char *to = spare;
	for (unsigned shift = 0; shift < 64 && varying >> shift; shift += DIGIT_BITS) {
		shift += (unsigned)__builtin_ctzll(varying >> shift);
		size_t next[BUCKETS + 1] = {0};
		for (size_t i = 0; i < count; i++)
			next[(key_at(from + i * size) >> shift) % BUCKETS + 1] += size;
		for (size_t bucket = 1; bucket < BUCKETS; bucket++)
			next[bucket] += next[bucket - 1];
		for (size_t i = 0; i < count; i++) {
			size_t *place = &next[(key_at(from + i * size) >> shift) % BUCKETS];
			move(to + *place, from + i * size, size);
			*place += size;
		}
		char *filled = to;
		to = from;
		from = filled;
	}
	if (from != elements)
		memcpy(elements, from, count * size);
}
