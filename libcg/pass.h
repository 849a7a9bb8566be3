/* A pass over all stacks of one side, as lists of nodes, on several threads. */
#ifndef CG_PASS_H
#define CG_PASS_H

#include "libcg/resolve.h"

struct cg_pass {
	const struct cg_naming *naming;
	unsigned side;
	const struct cg_stacks *estimate; /* stacks of steps, to use in place of the profile's; or NULL */
	const uint32_t *node_of_step;	  /* the numbers to hand out */
	const bool *wanted_leaves;	  /* by those numbers; NULL for all */
	bool is_filtered;
	bool joins_repeats; /* a group that follows itself is no recursion */
	/* NODES are leaf first, and the visitor's to change. */
	void (*visit)(void *context, unsigned worker, uint32_t *nodes, size_t depth, struct cg_count count);
	void *context;
};

void cg_pass_run(const struct cg_pass *pass);

#endif
