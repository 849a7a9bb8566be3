#include "libcg/read/perf/waits/queue.h"

struct batch {
	struct pf_steps steps;
	size_t runs; /* that are not used up */
};

struct pf_run {
	uint64_t time; /* of the next step */
	const struct pf_step *next, *end;
	struct batch *batch;
};

static inline bool is_before(const struct pf_run *a, const struct pf_run *b)
{
	if (a->time != b->time)
		return a->time < b->time;
	return a->batch == b->batch ? a->next < b->next : a->batch->steps.position < b->batch->steps.position;
}

static void add_run(struct pf_step_queue *queue, struct pf_run run)
{
	size_t at = queue->heap.count;
	ut_push(&queue->heap, run);
	for (; at && is_before(&run, &queue->heap.at[(at - 1) / 2]); at = (at - 1) / 2)
		queue->heap.at[at] = queue->heap.at[(at - 1) / 2];
	queue->heap.at[at] = run;
	run.batch->runs++;
}

void pf_queue_add(struct pf_step_queue *queue, struct pf_steps steps)
{
	struct batch *batch = ut_copy(&(struct batch){steps}, sizeof(*batch));
	const struct pf_step *first = steps.all.at, *end = first + steps.all.count;
	for (const struct pf_step *at = first + 1; at <= end; at++) {
		if (at == end || at->time < at[-1].time) {
			add_run(queue, (struct pf_run){first->time, first, at, batch});
			first = at;
		}
	}
}

static inline void sink(struct pf_step_queue *queue, struct pf_run run)
{
	struct pf_run *heap = queue->heap.at;
	size_t at = 0;
	for (size_t child; (child = 2 * at + 1) < queue->heap.count; at = child) {
		child += child + 1 < queue->heap.count && is_before(&heap[child + 1], &heap[child]);
		if (!is_before(&heap[child], &run))
			break;
		heap[at] = heap[child];
	}
	heap[at] = run;
}

bool pf_queue_next(struct pf_step_queue *queue, uint64_t until, struct pf_step *step, uint32_t *shard)
{
	if (!queue->heap.count || queue->heap.at->time > until)
		return false;
	struct pf_run run = queue->heap.at[0];
	*step = *run.next++;
	*shard = run.batch->steps.shard;
	if (run.next < run.end) {
		run.time = run.next->time;
		sink(queue, run);
		return true;
	}
	if (!--run.batch->runs) {
		free(run.batch->steps.all.at);
		free(run.batch);
	}
	sink(queue, queue->heap.at[--queue->heap.count]);
	return true;
}
