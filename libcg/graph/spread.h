/* How figures vary between the runs of a comparison. */
#ifndef CG_GRAPH_SPREAD_H
#define CG_GRAPH_SPREAD_H

#include "libcg/graph/network.h"

/* Sets the spreads of the nodes and of the whole, if there are runs. */
void cg_find_spreads(struct cg_network *network, const struct cg_prepared *prepared);

#endif
