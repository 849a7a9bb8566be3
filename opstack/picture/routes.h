/* The stacks, reduced to the candidates that they pass. One pass over a profile then serves any choice among
 * those. Functions here are numbers of candidates. */
#ifndef OPSTACK_PICTURE_ROUTES_H
#define OPSTACK_PICTURE_ROUTES_H

#include "opstack/picture/candidates.h"

struct route {
	size_t first, length; /* among the steps */
	uint32_t measure, hash;
	struct cg_count count;
};

struct UT_OWN_CACHE_LINES routes {
	UT_VECTOR(struct route) list; /* in no set order */
	ut_u32s steps;
	struct ut_index index;
};

/* With a THINNING above 1 they are estimates; see cg_visit_samples(). */
struct routes routes_create(const struct candidates *candidates, unsigned thinning);
/* Routes of about STEPS steps in all that stand for the rest, for estimates. */
struct routes routes_sample(const struct routes *routes, const struct cg_figures *figures, size_t steps);
void routes_free(struct routes *routes);

struct arc_ends {
	uint32_t caller, callee;
};

/* The calls between two kept functions that lead through others, none of which is kept. */
struct bridge {
	struct arc_ends key;
	const struct route *last; /* that crossed it */
	struct cg_count count[CG_MOST_MEASURES];
};
typedef UT_MAP(struct bridge) bridge_map;

bridge_map routes_find_bridges(const struct routes *routes, const bool *is_kept);

struct route_call {
	struct arc_ends ends;
	bool is_indirect;
};
typedef UT_VECTOR(struct route_call) route_path;

/* Allocated: for each call of PATH, the main measure's samples that make it after all those before it. */
struct cg_count *routes_follow(const struct routes *routes, const bool *is_kept, const route_path *path);

#endif
