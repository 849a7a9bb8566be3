/* Cycles in a graph, and the totals that can be had from arcs alone. */
#ifndef CG_CYCLES_H
#define CG_CYCLES_H

#include "libcg/graph/count.h"

/* A total is self plus the arcs to other nodes; in a cycle that is a bound, capped by the cycle's. */
void cg_totals_from_arcs(struct cg_counts *counts, unsigned measure);

#endif
