/* One thread's counts of nodes and arcs. */
#ifndef CG_GRAPH_TALLIES_H
#define CG_GRAPH_TALLIES_H

#include "libcg/cg.h"

struct cg_tally {
	struct cg_count count;
	uint64_t stack; /* the number of the last that was counted, so that recursion counts once */
};

static inline void cg_tally_once(struct cg_tally *tally, struct cg_count count, uint64_t stack)
{
	if (tally->stack != stack)
		cg_add(&tally->count, count);
	tally->stack = stack;
}

struct cg_arc_tally {
	uint64_t key; /* 0 in a free place */
	struct cg_tally tally;
};

/* This is the innermost loop of counting. Unlike a map it holds its entries in place, so that an arc costs
 * one cache miss rather than two. A zeroed one is empty; free its `at`. */
struct cg_arc_tallies {
	struct cg_arc_tally *at;
	size_t count; /* of places */
	size_t used;
};

static inline uint64_t cg_arc_tally_key(uint32_t caller, uint32_t callee)
{
	return ((uint64_t)caller + 1) << 32 | callee;
}

static inline uint32_t cg_tallied_caller(const struct cg_arc_tally *arc)
{
	return (uint32_t)(arc->key >> 32) - 1;
}

static inline uint32_t cg_tallied_callee(const struct cg_arc_tally *arc)
{
	return (uint32_t)arc->key;
}

static inline size_t cg_arc_tally_home(const struct cg_arc_tallies *arcs, uint64_t key)
{
	return (size_t)((key * 0x9e3779b97f4a7c15 >> 32) * arcs->count >> 32);
}

void cg_arc_tallies_grow(struct cg_arc_tallies *arcs, size_t added);

/* Makes room for ADDED more arcs. */
static inline void cg_arc_tallies_reserve(struct cg_arc_tallies *arcs, size_t added)
{
	if (arcs->used + added > arcs->count / 2)
		cg_arc_tallies_grow(arcs, added);
}

/* There must be room. */
static inline struct cg_tally *cg_arc_tally(struct cg_arc_tallies *arcs, uint64_t key)
{
	size_t place = cg_arc_tally_home(arcs, key);
	for (; __builtin_expect(arcs->at[place].key != key, 0); place = (place + 1) & (arcs->count - 1)) {
		if (!arcs->at[place].key) {
			arcs->at[place].key = key;
			arcs->used++;
			break;
		}
	}
	return &arcs->at[place].tally;
}

/* Adds the counts of OTHER, and empties it. */
void cg_arc_tallies_take(struct cg_arc_tallies *arcs, struct cg_arc_tallies *other);

#endif
