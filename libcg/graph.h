/* The call graph: nodes with their selfs and totals, and the arcs between them. Its order and its
 * figures depend only on the samples, not on how they were read. */
#ifndef CG_GRAPH_H
#define CG_GRAPH_H

#include "libcg/pass.h"

struct cg_arc {
	uint32_t caller, callee;
	struct cg_count count[CG_SIDES];
};

struct cg_arc_list {
	const struct cg_arc **at; /* heaviest first; in a comparison, largest change first */
	size_t count;
};

struct cg_node {
	struct cg_identity is;
	struct cg_count self[CG_SIDES], total[CG_SIDES];
	bool is_estimated; /* its total is a bound or an estimate */
	struct cg_arc_list callers, callees;
	uint32_t origin; /* what the graph was built from: a number in the naming's nodes or steps */
};

struct cg_graph {
	const struct cg_naming *naming;
	bool is_comparison;
	UT_VECTOR(struct cg_node) nodes; /* heaviest total first; in a comparison, largest change first */
	UT_VECTOR(struct cg_arc) arcs;	 /* in the order of their callers */
	struct cg_count all[CG_SIDES];
	bool has_stacks[CG_SIDES];	     /* rather than OProfile's arcs */
	struct cg_stacks estimate[CG_SIDES]; /* what was counted, if filters had to guess the stacks */
	uint32_t *node_of_step;
	const struct cg_arc **links;
};

void cg_graph_build(struct cg_graph *graph, const struct cg_naming *naming);
void cg_graph_free(struct cg_graph *graph);

/* A pass, as yet without a visitor, over the stacks that were counted for SIDE. */
struct cg_pass cg_graph_pass(const struct cg_graph *graph, unsigned side);

/* Are the arcs and selfs themselves estimates? */
static inline bool cg_graph_is_estimate(const struct cg_graph *graph)
{
	return graph->estimate[CG_NEW].blocks.count || graph->estimate[CG_BASE].blocks.count;
}

/* The percentage of SIDE that COUNTS[SIDE] is. */
static inline double cg_share(const struct cg_graph *graph, const struct cg_count *counts, unsigned side)
{
	return graph->all[side].weight ? 100.0 * (double)counts[side].weight / (double)graph->all[side].weight
				       : 0;
}

/* How many percentage points a figure has grown since the base. */
static inline double cg_change(const struct cg_graph *graph, const struct cg_count *counts)
{
	return cg_share(graph, counts, CG_NEW) - cg_share(graph, counts, CG_BASE);
}

/* What thresholds test: the share, or in a comparison the larger of the two. */
static inline double cg_size(const struct cg_graph *graph, const struct cg_count *counts)
{
	return UT_MAX(cg_share(graph, counts, CG_NEW), cg_share(graph, counts, CG_BASE));
}

/* A sort key that puts the heaviest, or in a comparison the most changed, first. */
uint64_t cg_rank(const struct cg_graph *graph, const struct cg_count *counts);

/* An arc's counts for showing as shares. In a recursion OProfile counts it more than once a sample,
 * so it is capped by its caller's total. */
void cg_arc_capped(const struct cg_graph *graph, const struct cg_arc *arc, struct cg_count capped[CG_SIDES]);

#endif
