/* The part of the graph that a picture shows. */
#ifndef OPSTACK_SKETCH_H
#define OPSTACK_SKETCH_H

#include "opstack/report.h"

struct sketch_arc {
	uint64_t rank;
	struct cg_arc arc;
	bool is_indirect; /* the functions between its ends are left out */
	bool is_on_chain;
};

struct sketch {
	bool *is_kept, *is_on_chain; /* for each node */
	size_t node_count;
	UT_VECTOR(struct sketch_arc) arcs; /* heaviest first */
	size_t direct_arc_count;
	struct cg_count chain[CG_SIDES]; /* the count of the heaviest whole chain */
};

void sketch_create(struct sketch *sketch, struct report *report);
void sketch_free(struct sketch *sketch);

#endif
