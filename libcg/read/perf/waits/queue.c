#include "libcg/read/perf/waits/queue.h"

struct pf_queued_run {
	uint64_t time; /* of the next step */
	struct pf_run *run;
};

static inline bool is_before(struct pf_queued_run a, struct pf_queued_run b)
{
	if (a.time != b.time)
		return a.time < b.time;
	return a.run->position == b.run->position ? a.run->number < b.run->number
						  : a.run->position < b.run->position;
}

void pf_queue_add(struct pf_step_queue *queue, struct pf_run *run)
{
	const struct pf_queued_run queued = {run->steps->time, run};
	size_t at = queue->heap.count;
	ut_push(&queue->heap, queued);
	for (; at && is_before(queued, queue->heap.at[(at - 1) / 2]); at = (at - 1) / 2)
		queue->heap.at[at] = queue->heap.at[(at - 1) / 2];
	queue->heap.at[at] = queued;
}

static inline void sink(struct pf_step_queue *queue, struct pf_queued_run queued)
{
	struct pf_queued_run *heap = queue->heap.at;
	size_t at = 0;
	for (size_t child; (child = 2 * at + 1) < queue->heap.count; at = child) {
		child += child + 1 < queue->heap.count && is_before(heap[child + 1], heap[child]);
		if (!is_before(heap[child], queued))
			break;
		heap[at] = heap[child];
	}
	heap[at] = queued;
}

bool pf_queue_next(struct pf_step_queue *queue, uint64_t until, struct pf_step *step, uint32_t *shard)
{
	enum { STEPS_AHEAD = 16 };
	if (!queue->heap.count || queue->heap.at->time > until)
		return false;
	struct pf_run *run = queue->heap.at->run;
	*step = run->steps[run->used++];
	*shard = run->shard;
	if (run->used < run->count) {
		__builtin_prefetch(run->steps + run->used + STEPS_AHEAD);
		sink(queue, (struct pf_queued_run){run->steps[run->used].time, run});
		return true;
	}
	free(run);
	sink(queue, queue->heap.at[--queue->heap.count]);
	return true;
}
