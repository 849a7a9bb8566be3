#include "libutil/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#include "libutil/alloc.h"

unsigned ut_core_count(void)
{
	cpu_set_t cores;
	return sched_getaffinity(0, sizeof(cores), &cores) ? 1 : (unsigned)CPU_COUNT(&cores);
}

struct team {
	void (*run)(void *context, size_t task, unsigned worker);
	void *context;
	size_t count;
	atomic_size_t next_task;
	atomic_uint next_worker;
};

static void *work(void *argument)
{
	struct team *team = argument;
	unsigned worker = team->next_worker++;
	for (size_t task; (task = team->next_task++) < team->count;)
		team->run(team->context, task, worker);
	return NULL;
}

void ut_parallel(unsigned jobs, size_t count, void (*run)(void *context, size_t task, unsigned worker),
		 void *context)
{
	struct team team = {run, context, count, 0, 0};
	pthread_t threads[UT_MAX_JOBS];
	size_t started = 0, wanted = UT_MIN(count, UT_MIN(jobs, UT_MAX_JOBS));
	/* If the system has no more threads to give, those that exist do all the work. */
	while (started + 1 < wanted && !pthread_create(&threads[started], NULL, work, &team))
		started++;
	work(&team);
	while (started)
		pthread_join(threads[--started], NULL);
}
