/* Samples, added up by chain, track and cell of time. */
#ifndef OPSTACK_PAGE_TALLY_H
#define OPSTACK_PAGE_TALLY_H

#include "libcg/cg.h"
#include "libutil/output.h"

/* In nanoseconds. What has no time is in one more cell, after the last. */
struct time_grid {
	uint64_t from, cell;
	uint32_t cells;
};

enum { TALLY_MOST_CELLS = 4000, TALLY_MOST_THREADS = 1 << 22 };

struct tally_place {
	uint32_t token, thread;
	unsigned side;
	enum cg_activity activity;
	uint64_t time, early; /* as in a visit; the first cell has all that came before it */
};

/* A stretch of time adds 1 to the `flow` of its first cell, and takes it from that of its last. Each later
 * cell then weighs its length times the flow so far, and `weight` corrects that. So sums stay exact. */
struct tally_record {
	uint64_t key;
	uint64_t samples;
	int64_t weight;
	int32_t flow;
	uint32_t token; /* of its chain */
};

/* One thread's. A zeroed one is empty; free `records.at`. */
struct UT_OWN_CACHE_LINES tally {
	UT_VECTOR(struct tally_record) records;
	size_t recent[1 << 10]; /* by hash, since neighbours in time often share a record */
};

/* With LASTS, the weight is a length of time. */
void tally_add(struct tally *tally, const struct time_grid *grid, struct tally_place place,
	       struct cg_count count, bool lasts);

/* What a token stands for. */
struct tally_chain {
	uint32_t number : 24, activity : 8;
};

/* Puts each record in order, by its chain and its thread's track. Either table may be nullptr, for zeros. */
void tally_renumber(struct tally *tally, const struct tally_chain *chains, const uint32_t *tracks);

/* Writes the columns of the sum of the COUNT renumbered tallies, and returns their length. A sample of each
 * side is expected to weigh its PERIODS. */
size_t tally_write(struct tally *tallies, size_t count, const uint64_t *periods, struct ut_output *out);

#endif
