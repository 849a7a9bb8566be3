/* Counting selfs, totals and arcs. */
#ifndef CG_GRAPH_COUNT_H
#define CG_GRAPH_COUNT_H

#include "libcg/query/pass.h"

struct cg_arc_key {
	uint32_t caller, callee;
};

struct cg_counted_arc {
	struct cg_arc_key key;
};

typedef UT_VECTOR(struct cg_count) cg_count_list;

/* Each node and each arc has `width` counts, one for each measure. A node is a number that a pass hands
 * out; or if there are owners, a position in `owned`. Once a network is built, `selfs` and `totals` are in
 * its order. */
struct cg_counts {
	size_t width, node_count;
	cg_count_list selfs, totals, of_arcs;
	ut_bytes is_bound; /* for each node */
	UT_MAP(struct cg_counted_arc) arcs;
	cg_owned_nodes owned;
	struct cg_count all[CG_MOST_MEASURES];
};

/* Makes room for this many nodes. */
void cg_counts_cover(struct cg_counts *counts, size_t node_count);
void cg_counts_free(struct cg_counts *counts);

/* Adds the stacks of PASS, counting each node and arc once a sample. */
void cg_count_stacks(struct cg_counts *counts, struct cg_pass pass);
/* Adds the arcs that inputs without stacks have stored. */
void cg_count_stored_arcs(struct cg_counts *counts, const struct cg_pass *pass);

#endif
