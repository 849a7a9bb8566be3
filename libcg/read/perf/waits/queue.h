/* Hands out steps in the order of their times. They come in ascending runs, one for each piece of a cpu's
 * buffer, so they are merged rather than sorted. */
#ifndef CG_READ_PERF_WAITS_QUEUE_H
#define CG_READ_PERF_WAITS_QUEUE_H

#include "libcg/read/perf/waits/step.h"

/* A zeroed one is empty. */
struct pf_step_queue {
	UT_VECTOR(struct pf_queued_run) heap;
};

/* Takes the run over. */
void pf_queue_add(struct pf_step_queue *queue, struct pf_run *run);
/* Takes out the next step, unless it is later than UNTIL. */
bool pf_queue_next(struct pf_step_queue *queue, uint64_t until, struct pf_step *step, uint32_t *shard);

#endif
