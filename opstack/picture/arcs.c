#include "opstack/picture/arcs.h"

#include "libutil/sort.h"

enum {
	THRESHOLD_DIVISOR = 5,
	MAJOR_DIVISOR = 6, /* of a function's total: an arc that carries less does not explain it */
	MAJOR_LOOP_PERCENT = 5,
	FUNCTIONS_A_CROSS_ARC = 3,
	LEAST_CROSS_ARCS = 6,
};

static void add_arc(arc_list *arcs, const struct cg_figures *figures, struct arc arc,
		    const struct cg_count *count)
{
	cg_add_all(figures, arc.count, count);
	arc.size = cg_size(figures, count);
	ut_push(arcs, arc);
}

arc_list arcs_direct(const struct candidates *candidates)
{
	arc_list arcs = {};
	for (uint32_t caller = 0; caller < candidates->list.count; caller++)
		ut_each (arc, &candidate_node(candidates, caller)->callees)
			if (candidates->numbers[(*arc)->callee] != CG_NONE)
				add_arc(&arcs, candidates->report->figures,
					(struct arc){.ends = {caller, candidates->numbers[(*arc)->callee]}},
					(*arc)->count);
	return arcs;
}

static void sort_by_size(arc_list *arcs)
{
	ut_each (arc, arcs)
		arc->rank = (uint64_t)arc->ends.caller << 32 | arc->ends.callee;
	ut_sort_keyed(arcs);
	ut_each (arc, arcs)
		arc->rank = ~(uint64_t)(UT_MIN(arc->size, 1e9) * 1e9);
	ut_sort_keyed(arcs);
}

static arc_list list_arcs(const struct cg_figures *figures, const arc_list *direct,
			  const struct routes *routes, const bool *is_kept)
{
	arc_list arcs = {};
	bridge_map bridges = routes_find_bridges(routes, is_kept);
	ut_each (arc, direct) {
		if (!is_kept[arc->ends.caller] || !is_kept[arc->ends.callee])
			continue;
		ut_push(&arcs, *arc);
		/* Beside a direct arc, a lighter indirect one is only clutter. */
		struct bridge *bridge = bridges.at ? ut_map_get(&bridges, arc->ends) : nullptr;
		if (bridge && cg_size(figures, bridge->count) <= arc->size)
			*bridge = (struct bridge){bridge->key};
	}
	ut_each (bridge, &bridges)
		if (cg_size(figures, bridge->count) > 0)
			add_arc(&arcs, figures, (struct arc){.ends = bridge->key, .is_indirect = true},
				bridge->count);
	ut_map_free(&bridges);
	sort_by_size(&arcs);
	return arcs;
}

struct function {
	double total, called; /* the latter through any listed arc */
	bool has_caller, has_callee;
};

struct pruning {
	const struct candidates *candidates;
	struct function *functions;
	size_t cross_arcs, minor_arcs; /* that there is still room for */
};

/* Those that keep a function from floating free, unless that is what it mostly does. */
static bool is_anchor(const struct pruning *pruning, const struct arc *arc)
{
	const struct function *caller = &pruning->functions[arc->ends.caller],
			      *callee = &pruning->functions[arc->ends.callee];
	return arc->ends.caller != arc->ends.callee &&
	       ((!callee->has_caller && callee->called * MAJOR_DIVISOR >= callee->total) ||
		(!caller->has_callee && arc->size * MAJOR_DIVISOR >= caller->total));
}

static bool take(size_t *room)
{
	return *room && (*room)--;
}

static bool is_drawn(struct pruning *pruning, const struct arc *arc)
{
	double threshold = pruning->candidates->report->threshold;
	if (cg_name_is_unknown(candidate_node(pruning->candidates, arc->ends.caller)->name))
		return false;
	if (is_anchor(pruning, arc))
		return true;
	if (arc->size < threshold / (arc->is_indirect ? 1 : THRESHOLD_DIVISOR))
		return false;
	bool is_major =
		arc->size >= (arc->ends.caller == arc->ends.callee ? MAJOR_LOOP_PERCENT : threshold) &&
		arc->size * MAJOR_DIVISOR >= pruning->functions[arc->ends.callee].total;
	return (is_major && take(&pruning->cross_arcs)) || take(&pruning->minor_arcs);
}

arc_list arcs_choose(const struct candidates *candidates, const arc_list *direct, const struct routes *routes,
		     struct arc_choice choice)
{
	const struct cg_figures *figures = candidates->report->figures;
	arc_list arcs = list_arcs(figures, direct, routes, choice.is_kept);
	UT_AUTO struct function *functions = ut_alloc(candidates->list.count, sizeof(*functions));
	size_t function_count = 0, drawn = 0;
	for (uint32_t i = 0; i < candidates->list.count; i++) {
		functions[i].total = cg_size(figures, candidate_node(candidates, i)->total);
		function_count += choice.is_kept[i];
	}
	ut_each (arc, &arcs)
		functions[arc->ends.callee].called += arc->ends.caller != arc->ends.callee ? arc->size : 0;
	struct pruning pruning = {candidates, functions,
				  UT_MAX(function_count / FUNCTIONS_A_CROSS_ARC, LEAST_CROSS_ARCS),
				  choice.minor_arcs};
	ut_each (arc, &arcs) {
		if (!is_drawn(&pruning, arc))
			continue;
		bool is_call = arc->ends.caller != arc->ends.callee;
		functions[arc->ends.caller].has_callee |= is_call;
		functions[arc->ends.callee].has_caller |= is_call;
		arcs.at[drawn++] = *arc;
	}
	arcs.count = drawn;
	return arcs;
}
