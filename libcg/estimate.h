/* Likely stacks for a graph that has only arcs. Each function's samples are shared out among its
 * callers in proportion to their arcs, and so on upwards. Selfs stay exact. */
#ifndef CG_ESTIMATE_H
#define CG_ESTIMATE_H

#include "libcg/graph.h"

enum { CG_ESTIMATE_DEPTH = 256 };
#define CG_STAND_IN "[unrecorded caller]"

/* Hands the stacks to the visitor of PASS, on one thread. Uses its `side` and `wanted_leaves`. */
void cg_estimate(const struct cg_graph *graph, const struct cg_pass *pass, size_t depth_limit);

/* Runs PASS, which is from cg_graph_pass(), over the stacks; if there are none, over estimates. */
void cg_visit_chains(const struct cg_graph *graph, const struct cg_pass *pass, size_t estimate_depth);

/* Are the graph's chains estimates? */
bool cg_chains_are_estimates(const struct cg_graph *graph);

/* For each node, the samples that reach it through no arc although it has callers; allocated. Tools
 * that derive totals from arcs need a stand-in caller for those. */
struct cg_count *cg_missing_callers(const struct cg_graph *graph);

#endif
