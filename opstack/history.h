/* A graph's samples over time: by thread, and by phase. */
#ifndef OPSTACK_HISTORY_H
#define OPSTACK_HISTORY_H

#include "opstack/entries.h"
#include "opstack/thread_rows.h"

struct phase {
	uint64_t from, to;
	struct cg_count all;
	struct cg_count *selfs, *totals; /* for each node */
};

struct history {
	uint64_t from, to, cell; /* nanoseconds from the first sample */
	size_t cells;
	struct thread_rows threads;
	uint64_t *weights; /* for each row and cell */
	UT_VECTOR(struct phase) phases;
	struct cg_count *counts; /* to which those point */
};

/* Cells have a round length, and are at most MOST_CELLS. See cg_visit_samples() for THINNING. */
struct history history_create(struct report *report, size_t most_cells, unsigned thinning);
void history_free(struct history *history);

/* By self, from THRESHOLD percent of the phase. Free `shown.at`. */
struct entries phase_hottest(const struct report *report, const struct phase *phase, double threshold);
/* The function that sets the phase apart: most of the phase lies under it, and little of the rest. Or
 * CG_NONE. */
uint32_t phase_hallmark(const struct report *report, const struct phase *phase);

#endif
