/* Which threads get a row of their own in a timeline, and which share one. */
#ifndef OPSTACK_THREAD_ROWS_H
#define OPSTACK_THREAD_ROWS_H

#include "opstack/report.h"

struct thread_row {
	char *label; /* printable */
	struct cg_count count;
	size_t threads;
};

struct thread_rows {
	UT_VECTOR(struct thread_row) rows;
	uint32_t *of_thread;
};

/* COUNTS has an element for each thread of the graph. Unless the user says otherwise, those below THRESHOLD
 * percent share rows. */
struct thread_rows thread_rows_choose(const struct report *report, const struct cg_count *counts,
				      double threshold);
void thread_rows_free(struct thread_rows *rows);

#endif
