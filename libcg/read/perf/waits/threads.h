/* Follows each thread through its steps, and enters its waits and its stretches on a cpu in the ledger. */
#ifndef CG_READ_PERF_WAITS_THREADS_H
#define CG_READ_PERF_WAITS_THREADS_H

#include "libcg/read/perf/losses.h"
#include "libcg/read/perf/machine.h"
#include "libcg/read/perf/waits/ledger.h"
#include "libcg/read/perf/waits/step.h"

enum { PF_THREAD_GUESSES = 1024 };

/* Zero what follows `start`, and initialise the ledger. */
struct pf_threads {
	const struct pf_machine *machine;
	const struct pf_wait_plan *plan;
	uint64_t start; /* of the recording */

	uint64_t now;
	struct pf_ledger ledger;
	pf_gaps gaps; /* sorted, and apart */
	UT_MAP(struct pf_thread) all;
	uint32_t guesses[PF_THREAD_GUESSES]; /* where in `all` a thread is, by the end of its id */
	UT_MAP(struct pf_alias) aliases;
	UT_VECTOR(struct pf_cpu) cpus;
};

void pf_threads_step(struct pf_threads *threads, struct pf_step *step, uint32_t shard);
/* For a thread that was recorded throughout, whether it has any step or not. */
void pf_threads_expect(struct pf_threads *threads, uint32_t pid, uint32_t tid);
/* Ends what is under way at END, and frees all but the ledger. */
void pf_threads_finish(struct pf_threads *threads, uint64_t end);

#endif
