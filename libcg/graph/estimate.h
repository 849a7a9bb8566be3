/* Likely stacks for a graph that has only arcs. Each function's samples are shared out among its callers in
 * proportion to their arcs, and so on upwards. Selfs stay exact. */
#ifndef CG_GRAPH_ESTIMATE_H
#define CG_GRAPH_ESTIMATE_H

#include "libcg/query/pass.h"

enum { CG_ESTIMATE_DEPTH = 256 };

/* Hands the stacks to the visitor of PASS, on one thread. Uses its `measure` and `wanted_leaves`. */
void cg_estimate(const struct cg_figures *figures, const struct cg_pass *pass, size_t depth_limit);

#endif
