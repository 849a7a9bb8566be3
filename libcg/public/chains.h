/* A graph's call chains: one by one, and as a tree. */
#ifndef CG_PUBLIC_CHAINS_H
#define CG_PUBLIC_CHAINS_H

#include "libcg/public/waits.h"

struct cg_tree;

/* The time of the part of `wall` that a thread ran between its samples. A query that needs times lacks it. */
constexpr uint64_t CG_UNTIMED = UINT64_MAX;

/* A stack as nodes. Where there are no stacks, chains are estimates. */
struct cg_visit {
	unsigned worker; /* below cg_graph_jobs(); no two calls at one time have the same */
	unsigned measure;
	uint32_t *nodes; /* leaf first, and the visitor's to change */
	size_t depth;
	struct cg_count count;
	uint32_t owner;
	uint64_t time;	 /* of a sample: nanoseconds since the first of its input */
	uint64_t early;	 /* of a wait at time 0: how long before that it began */
	uint32_t thread; /* of a sample, or of a measure with waits: below cg_graph_thread_count() */
	enum cg_activity activity;
	uint32_t token; /* see cg_visit_chains_then_samples() */
};
typedef void cg_visitor(void *context, struct cg_visit *visit);

unsigned cg_graph_jobs(const struct cg_graph *graph);

/* Visits the chains of each measure in no set order, on several threads. One may come several times. */
void cg_visit_chains(const struct cg_graph *graph, cg_visitor *visitor, void *context);

/* Visits each sample likewise, if the query wants times and all its inputs have them. With a THINNING above
 * 1, only one in so many comes, and weighs for the others. */
void cg_visit_samples(const struct cg_graph *graph, unsigned thinning, cg_visitor *visitor, void *context);
/* Much faster, where a chain need not be looked at for each sample. OF_CHAIN gives each chain a `token` other
 * than 0; OF_SAMPLE then gets that in place of the nodes and the activity. */
void cg_visit_chains_then_samples(const struct cg_graph *graph, cg_visitor *of_chain, cg_visitor *of_sample,
				  void *context);
/* The numbers of threads depend on how the profile was read. */
size_t cg_graph_thread_count(const struct cg_graph *graph);
const struct cg_owner *cg_graph_thread(const struct cg_graph *graph, uint32_t thread);
/* An order that does not. */
int cg_compare_owners(const struct cg_owner *a, const struct cg_owner *b);

struct cg_tree_options {
	bool is_inverted;	  /* chains begin at the leaf */
	bool drops_unknown_roots; /* the junk in which broken stacks end */
	bool folds_recursion;	  /* a node that is already in a chain takes it back to that place */
	bool goes_by_change;	  /* in a comparison, the heaviest are those that changed most */
	bool needs_callers;	  /* leave out the chains of one node */
	const uint32_t *renamed;  /* a number to use in place of each node's; or nullptr */
	const bool *wanted_leaves;
	size_t nearest; /* if not 0: keep this many nodes from the leaf, without recursion or [unknown] */
};

/* The tree that the chains form. It is never built: a walk sorts the chains level by level, so what it
 * skips costs nothing. */
struct cg_tree *cg_tree_create(const struct cg_graph *graph, const struct cg_tree_options *options);
void cg_tree_destroy(struct cg_tree *tree);

struct cg_branch {
	const uint32_t *path;	      /* lives as long as the tree */
	size_t depth;		      /* from 1 */
	const struct cg_count *total; /* these two live only during the visit */
	const struct cg_count *own;   /* of the chains that end here */
	size_t only_depth;	      /* if just one chain runs through here, its length; else 0 */
};

/* Visits parents before children, and the heaviest first. VISIT says whether to go into the branch. */
void cg_tree_walk(struct cg_tree *tree, bool (*visit)(void *context, const struct cg_branch *branch),
		  void *context);

/* Visits each distinct chain of at least THRESHOLD percent, in order of the numbers, for as long as VISIT
 * returns true. */
void cg_tree_each_chain(struct cg_tree *tree, double threshold,
			bool (*visit)(void *context, const uint32_t *path, size_t depth,
				      const struct cg_count *counts),
			void *context);

struct cg_chain {
	uint64_t rank;
	const uint32_t *path;
	size_t depth;
	struct cg_count count[CG_COMPARED];
};
typedef UT_VECTOR(struct cg_chain) cg_chains;

/* The heaviest whole chains, heaviest first: at most LIMIT, and none below THRESHOLD percent. */
cg_chains cg_tree_heaviest(struct cg_tree *tree, size_t limit, double threshold);

#endif
