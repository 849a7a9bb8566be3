/* What makes two sides comparable, what is noise, and how figures rank. */
#ifndef CG_GRAPH_COMPARISON_H
#define CG_GRAPH_COMPARISON_H

#include "libcg/cg.h"

/* It turns a cg_rank() into that of a significant change. */
constexpr uint64_t CG_BEYOND_NOISE = UINT64_MAX >> 1;

/* Sets the measures' factors, once their wholes are counted. */
void cg_weigh_sides(struct cg_figures *figures);

#endif
