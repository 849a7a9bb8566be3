#include "opstack/subgraph.h"

#include "libcg/estimate.h"
#include "libcg/tally.h"
#include "libcg/tree.h"
#include "libutil/sort.h"
#include "opstack/entries.h"

enum {
	DEFAULT_NODES = 80,
	ARC_THRESHOLD_DIVISOR = 5,
	ARCS_A_NODE = 3, /* by default; Graphviz's time grows with the crossings */
};

static void keep(struct subgraph *subgraph, uint32_t node, size_t limit)
{
	if (!subgraph->is_kept[node] && subgraph->node_count < limit) {
		subgraph->is_kept[node] = true;
		subgraph->node_count++;
	}
}

/* The nodes from which a kept one can be reached. */
static bool *find_ancestors(const struct subgraph *subgraph, const struct cg_graph *graph)
{
	bool *is_ancestor = ut_copy(subgraph->is_kept, graph->nodes.count);
	ut_u32s pending = {0};
	for (uint32_t node = 0; node < graph->nodes.count; node++)
		if (is_ancestor[node])
			ut_push(&pending, node);
	while (pending.count) {
		const struct cg_node *node = &graph->nodes.at[pending.at[--pending.count]];
		ut_each (arc, &node->callers) {
			if (!is_ancestor[(*arc)->caller])
				ut_push(&pending, (*arc)->caller);
			is_ancestor[(*arc)->caller] = true;
		}
	}
	free(pending.at);
	return is_ancestor;
}

/* Half of the nodes go to the heaviest selfs, and the rest to the totals that connect them. */
static void choose_nodes(struct subgraph *subgraph, struct report *report, const struct cg_chain *chain)
{
	const struct options *options = report->options;
	size_t limit = options->has_nodes ? (options->nodes ? options->nodes : SIZE_MAX - 1) : DEFAULT_NODES;
	struct entries selfs = entries_choose(report, BY_SELF, 0),
		       totals = entries_choose(report, BY_TOTAL, report->threshold);
	ut_each (entry, &selfs.shown)
		if (report_passes(report, entry->node))
			keep(subgraph, entry->node, (limit + 1) / 2);
	for (size_t i = chain->depth; i--;)
		if (report_passes(report, chain->path[i]))
			keep(subgraph, chain->path[i], limit);
	UT_AUTO bool *is_ancestor = find_ancestors(subgraph, report->graph);
	ut_each (entry, &totals.shown)
		if (is_ancestor[entry->node])
			keep(subgraph, entry->node, limit);
	ut_each (entry, &totals.shown)
		keep(subgraph, entry->node, limit);
	free(selfs.shown.at);
	free(totals.shown.at);
}

struct bridge {
	struct cg_arc_key key;
	struct cg_count count[CG_SIDES];
	uint64_t stack; /* the last one that crossed it */
};

struct bridges {
	UT_MAP(struct bridge) found;
	uint64_t stack;
} UT_OWN_CACHE_LINES;

struct bridge_builder {
	const bool *is_kept;
	unsigned side;
	struct bridges *workers;
};

static void find_bridges(void *context, unsigned worker, uint32_t *nodes, size_t depth, struct cg_count count)
{
	const struct bridge_builder *builder = context;
	struct bridges *bridges = &builder->workers[worker];
	bridges->stack++;
	for (size_t i = 0, last = SIZE_MAX; i < depth; i++) {
		if (!builder->is_kept[nodes[i]])
			continue;
		if (last != SIZE_MAX && last + 1 < i) {
			struct bridge *bridge = ut_map_put(&bridges->found, {nodes[i], nodes[last]});
			if (bridge->stack != bridges->stack)
				cg_add(&bridge->count[builder->side], count);
			bridge->stack = bridges->stack;
		}
		last = i;
	}
}

/* Adds the indirect arcs between kept nodes to TALLY. */
static void tally_bridges(const struct subgraph *subgraph, const struct report *report,
			  struct cg_tally *tally)
{
	unsigned jobs = report->request->jobs;
	UT_AUTO struct bridges *workers = ut_alloc_lines(jobs, sizeof(*workers));
	for (unsigned side = 0; side < report->analysis->profile->side_count; side++) {
		struct cg_pass pass = cg_graph_pass(report->graph, side);
		pass.visit = find_bridges;
		pass.context = &(struct bridge_builder){subgraph->is_kept, side, workers};
		cg_visit_chains(report->graph, &pass, CG_ESTIMATE_DEPTH);
	}
	for (unsigned i = 0; i < jobs; i++) {
		ut_each (bridge, &workers[i].found)
			for (unsigned side = 0; side < CG_SIDES; side++)
				cg_add(&ut_map_put(&tally->arcs, bridge->key)->count[side],
				       bridge->count[side]);
		ut_map_free(&workers[i].found);
	}
}

static void list_arcs(struct subgraph *subgraph, const struct report *report, const struct cg_chain *chain)
{
	const struct cg_graph *graph = report->graph;
	struct cg_tally bridges, on_chain;
	cg_tally_init(&bridges, 0);
	cg_tally_init(&on_chain, 0);
	for (size_t i = 0, last = SIZE_MAX; i < chain->depth; i++) {
		if (!subgraph->is_kept[chain->path[i]])
			continue;
		subgraph->is_on_chain[chain->path[i]] = true;
		if (last != SIZE_MAX)
			ut_map_id(&on_chain.arcs, {chain->path[last], chain->path[i]});
		last = i;
	}
	if (subgraph->node_count < graph->nodes.count)
		tally_bridges(subgraph, report, &bridges);
	ut_each (arc, &graph->arcs) {
		if (!subgraph->is_kept[arc->caller] || !subgraph->is_kept[arc->callee])
			continue;
		ut_push(&subgraph->arcs, {.arc = *arc});
		/* Beside a direct arc, a lighter indirect one is only clutter. */
		struct cg_arc_tally *bridge = ut_map_get(&bridges.arcs, {arc->caller, arc->callee});
		if (bridge && cg_size(graph, bridge->count) <= cg_size(graph, arc->count))
			memset(bridge->count, 0, sizeof(bridge->count));
	}
	ut_each (bridge, &bridges.arcs)
		if (cg_size(graph, bridge->count) > 0 && bridge->key.caller != bridge->key.callee)
			ut_push(&subgraph->arcs, {.arc = {bridge->key.caller,
							  bridge->key.callee,
							  {bridge->count[CG_NEW], bridge->count[CG_BASE]}},
						  .is_indirect = true});
	ut_each (link, &subgraph->arcs) {
		link->is_on_chain = ut_map_get(&on_chain.arcs, {link->arc.caller, link->arc.callee});
		link->rank = (uint64_t)link->arc.caller << 32 | link->arc.callee;
	}
	ut_sort_keyed(&subgraph->arcs);
	ut_each (link, &subgraph->arcs)
		link->rank = ~(uint64_t)(UT_MIN(cg_size(graph, link->arc.count), 1e9) * 1e9);
	ut_sort_keyed(&subgraph->arcs);
	cg_tally_free(&bridges);
	cg_tally_free(&on_chain);
}

/* Each node keeps its heaviest caller, so that none floats free. */
static void prune_arcs(struct subgraph *subgraph, const struct report *report)
{
	const struct cg_graph *graph = report->graph;
	UT_AUTO bool *has_caller = ut_alloc(graph->nodes.count, sizeof(*has_caller));
	size_t kept = 0, room = report->request->threshold < 0
					? UT_MAX(subgraph->node_count, DEFAULT_NODES) * (ARCS_A_NODE - 1)
					: SIZE_MAX;
	ut_each (link, &subgraph->arcs) {
		const struct cg_arc *arc = &link->arc;
		bool is_first_caller = !has_caller[arc->callee] && arc->caller != arc->callee;
		bool is_heavy = cg_size(graph, arc->count) >=
				report->threshold /
					(link->is_indirect && !is_first_caller ? 1 : ARC_THRESHOLD_DIVISOR);
		if (cg_identity_is_unknown(&report_node(report, arc->caller)->is) ||
		    !(link->is_on_chain || (is_heavy && (is_first_caller || room))))
			continue;
		room -= room && !is_first_caller;
		has_caller[arc->callee] |= is_first_caller;
		subgraph->direct_arc_count += !link->is_indirect;
		subgraph->arcs.at[kept++] = *link;
	}
	subgraph->arcs.count = kept;
}

/* The heaviest whole chain, with an allocated path; empty if there is none. */
static struct cg_chain heaviest_chain(const struct cg_graph *graph)
{
	struct cg_tree *tree = cg_tree_create(
		graph, &(struct cg_tree_options){.drops_unknown_roots = true, .needs_callers = true});
	cg_chains heaviest = cg_tree_heaviest(tree, 1, 0);
	struct cg_chain chain = {0};
	if (heaviest.count) {
		chain = heaviest.at[0];
		chain.path = ut_copy(chain.path, chain.depth * sizeof(*chain.path));
	}
	free(heaviest.at);
	cg_tree_destroy(tree);
	return chain;
}

void subgraph_create(struct subgraph *subgraph, struct report *report)
{
	size_t count = report->graph->nodes.count;
	*subgraph = (struct subgraph){.is_kept = ut_alloc(count, sizeof(bool)),
				      .is_on_chain = ut_alloc(count, sizeof(bool))};
	struct cg_chain chain =
		report->graph->is_comparison ? (struct cg_chain){0} : heaviest_chain(report->graph);
	memcpy(subgraph->chain, chain.count, sizeof(subgraph->chain));
	choose_nodes(subgraph, report, &chain);
	list_arcs(subgraph, report, &chain);
	prune_arcs(subgraph, report);
	free((void *)chain.path);
}

void subgraph_free(struct subgraph *subgraph)
{
	free(subgraph->is_kept);
	free(subgraph->is_on_chain);
	free(subgraph->arcs.at);
}
