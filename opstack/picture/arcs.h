/* Which arcs a graph draws between its functions. */
#ifndef OPSTACK_PICTURE_ARCS_H
#define OPSTACK_PICTURE_ARCS_H

#include "opstack/picture/routes.h"

struct arc {
	uint64_t rank;
	struct arc_ends ends; /* candidates */
	struct cg_count count[CG_MOST_MEASURES];
	double size;
	bool is_indirect; /* the functions between its ends are left out */
};
typedef UT_VECTOR(struct arc) arc_list;

/* The direct arcs between all candidates. */
arc_list arcs_direct(const struct candidates *candidates);

struct arc_choice {
	const bool *is_kept; /* for each candidate */
	size_t minor_arcs;   /* how many to draw of those that explain little */
};

/* Heaviest first. */
arc_list arcs_choose(const struct candidates *candidates, const arc_list *direct, const struct routes *routes,
		     struct arc_choice choice);

#endif
