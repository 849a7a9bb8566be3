/* A graph's details by their functions, and whom each detail calls. */
#ifndef OPSTACK_DETAILS_H
#define OPSTACK_DETAILS_H

#include "opstack/report.h"

/* Those of function N are `nodes` from `starts[N]` to before `starts[N + 1]`, heaviest first. */
struct details {
	struct cg_graph *graph;
	const struct cg_figures *figures;
	uint32_t *starts, *nodes;
};

struct details details_create(const struct cg_graph *graph, const struct cg_detail_options *options);
/* With -g, those that an export needs to put samples on their own lines; otherwise all is zero. */
struct details details_for_export(const struct report *report);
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

void detail_calls_start(struct detail_calls *calls, const struct cg_figures *figures,
			const struct details *details, uint32_t function);
/* Sets `taken` to the calls of one of that function's details. */
void detail_calls_take(struct detail_calls *calls, uint32_t detail);
void detail_calls_free(struct detail_calls *calls);

#endif
