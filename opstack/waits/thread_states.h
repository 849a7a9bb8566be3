/* How long each thread, or each pool of them, ran, was blocked and was preempted. */
#ifndef OPSTACK_WAITS_THREAD_STATES_H
#define OPSTACK_WAITS_THREAD_STATES_H

#include "opstack/thread_rows.h"

static inline void thread_time_add(struct cg_thread_time *sum, const struct cg_thread_time *time)
{
	for (size_t state = 0; state < CG_STATES; state++)
		cg_add(&sum->in[state], time->in[state]);
}

static inline struct cg_count thread_time_in_all(const struct cg_thread_time *time)
{
	struct cg_count all = {};
	for (size_t state = 0; state < CG_STATES; state++)
		cg_add(&all, time->in[state]);
	return all;
}

struct thread_states {
	struct thread_rows threads;   /* those that ran longest come first */
	struct cg_thread_time *times; /* for each row */
};

/* The report must have thread times. */
struct thread_states thread_states_create(const struct report *report);
void thread_states_free(struct thread_states *states);

enum { THREAD_TIME_COLUMNS = 25 };

/* The three times, in that many columns; with no TIME, their titles. */
void thread_time_put(struct ut_output *out, const struct cg_thread_time *time);

#endif
