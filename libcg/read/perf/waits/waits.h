/* Waiting in a perf recording. The steps of one turn are replayed during the next, beside its decoding. */
#ifndef CG_READ_PERF_WAITS_WAITS_H
#define CG_READ_PERF_WAITS_WAITS_H

#include "libcg/read/perf/decoder.h"
#include "libcg/read/perf/scan.h"
#include "libcg/read/perf/waits/queue.h"
#include "libcg/read/perf/waits/threads.h"

/* Zero what follows `losses`. */
struct pf_waits {
	struct pf_recording *recording;
	const struct pf_findings *findings;
	const struct pf_losses *losses;

	bool is_planned, knew_switch_records;
	uint64_t until; /* no step up to this time is yet to come */
	size_t known_gaps;
	struct pf_step_queue queue;
	struct pf_threads threads;
};

/* Between turns, once the events are named and before anything is decoded. */
void pf_waits_plan(struct pf_waits *waits);
/* Between turns: takes a decoder's steps. */
void pf_waits_take(struct pf_waits *waits, struct pf_decoder *decoder);
/* Between turns: says that no chunk that is left has anything before EARLIEST. Call it before taking. */
void pf_waits_advance(struct pf_waits *waits, uint64_t earliest);
/* In a turn. */
void pf_waits_replay(struct pf_waits *waits);
/* Once all steps are taken. If the end of the recording is not whole, it is only up to WHOLE_UNTIL. */
void pf_waits_finish(struct pf_waits *waits, uint64_t whole_until);

#endif
