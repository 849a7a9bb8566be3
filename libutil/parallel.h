/* Running independent tasks on several threads. */
#ifndef UT_PARALLEL_H
#define UT_PARALLEL_H

#include <stddef.h>

enum { UT_MAX_JOBS = 256 };

/* The number of cores that this process may use. */
unsigned ut_core_count(void);

/* The helpers count from 1; any other thread is 0. */
unsigned ut_thread_number(void);

/* Calls RUN once for each task below COUNT, starting them in order, and returns when all are done.
 * WORKER is below JOBS, and no two tasks run at the same time with the same one. A task may call this only
 * with one job. */
void ut_parallel(unsigned jobs, size_t count, void (*run)(void *context, size_t task, unsigned worker),
		 void *context);

/* Has a helper call RUN before it takes any further task, so that no more than JOBS threads ever compete
 * for the cores. Such a job only gets ahead with work: it may never be run. */
void ut_start_background(unsigned jobs, void (*run)(void *context), void *context);
/* Runs the background jobs that have not been started. */
void ut_help_background(void);
/* Drops the background jobs that have not been started, and waits for the rest. */
void ut_stop_background(void);

#endif
