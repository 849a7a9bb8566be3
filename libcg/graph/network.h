/* From counts to nodes and arcs in their order. */
#ifndef CG_GRAPH_NETWORK_H
#define CG_GRAPH_NETWORK_H

#include "libcg/graph/count.h"

struct cg_network {
	struct cg_figures figures;
	struct cg_counts counts; /* to which the figures point */
	uint32_t *numbers;	 /* for each location, as in a pass */
	const struct cg_arc **links;
	struct cg_name *owner_names; /* for each owner */
	uint32_t *roots;	     /* if the query wants them: the node of each owner, and their counts */
	struct cg_count *root_counts;
	struct cg_stacks
		estimates[CG_MOST_MEASURES]; /* what was counted, if filters had to guess the stacks */
};

/* NETWORK is zero but for the figures' `measures`, and what they say of a comparison. */
void cg_network_build(struct cg_network *network, const struct cg_prepared *prepared);
/* It does not free those measures. */
void cg_network_free(struct cg_network *network);

/* Has PASS hand out the nodes of MEASURE. */
void cg_network_aim(const struct cg_network *network, const struct cg_prepared *prepared, unsigned measure,
		    struct cg_pass *pass);
/* Runs PASS, which needs only its visitor and its `wanted_leaves`, for each measure: over the stacks, or if
 * there are none, over estimates of at most this depth. */
void cg_network_visit(const struct cg_network *network, const struct cg_prepared *prepared,
		      struct cg_pass pass, size_t estimate_depth);

#endif
