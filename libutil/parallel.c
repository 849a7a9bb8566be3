#include "libutil/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/resource.h>

#include "libutil/vector.h"

/* The deepest name that is demangled needs less than half. */
enum { STACK_SIZE = 4 << 20 };

unsigned ut_core_count(void)
{
	cpu_set_t cores;
	return sched_getaffinity(0, sizeof(cores), &cores) ? 1 : (unsigned)CPU_COUNT(&cores);
}

/* On another core than the caller's, where it would often wait for milliseconds. */
static bool start_thread(pthread_t *thread, void *(*run)(void *argument), void *argument)
{
	pthread_attr_t attributes;
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_SIZE);
	int failure = pthread_create(thread, &attributes, run, argument);
	pthread_attr_destroy(&attributes);
	if (failure)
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

struct background_job {
	void (*run)(void *context);
	void *context;
};

/* The helpers outlive a call, since waking one is cheaper than starting one. */
static struct {
	pthread_mutex_t lock;
	pthread_cond_t has_work, is_done;
	struct team *team;
	unsigned helpers, numbered;
	UT_VECTOR(struct background_job) background;
	size_t started, running;
} pool = {.lock = PTHREAD_MUTEX_INITIALIZER,
	  .has_work = PTHREAD_COND_INITIALIZER,
	  .is_done = PTHREAD_COND_INITIALIZER};

static void work(struct team *team, unsigned worker)
{
	for (size_t task; (task = team->next_task++) < team->count;)
		team->run(team->context, task, worker);
}

/* These two are called with the lock held, and release it while they work. */
static void run_background_job(void)
{
	struct background_job job = pool.background.at[pool.started++];
	pool.running++;
	pthread_mutex_unlock(&pool.lock);
	job.run(job.context);
	pthread_mutex_lock(&pool.lock);
	if (!--pool.running)
		pthread_cond_signal(&pool.is_done);
}

static void join(struct team *team)
{
	unsigned worker = ++team->joined;
	team->working++;
	pthread_mutex_unlock(&pool.lock);
	work(team, worker);
	pthread_mutex_lock(&pool.lock);
	team->places = team->joined; /* no task is left for another */
	if (!--team->working)
		pthread_cond_signal(&pool.is_done);
}

static thread_local unsigned thread_number;

unsigned ut_thread_number(void)
{
	return thread_number;
}

static void *help(void *unused)
{
	pthread_mutex_lock(&pool.lock);
	thread_number = ++pool.numbered;
	for (;;) {
		if (pool.started < pool.background.count)
			run_background_job();
		else if (pool.team && pool.team->joined < pool.team->places)
			join(pool.team);
		else
			pthread_cond_wait(&pool.has_work, &pool.lock);
	}
	return unused;
}

/* If the system has no more threads to give, those that exist do all the work. */
static void hire(size_t helpers)
{
	/* Under `ulimit -v`, most of the address space is for the work itself. */
	enum { SPACE_A_HELPER = 16 * STACK_SIZE };
	struct rlimit space;
	if (pool.helpers < helpers && !getrlimit(RLIMIT_AS, &space))
		helpers = (size_t)UT_MIN(helpers, space.rlim_cur / SPACE_A_HELPER);
	for (pthread_t thread; pool.helpers < helpers && start_thread(&thread, help, nullptr); pool.helpers++)
		pthread_detach(thread);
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
	hire(team.places);
	pool.team = &team;
	pthread_mutex_unlock(&pool.lock);
	pthread_cond_broadcast(&pool.has_work);
	work(&team, 0);
	pthread_mutex_lock(&pool.lock);
	pool.team = nullptr;
	while (team.working)
		pthread_cond_wait(&pool.is_done, &pool.lock);
	pthread_mutex_unlock(&pool.lock);
}

void ut_start_background(unsigned jobs, void (*run)(void *context), void *context)
{
	pthread_mutex_lock(&pool.lock);
	ut_push(&pool.background, {run, context});
	hire(UT_MIN(pool.background.count, jobs - 1));
	pthread_mutex_unlock(&pool.lock);
	pthread_cond_signal(&pool.has_work);
}

void ut_help_background(void)
{
	pthread_mutex_lock(&pool.lock);
	while (pool.started < pool.background.count)
		run_background_job();
	pthread_mutex_unlock(&pool.lock);
}

void ut_stop_background(void)
{
	pthread_mutex_lock(&pool.lock);
	pool.background.count = pool.started = 0;
	while (pool.running)
		pthread_cond_wait(&pool.is_done, &pool.lock);
	pthread_mutex_unlock(&pool.lock);
}
