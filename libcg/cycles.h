/* Cycles in a graph, and the totals that can be had from arcs alone. */
#ifndef CG_CYCLES_H
#define CG_CYCLES_H

#include "libcg/tally.h"

/* Returns an allocated number below NODE_COUNT for each node, the same for nodes of one cycle. */
uint32_t *cg_find_cycles(size_t node_count, const struct cg_arc_key *arcs, size_t arc_count);

/* A total is self plus the arcs to other nodes; in a cycle that is a bound, capped by the cycle's. */
void cg_totals_from_arcs(struct cg_tally *tally, unsigned side);

#endif
