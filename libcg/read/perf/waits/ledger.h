/* Sums up equal spans of one thread, within each range of time that a query selects. */
#ifndef CG_READ_PERF_WAITS_LEDGER_H
#define CG_READ_PERF_WAITS_LEDGER_H

#include "libcg/read/loader.h"

/* A thread as selections see it. */
struct pf_task {
	struct pf_task_key {
		struct sym_image *app;
		const char *comm;
		uint32_t pid, tid, cpu, no_padding;
	} key;
	struct cg_count running; /* that has no entry yet */
};

struct pf_ledger {
	const struct cg_loader *loader;
	uint64_t first_time; /* of a sample */
	bool keeps_cpus, has_overflowed;
	bool is_timeless; /* no query asks when anything happened */
	UT_VECTOR(struct pf_lane) lanes;
	UT_MAP(struct pf_task) tasks;
	UT_MAP(struct pf_ledger_entry) entries;
};

void pf_ledger_init(struct pf_ledger *ledger, const struct cg_loader *loader, uint64_t first_time);
void pf_ledger_add(struct pf_ledger *ledger, uint32_t task, const struct cg_span_kind *kind, uint64_t from,
		   uint64_t length);
/* The same for a stretch on a cpu. */
void pf_ledger_add_running(struct pf_ledger *ledger, uint32_t task, uint64_t from, uint64_t length);
/* Gives the sums to the profile, and frees the rest. */
void pf_ledger_close(struct pf_ledger *ledger, uint32_t off_cpu_event, uint32_t wall_event);

#endif
