#include "libutil/parts.h"

#include <pthread.h>
#include <unistd.h>

#include "libutil/parallel.h"

enum { PARTS_A_JOB = 4 };

struct UT_OWN_CACHE_LINES slot {
	struct ut_output text;
	bool is_ready;
};

struct parts {
	struct ut_output *out;
	void (*put)(void *context, size_t part, struct ut_output *out);
	void *context;
	size_t first, slot_count;
	struct slot *slots;

	pthread_mutex_t lock;
	pthread_cond_t has_room;
	size_t written;
	bool is_writing, has_failed;
};

/* Called with the lock held, which it releases while it writes. */
static void write_ready_parts(struct parts *parts)
{
	parts->is_writing = true;
	for (struct slot *slot; (slot = &parts->slots[parts->written % parts->slot_count])->is_ready;) {
		pthread_mutex_unlock(&parts->lock);
		ut_write(parts->out, slot->text.buffer.at, slot->text.buffer.count);
		slot->text.buffer.count = 0;
		pthread_mutex_lock(&parts->lock);
		slot->is_ready = false;
		parts->has_failed = parts->out->failure;
		parts->written++;
		pthread_cond_broadcast(&parts->has_room);
	}
	parts->is_writing = false;
}

static void make_part(void *context, size_t task, unsigned)
{
	struct parts *parts = context;
	struct slot *slot = &parts->slots[task % parts->slot_count];
	pthread_mutex_lock(&parts->lock);
	while (task >= parts->written + parts->slot_count)
		pthread_cond_wait(&parts->has_room, &parts->lock);
	bool is_wanted = !parts->has_failed;
	pthread_mutex_unlock(&parts->lock);
	if (is_wanted)
		parts->put(parts->context, parts->first + task, &slot->text);
	pthread_mutex_lock(&parts->lock);
	slot->is_ready = true;
	if (!parts->is_writing)
		write_ready_parts(parts);
	pthread_mutex_unlock(&parts->lock);
}

void ut_put_parts(struct ut_output *out, unsigned jobs, size_t count,
		  void (*put)(void *context, size_t part, struct ut_output *out), void *context)
{
	size_t first = 0;
	/* What precedes the first write to a terminal, such as starting a pager, is for the calling thread
	 * alone. */
	while (first < count && out->before_first_write && isatty(out->fd))
		put(context, first++, out);
	struct parts parts = {out,
			      put,
			      context,
			      first,
			      (size_t)jobs * PARTS_A_JOB,
			      .lock = PTHREAD_MUTEX_INITIALIZER,
			      .has_room = PTHREAD_COND_INITIALIZER};
	parts.slots = ut_alloc_lines(parts.slot_count, sizeof(*parts.slots));
	ut_parallel(jobs, count - first, make_part, &parts);
	for (size_t i = 0; i < parts.slot_count; i++)
		free(parts.slots[i].text.buffer.at);
	free(parts.slots);
}
