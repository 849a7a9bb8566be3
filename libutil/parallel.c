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

bool ut_start_thread(pthread_t *thread, void *(*run)(void *argument), void *argument)
{
	if (pthread_create(thread, NULL, run, argument))
		return false;
	cpu_set_t allowed, others;
	int own = sched_getcpu();
	if (own < 0 || sched_getaffinity(0, sizeof(allowed), &allowed))
		return true;
	others = allowed;
	CPU_CLR(own, &others);
	if (!pthread_setaffinity_np(*thread, sizeof(others), &others))
		pthread_setaffinity_np(*thread, sizeof(allowed), &allowed);
	return true;
}

struct team {
	void (*run)(void *context, size_t task, unsigned worker);
	void *context;
	size_t count;
	atomic_size_t next_task;
	unsigned places, joined, working; /* of helpers */
};

/* The helpers outlive a call, since waking one is cheaper than starting one. */
static struct {
	pthread_mutex_t lock;
	pthread_cond_t has_work, is_done;
	struct team *team;
	unsigned helpers;
} pool = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, PTHREAD_COND_INITIALIZER, NULL, 0};

static void work(struct team *team, unsigned worker)
{
	for (size_t task; (task = team->next_task++) < team->count;)
		team->run(team->context, task, worker);
}

static void *help(void *unused)
{
	pthread_mutex_lock(&pool.lock);
	for (;;) {
		struct team *team = pool.team;
		if (!team || team->joined == team->places) {
			pthread_cond_wait(&pool.has_work, &pool.lock);
			continue;
		}
		unsigned worker = ++team->joined;
		team->working++;
		pthread_mutex_unlock(&pool.lock);
		work(team, worker);
		pthread_mutex_lock(&pool.lock);
		team->places = team->joined; /* no task is left for another */
		if (!--team->working)
			pthread_cond_signal(&pool.is_done);
	}
	return unused;
}

void ut_parallel(unsigned jobs, size_t count, void (*run)(void *context, size_t task, unsigned worker),
		 void *context)
{
	struct team team = {run, context, count, .places = (unsigned)UT_MIN(UT_MAX(count, 1), jobs) - 1};
	if (!team.places) {
		work(&team, 0);
		return;
	}
	pthread_mutex_lock(&pool.lock);
	/* If the system has no more threads to give, those that exist do all the work. */
	for (pthread_t thread; pool.helpers < team.places && ut_start_thread(&thread, help, NULL);
	     pool.helpers++)
		pthread_detach(thread);
	pool.team = &team;
	pthread_mutex_unlock(&pool.lock);
	pthread_cond_broadcast(&pool.has_work);
	work(&team, 0);
	pthread_mutex_lock(&pool.lock);
	pool.team = NULL;
	while (team.working)
		pthread_cond_wait(&pool.is_done, &pool.lock);
	pthread_mutex_unlock(&pool.lock);
}
