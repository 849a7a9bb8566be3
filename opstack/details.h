/* A graph's details by their functions, and whom each detail calls. */
#ifndef OPSTACK_DETAILS_H
#define OPSTACK_DETAILS_H

#include "libcg/cg.h"

/* Those of function N are `nodes` from `starts[N]` to before `starts[N + 1]`, heaviest first. */
struct details {
	uint32_t *starts, *nodes;
};

struct details details_by_function(const struct cg_graph *graph);
void details_free(struct details *details);

struct detail_call {
	uint32_t callee; /* a function */
	struct cg_count count[CG_MOST_MEASURES];
};

/* Shares a function's arcs out among its details. A recursion passes through several details in one
 * sample, but counts once. A zeroed one is ready to start. */
struct detail_calls {
	const struct cg_figures *details;
	UT_VECTOR(struct detail_call) left, taken;
	ut_u32s places; /* for each function, in `left` */
};

void detail_calls_start(struct detail_calls *calls, const struct cg_graph *graph, uint32_t function);
/* Sets `taken` to the calls of one of that function's details. */
void detail_calls_take(struct detail_calls *calls, uint32_t detail);
void detail_calls_free(struct detail_calls *calls);

#endif
