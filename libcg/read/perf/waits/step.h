/* What decoding tells about threads' time: small steps, which are then replayed in order of time. */
#ifndef CG_READ_PERF_WAITS_STEP_H
#define CG_READ_PERF_WAITS_STEP_H

#include "libutil/vector.h"

enum pf_step_kind : uint8_t {
	PF_COMES_IN,
	PF_GOES_OUT,
	PF_IS_SWITCHED, /* a sample, with the stack */
	PF_IS_SAMPLED,	/* on a cpu */
	PF_WAKES,
	PF_IS_FORKED,
	PF_IS_RENAMED,
	PF_EXECS,
	PF_EXITS,
	PF_HAS_WAITED, /* for `period`, as BPF measured it */
};

enum pf_step_flag {
	PF_HAS_STATE = 1,
	PF_IS_RUNNABLE = 2,
	PF_IS_DEAD = 4,
	PF_HAS_TASK_IDS = 8,
	PF_IN_INTERRUPT = 16,
	PF_IN_SOFT_INTERRUPT = 32,
};

enum { PF_NO_CPU = UINT16_MAX };

struct pf_step {
	uint64_t time;
	union {
		uint64_t period;
		struct {
			uint32_t own, other;
		} task_ids; /* the kernel's, which in a container are not `tid` */
	};
	uint32_t pid, tid;
	uint32_t stack; /* among the shard's `span_stacks`, or CG_NONE */
	uint16_t cpu;
	enum pf_step_kind kind;
	uint8_t flags;
};

/* Steps of one chunk that follow each other, and whose times do not fall. It is one allocation. */
struct pf_run {
	uint64_t position; /* of the chunk */
	uint32_t number;   /* within that */
	uint32_t shard;
	uint32_t used, count;
	struct pf_step steps[];
};
typedef UT_VECTOR(struct pf_run *) pf_runs;

/* What says when threads leave a cpu and come back. */
enum pf_switch_source {
	PF_NO_SWITCHES,
	PF_FROM_RECORDS,    /* of --switch-events */
	PF_FROM_TRACEPOINT, /* on whole cpus, so each names the thread that comes in */
	PF_FROM_SAMPLES,    /* on whole cpus, so the thread that is next seen there has come in */
};

struct pf_wait_plan {
	enum pf_switch_source source;
	bool uses_summed_waits; /* for the time that threads are blocked */
	bool has_cpu_samples, has_clock;
};

static inline bool pf_has_steps(const struct pf_wait_plan *plan)
{
	return plan->source || plan->uses_summed_waits;
}

#endif
