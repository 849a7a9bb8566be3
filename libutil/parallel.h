/* Running independent tasks on several threads. */
#ifndef UT_PARALLEL_H
#define UT_PARALLEL_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

enum { UT_MAX_JOBS = 256 };

/* The number of cores that this process may use. */
unsigned ut_core_count(void);

/* Starts a thread on another core than the caller's, where it would often wait for milliseconds. */
bool ut_start_thread(pthread_t *thread, void *(*run)(void *argument), void *argument);

/* Calls RUN once for each task below COUNT, starting them in order, and returns when all are done.
 * WORKER is below JOBS, and no two tasks run at the same time with the same one. A task may not call this. */
void ut_parallel(unsigned jobs, size_t count, void (*run)(void *context, size_t task, unsigned worker),
		 void *context);

#endif
