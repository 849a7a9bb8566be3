#include "libcg/graph.h"

#include "libcg/cycles.h"
#include "libcg/estimate.h"
#include "libcg/tally.h"
#include "libutil/sort.h"

uint64_t cg_rank(const struct cg_graph *graph, const struct cg_count *counts)
{
	if (!graph->is_comparison)
		return ~counts[CG_NEW].weight;
	double change = cg_change(graph, counts);
	return ~(uint64_t)(UT_MIN(change < 0 ? -change : change, 1e9) * 1e9 + 0.5);
}

void cg_arc_capped(const struct cg_graph *graph, const struct cg_arc *arc, struct cg_count capped[CG_SIDES])
{
	for (unsigned side = 0; side < CG_SIDES; side++) {
		const struct cg_count *caller = &graph->nodes.at[arc->caller].total[side];
		capped[side] = arc->count[side].weight > caller->weight ? *caller : arc->count[side];
	}
}

struct ranked {
	uint64_t key, position;
};
typedef UT_VECTOR(struct ranked) ranking;

static struct cg_step_key step_of(const struct cg_naming *naming, uint32_t origin, bool by_step)
{
	return by_step ? naming->steps.at[origin].key : (struct cg_step_key){origin, origin, 0};
}

/* Moves the nodes that have samples or arcs into the graph, in its order. Returns their positions. */
static uint32_t *rank_nodes(struct cg_graph *graph, const struct cg_tally *tally, bool by_step)
{
	const struct cg_naming *naming = graph->naming;
	UT_AUTO bool *has_arcs = ut_alloc(tally->node_count, sizeof(*has_arcs));
	ut_each (arc, &tally->arcs)
		has_arcs[arc->key.caller] = has_arcs[arc->key.callee] = true;
	ranking order = {0};
	for (uint32_t i = 0; i < tally->node_count; i++) {
		if (!has_arcs[i] && !tally->nodes[i].total[CG_NEW].samples &&
		    !tally->nodes[i].total[CG_BASE].samples)
			continue;
		ut_push(&order, {naming->nodes.at[step_of(naming, i, by_step).node].part_rank, i});
	}
	ut_sort_keyed(&order);
	ut_each (entry, &order) {
		struct cg_step_key step = step_of(naming, (uint32_t)entry->position, by_step);
		entry->key = (uint64_t)naming->nodes.at[step.function].rank << 32 |
			     (by_step ? naming->nodes.at[step.node].rank : 0);
	}
	ut_sort_keyed(&order);
	/* Of two nodes with one total, the caller has the smaller self. */
	ut_each (entry, &order)
		entry->key = ~cg_rank(graph, tally->nodes[entry->position].self);
	ut_sort_keyed(&order);
	ut_each (entry, &order)
		entry->key = cg_rank(graph, tally->nodes[entry->position].total);
	ut_sort_keyed(&order);

	uint32_t *positions = ut_alloc(tally->node_count, sizeof(*positions));
	ut_reserve(&graph->nodes, order.count);
	ut_prefault(graph->nodes.at, order.count * sizeof(*graph->nodes.at));
	ut_each (entry, &order) {
		const struct cg_node_tally *counts = &tally->nodes[entry->position];
		uint32_t origin = (uint32_t)entry->position;
		struct cg_node node = {.is = naming->nodes.at[step_of(naming, origin, by_step).node].identity,
				       .is_estimated = counts->is_bound || cg_graph_is_estimate(graph),
				       .origin = origin};
		memcpy(node.self, counts->self, sizeof(node.self));
		memcpy(node.total, counts->total, sizeof(node.total));
		positions[origin] = (uint32_t)graph->nodes.count;
		ut_push(&graph->nodes, node);
	}
	free(order.at);
	return positions;
}

static void link_arcs(struct cg_graph *graph, const struct cg_tally *tally, const uint32_t *positions)
{
	ranking order = {0};
	ut_each (arc, &tally->arcs)
		ut_push(&order, {(uint64_t)positions[arc->key.caller] << 32 | positions[arc->key.callee],
				 (uint64_t)(arc - tally->arcs.at)});
	ut_sort_keyed(&order);
	ut_reserve(&graph->arcs, order.count);
	ut_each (entry, &order) {
		const struct cg_count *count = tally->arcs.at[entry->position].count;
		struct cg_arc arc = {
			(uint32_t)(entry->key >> 32), (uint32_t)entry->key, {count[CG_NEW], count[CG_BASE]}};
		graph->nodes.at[arc.caller].callees.count++;
		graph->nodes.at[arc.callee].callers.count++;
		*entry = (struct ranked){cg_rank(graph, count), graph->arcs.count};
		ut_push(&graph->arcs, arc);
	}
	ut_sort_keyed(&order);
	const struct cg_arc **next = graph->links = ut_alloc(2 * order.count, sizeof(const struct cg_arc *));
	ut_each (node, &graph->nodes) {
		node->callers.at = next;
		node->callees.at = next + node->callers.count;
		next = node->callees.at + node->callees.count;
		node->callers.count = node->callees.count = 0;
	}
	ut_each (entry, &order) {
		const struct cg_arc *arc = &graph->arcs.at[entry->position];
		struct cg_arc_list *lists[] = {&graph->nodes.at[arc->caller].callees,
					       &graph->nodes.at[arc->callee].callers};
		lists[0]->at[lists[0]->count++] = lists[1]->at[lists[1]->count++] = arc;
	}
	free(order.at);
}

/* Counts the sides in SIDES, a bit mask. BY_STEP makes a node of each step, and applies no filter. */
static void count(struct cg_graph *graph, unsigned sides, bool by_step)
{
	const struct cg_naming *naming = graph->naming;
	uint32_t *node_of_step = graph->node_of_step = ut_alloc(naming->steps.count, sizeof(uint32_t));
	for (size_t i = 1; i < naming->steps.count; i++)
		node_of_step[i] = by_step ? naming->steps.at[i].alone : naming->steps.at[i].key.node;
	struct cg_tally tally;
	cg_tally_init(&tally, by_step ? naming->steps.count : naming->nodes.count);
	for (unsigned side = 0; side < CG_SIDES; side++) {
		if (!(sides >> side & 1))
			continue;
		struct cg_pass pass = cg_graph_pass(graph, side);
		pass.is_filtered &= !by_step;
		cg_tally_stacks(&tally, pass);
		if (!graph->has_stacks[side] && !pass.estimate) {
			cg_tally_stored_arcs(&tally, &pass);
			cg_totals_from_arcs(&tally, side);
		}
		graph->all[side] = tally.all[side];
	}
	UT_AUTO uint32_t *positions = rank_nodes(graph, &tally, by_step);
	link_arcs(graph, &tally, positions);
	for (size_t i = 1; i < naming->steps.count; i++)
		node_of_step[i] = positions[node_of_step[i]];
	cg_tally_free(&tally);
}

struct cg_pass cg_graph_pass(const struct cg_graph *graph, unsigned side)
{
	return (struct cg_pass){.naming = graph->naming,
				.side = side,
				.estimate =
					graph->estimate[side].blocks.count ? &graph->estimate[side] : NULL,
				.node_of_step = graph->node_of_step,
				.is_filtered = graph->naming->has_filters,
				.joins_repeats = graph->naming->profile->request->group_by > CG_BY_LINE};
}

/* Can the filters be applied to the arcs alone? Only if nothing that they keep calls what they drop. */
static bool filters_are_exact(const struct cg_graph *steps)
{
	const struct cg_naming *naming = steps->naming;
	for (size_t kind = 0; kind < CG_PATTERNS; kind++)
		if (naming->profile->request->patterns[kind].count)
			return false;
	ut_each (arc, &steps->arcs)
		if (!naming->steps.at[steps->nodes.at[arc->caller].origin].marks &&
		    naming->steps.at[steps->nodes.at[arc->callee].origin].marks)
			return false;
	return true;
}

static void keep_estimate(void *context, unsigned worker, uint32_t *nodes, size_t depth,
			  struct cg_count count)
{
	(void)worker;
	struct cg_graph *steps = context;
	for (size_t i = 0; i < depth; i++)
		nodes[i] = steps->nodes.at[nodes[i]].origin;
	cg_stacks_add(&steps->estimate[CG_NEW], 0, nodes, depth, count);
}

/* Filters need stacks, so where there are none, likely ones are made from the unfiltered arcs. */
static struct cg_stacks estimate_stacks(const struct cg_naming *naming, unsigned side)
{
	struct cg_graph steps = {.naming = naming};
	count(&steps, 1U << side, true);
	if (!filters_are_exact(&steps))
		cg_estimate(&steps,
			    &(struct cg_pass){.side = side, .visit = keep_estimate, .context = &steps},
			    CG_ESTIMATE_DEPTH);
	cg_stacks_freeze(&steps.estimate[CG_NEW]);
	struct cg_stacks estimate = steps.estimate[CG_NEW];
	steps.estimate[CG_NEW] = (struct cg_stacks){0};
	cg_graph_free(&steps);
	return estimate;
}

void cg_graph_build(struct cg_graph *graph, const struct cg_naming *naming)
{
	unsigned side_count = naming->profile->side_count;
	*graph = (struct cg_graph){
		.naming = naming, .is_comparison = side_count > 1, .has_stacks = {true, true}};
	ut_each (input, &naming->profile->inputs)
		graph->has_stacks[input->side] &= !input->has_arcs_only;
	for (unsigned side = 0; side < side_count; side++)
		if (!graph->has_stacks[side] && naming->has_filters)
			graph->estimate[side] = estimate_stacks(naming, side);
	count(graph, (1U << side_count) - 1, false);
}

void cg_graph_free(struct cg_graph *graph)
{
	for (unsigned side = 0; side < CG_SIDES; side++)
		cg_stacks_free(&graph->estimate[side]);
	free(graph->nodes.at);
	free(graph->arcs.at);
	free(graph->node_of_step);
	free(graph->links);
}
