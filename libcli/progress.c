#include "libcli/progress.h"

#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

static _Atomic(const char *) current_activity = "reading";
static _Atomic uint64_t bytes_read;
static atomic_bool running;
static pthread_t thread;
static sem_t stop_request;

static void *show(void *unused)
{
	struct timespec deadline;
	clock_gettime(CLOCK_REALTIME, &deadline);
	int seconds = 0;
	for (deadline.tv_sec++; sem_timedwait(&stop_request, &deadline); deadline.tv_sec++)
		fprintf(stderr, "\r%s: %s, %" PRIu64 " MB read, %d s\033[K", program_invocation_short_name,
			current_activity, bytes_read / 1'000'000, ++seconds);
	if (seconds)
		fputs("\r\033[K", stderr);
	return unused;
}

void cli_progress_start(void)
{
	running = isatty(STDERR_FILENO) && !sem_init(&stop_request, 0, 0) &&
		  !pthread_create(&thread, nullptr, show, nullptr);
}

void cli_progress_step(const char *activity)
{
	current_activity = activity;
}

void cli_progress_read(uint64_t bytes)
{
	bytes_read += bytes;
}

void cli_progress_stop(void)
{
	if (!atomic_exchange(&running, false))
		return;
	sem_post(&stop_request);
	pthread_join(thread, nullptr);
}
