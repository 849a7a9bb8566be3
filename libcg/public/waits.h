/* Threads' states over time. */
#ifndef CG_PUBLIC_WAITS_H
#define CG_PUBLIC_WAITS_H

#include "libcg/public/figures.h"

/* What a thread is doing. The first three are its states; the others say why it is blocked. */
enum cg_activity : uint32_t {
	CG_RUNNING,
	CG_PREEMPTED,
	CG_BLOCKED,
	CG_STATES,
	CG_ON_LOCK = CG_STATES,
	CG_ON_CONDITION,
	CG_ON_FUTEX, /* a lock or a condition */
	CG_ON_JOIN,
	CG_ON_CHILD,
	CG_ON_SIGNAL,
	CG_ON_SLEEP,
	CG_ON_POLL,
	CG_ON_ACCEPT,
	CG_ON_READ,
	CG_ON_WRITE,
	CG_ON_DISK,
	CG_ON_FAULT,
	CG_SINCE_BEFORE, /* the recording began */
	CG_ACTIVITIES
};

static inline enum cg_activity cg_state_of(enum cg_activity activity)
{
	return UT_MIN(activity, CG_BLOCKED);
}

/* A thread's selected stretches in each state, and their nanoseconds. No filter applies to them. */
struct cg_thread_time {
	struct cg_count in[CG_STATES];
};

/* For each of cg_graph_thread_count(); allocated. nullptr if MEASURE's inputs have no switches. */
struct cg_thread_time *cg_graph_thread_times(const struct cg_graph *graph, unsigned measure);

struct cg_stretch {
	uint64_t time, early, length; /* nanoseconds, as in a visit */
	uint32_t thread;
	enum cg_activity state;
};

/* Visits each of those of the main measure, if the query wants times. */
void cg_visit_stretches(const struct cg_graph *graph, void (*visit)(void *context, struct cg_stretch stretch),
			void *context);

#endif
