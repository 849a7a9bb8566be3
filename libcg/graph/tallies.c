#include "libcg/graph/tallies.h"

enum { LEAST_PLACES = 256 };

static void add_all(struct cg_arc_tallies *arcs, const struct cg_arc_tallies *other)
{
	ut_each (arc, other)
		if (arc->key)
			cg_add(&cg_arc_tally(arcs, arc->key)->count, arc->tally.count);
	free(other->at);
}

void cg_arc_tallies_grow(struct cg_arc_tallies *arcs, size_t added)
{
	const struct cg_arc_tallies old = *arcs;
	*arcs = (struct cg_arc_tallies){.count = UT_MAX(old.count, LEAST_PLACES)};
	while (arcs->count / 2 < old.used + added)
		arcs->count *= 2;
	arcs->at = ut_alloc_lines(arcs->count, sizeof(*arcs->at));
	add_all(arcs, &old);
}

void cg_arc_tallies_take(struct cg_arc_tallies *arcs, struct cg_arc_tallies *other)
{
	/* Most arcs are in both, so this may fill more than half. */
	if (arcs->used + other->used >= arcs->count - arcs->count / 8)
		cg_arc_tallies_grow(arcs, other->used);
	add_all(arcs, other);
	*other = (struct cg_arc_tallies){};
}
