/* Whole call chains, and the tree that they form. The tree is never built: a walk sorts the chains
 * level by level, so what it skips costs nothing. Where there are no stacks, chains are estimates. */
#ifndef CG_TREE_H
#define CG_TREE_H

#include "libcg/graph.h"

struct cg_tree_options {
	bool is_inverted;	  /* chains begin at the leaf */
	bool drops_unknown_roots; /* the junk in which broken stacks end */
	bool needs_callers;	  /* leave out the chains of one node */
	const uint32_t *renamed;  /* a number to use in place of each node's; or NULL */
	const bool *wanted_leaves;
	size_t nearest; /* if not 0: keep this many nodes from the leaf, without recursion or [unknown] */
};

struct cg_tree;

struct cg_tree *cg_tree_create(const struct cg_graph *graph, const struct cg_tree_options *options);
void cg_tree_destroy(struct cg_tree *tree);

struct cg_branch {
	const uint32_t *path; /* lives as long as the tree */
	size_t depth;	      /* from 1 */
	struct cg_count total[CG_SIDES];
	struct cg_count own[CG_SIDES]; /* of the chains that end here */
	size_t only_depth;	       /* if just one chain runs through here, its length; else 0 */
};

enum cg_branch_order { CG_BY_NUMBER, CG_BY_WEIGHT };

/* Visits parents before children. VISIT says whether to go into the branch. */
void cg_tree_walk(struct cg_tree *tree, enum cg_branch_order order,
		  bool (*visit)(void *context, const struct cg_branch *branch), void *context);

/* Visits each distinct chain of at least THRESHOLD percent, in order of the numbers, for as long as
 * VISIT returns true. */
void cg_tree_each_chain(struct cg_tree *tree, double threshold,
			bool (*visit)(void *context, const uint32_t *path, size_t depth,
				      struct cg_count count),
			void *context);

struct cg_chain {
	uint64_t rank;
	const uint32_t *path;
	size_t depth;
	struct cg_count count[CG_SIDES];
};
typedef UT_VECTOR(struct cg_chain) cg_chains;

/* The heaviest whole chains, heaviest first: at most LIMIT, and none below THRESHOLD percent. */
cg_chains cg_tree_heaviest(struct cg_tree *tree, size_t limit, double threshold);

#endif
