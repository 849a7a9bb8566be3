/* The answer to a query: measure, name, filter, count. */
#ifndef CG_GRAPH_GRAPH_H
#define CG_GRAPH_GRAPH_H

#include "libcg/graph/network.h"

struct cg_graph {
	struct cg_prepared prepared;
	struct cg_network network;
	struct cg_summary summary;
	bool is_of_details; /* so its measures and its owners are those of another graph */
};

#endif
