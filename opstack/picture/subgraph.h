/* The part of the graph that a picture shows. */
#ifndef OPSTACK_PICTURE_SUBGRAPH_H
#define OPSTACK_PICTURE_SUBGRAPH_H

#include "opstack/report.h"

struct arc_ends {
	uint32_t caller, callee;
};

struct subgraph_arc {
	uint64_t rank;
	struct arc_ends ends;
	struct cg_count count[CG_COMPARED];
	bool is_indirect; /* the functions between its ends are left out */
	bool is_on_chain;
};

struct subgraph {
	bool *is_kept, *is_on_chain; /* for each node */
	size_t node_count;
	UT_VECTOR(struct subgraph_arc) arcs; /* heaviest first */
	size_t direct_arc_count;
	struct cg_count chain[CG_COMPARED]; /* the count of the heaviest whole chain */
};

void subgraph_create(struct subgraph *subgraph, struct report *report);
void subgraph_free(struct subgraph *subgraph);

#endif
