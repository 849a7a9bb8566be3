/* Spans of threads' time: waits, stretches on a cpu, and the samples' shares of those. A reader sums the
 * equal ones up. They become samples of off-cpu and wall once the kernel's frames can be named. */
#ifndef CG_MODEL_SPANS_H
#define CG_MODEL_SPANS_H

#include "libcg/model/shard.h"

/* One of a shard's `span_stacks`. */
struct cg_span_stack {
	uint32_t shard, id; /* the id is CG_NONE if there is no stack */
};
constexpr struct cg_span_stack CG_NO_STACK = {0, CG_NONE};

/* Those are tagged with their faults. */
static inline uint32_t cg_tag_of_faults(struct cg_faults faults)
{
	return (uint32_t)faults.chain_length << 16 | faults.kinds;
}

static inline struct cg_faults cg_faults_of_tag(uint32_t tag)
{
	return (struct cg_faults){(uint16_t)tag, (uint16_t)(tag >> 16)};
}

enum cg_span_trait {
	CG_OF_THREAD_TIMES = 1,
	CG_OF_OFF_CPU = 2,
	CG_OF_WALL = 4,
	CG_MAY_BE_PREEMPTED = 8, /* only its stack can tell */
	CG_WOKEN_IN_INTERRUPT = 16,
	CG_WOKEN_IN_SOFT_INTERRUPT = 32,
	CG_LACKS_STACK = 64,
	/* These waits are only counted. */
	CG_LACKS_END = 128,
	CG_SPANS_LOSS = 256,
};

struct cg_span_kind {
	struct cg_span_stack stack, waker_stack;
	const char *waker; /* the name of the thread that was running; nullptr if no wake-up is known */
	enum cg_activity activity;
	uint32_t traits; /* the widths leave no padding, since this is a key */
};

static inline void cg_forget_waker(struct cg_span_kind *kind)
{
	kind->waker = nullptr;
	kind->waker_stack = CG_NO_STACK;
	kind->traits &= ~(uint32_t)(CG_WOKEN_IN_INTERRUPT | CG_WOKEN_IN_SOFT_INTERRUPT);
}

struct cg_span_sum {
	struct cg_span_kind kind;
	struct cg_count count;
	uint32_t off_cpu_context, wall_context; /* in the shard of its stack; the second may be CG_NONE */
	uint32_t scopes; /* that select its thread and its time, whatever their event */
};

struct cg_logged_span {
	uint64_t time, length;
	uint32_t sum;
};

struct cg_spans {
	UT_VECTOR(struct cg_span_sum) sums;
	UT_VECTOR(struct cg_logged_span) log; /* if the profile keeps times */
};

#endif
