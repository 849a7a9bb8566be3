/* Counting selfs, totals and arcs. */
#ifndef CG_TALLY_H
#define CG_TALLY_H

#include "libcg/pass.h"

struct cg_node_tally {
	struct cg_count self[CG_SIDES], total[CG_SIDES];
	bool is_bound;
};

struct cg_arc_key {
	uint32_t caller, callee;
};

struct cg_arc_tally {
	struct cg_arc_key key;
	struct cg_count count[CG_SIDES];
};

struct cg_tally {
	struct cg_node_tally *nodes;
	size_t node_count;
	UT_MAP(struct cg_arc_tally) arcs;
	struct cg_count all[CG_SIDES];
};

void cg_tally_init(struct cg_tally *tally, size_t node_count);
void cg_tally_free(struct cg_tally *tally);

/* Adds the stacks of PASS, counting each node and arc once a sample. */
void cg_tally_stacks(struct cg_tally *tally, struct cg_pass pass);
/* Adds the arcs that OProfile stored. */
void cg_tally_stored_arcs(struct cg_tally *tally, const struct cg_pass *pass);

#endif
