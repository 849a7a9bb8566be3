#include "opstack/picture/subgraph.h"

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
static bool *find_ancestors(const struct subgraph *subgraph, const struct cg_figures *figures)
{
	bool *is_ancestor = ut_copy(subgraph->is_kept, figures->nodes.count);
	ut_u32s pending = {0};
	for (uint32_t node = 0; node < figures->nodes.count; node++)
		if (is_ancestor[node])
			ut_push(&pending, node);
	while (pending.count) {
		const struct cg_node *node = &figures->nodes.at[pending.at[--pending.count]];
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
	UT_AUTO bool *is_ancestor = find_ancestors(subgraph, report->figures);
	ut_each (entry, &totals.shown)
		if (is_ancestor[entry->node])
			keep(subgraph, entry->node, limit);
	ut_each (entry, &totals.shown)
		keep(subgraph, entry->node, limit);
	free(selfs.shown.at);
	free(totals.shown.at);
}

/* An indirect arc between two kept nodes. */
struct bridge {
	struct arc_ends key;
	struct cg_count count[CG_COMPARED];
	uint64_t stack; /* the last one that crossed it */
};
typedef UT_MAP(struct bridge) bridge_map;

struct bridges {
	bridge_map found;
	const bool *is_kept;
	uint64_t stack;
} UT_OWN_CACHE_LINES;

static void cross_bridges(void *workers, struct cg_visit *visit)
{
	struct bridges *bridges = (struct bridges *)workers + visit->worker;
	bridges->stack++;
	for (size_t i = 0, last = SIZE_MAX; i < visit->depth; i++) {
		if (!bridges->is_kept[visit->nodes[i]])
			continue;
		if (last != SIZE_MAX && last + 1 < i) {
			struct bridge *bridge =
				ut_map_put(&bridges->found, {visit->nodes[i], visit->nodes[last]});
			if (bridge->stack != bridges->stack)
				cg_add(&bridge->count[visit->measure], visit->count);
			bridge->stack = bridges->stack;
		}
		last = i;
	}
}

static bridge_map find_bridges(const struct subgraph *subgraph, const struct report *report)
{
	unsigned jobs = cg_graph_jobs(report->graph);
	UT_AUTO struct bridges *workers = ut_alloc_lines(jobs, sizeof(*workers));
	for (unsigned i = 0; i < jobs; i++)
		workers[i].is_kept = subgraph->is_kept;
	if (subgraph->node_count < report->figures->nodes.count)
		cg_visit_chains(report->graph, cross_bridges, workers);
	for (unsigned i = 1; i < jobs; i++) {
		ut_each (bridge, &workers[i].found)
			cg_add_all(report->figures, ut_map_put(&workers->found, bridge->key)->count,
				   bridge->count);
		ut_map_free(&workers[i].found);
	}
	return workers->found;
}

static void list_arcs(struct subgraph *subgraph, const struct report *report, const struct cg_chain *chain)
{
	const struct cg_figures *figures = report->figures;
	bridge_map bridges = find_bridges(subgraph, report), on_chain = {0};
	for (size_t i = 0, last = SIZE_MAX; i < chain->depth; i++) {
		if (!subgraph->is_kept[chain->path[i]])
			continue;
		subgraph->is_on_chain[chain->path[i]] = true;
		if (last != SIZE_MAX)
			ut_map_id(&on_chain, {chain->path[last], chain->path[i]});
		last = i;
	}
	ut_each (arc, &figures->arcs) {
		if (!subgraph->is_kept[arc->caller] || !subgraph->is_kept[arc->callee])
			continue;
		ut_push(&subgraph->arcs, {.ends = {arc->caller, arc->callee}});
		cg_add_all(figures, ut_last(&subgraph->arcs).count, arc->count);
		/* Beside a direct arc, a lighter indirect one is only clutter. */
		struct bridge *bridge = bridges.at ? ut_map_get(&bridges, {arc->caller, arc->callee}) : NULL;
		if (bridge && cg_size(figures, bridge->count) <= cg_size(figures, arc->count))
			*bridge = (struct bridge){bridge->key};
	}
	ut_each (bridge, &bridges)
		if (cg_size(figures, bridge->count) > 0 && bridge->key.caller != bridge->key.callee)
			ut_push(&subgraph->arcs, {0,
						  bridge->key,
						  {bridge->count[CG_MAIN], bridge->count[CG_BASE]},
						  .is_indirect = true});
	ut_each (link, &subgraph->arcs) {
		link->is_on_chain = ut_map_get(&on_chain, link->ends);
		link->rank = (uint64_t)link->ends.caller << 32 | link->ends.callee;
	}
	ut_sort_keyed(&subgraph->arcs);
	ut_each (link, &subgraph->arcs)
		link->rank = ~(uint64_t)(UT_MIN(cg_size(figures, link->count), 1e9) * 1e9);
	ut_sort_keyed(&subgraph->arcs);
	ut_map_free(&bridges);
	ut_map_free(&on_chain);
}

/* Each node keeps its heaviest caller, so that none floats free. */
static void prune_arcs(struct subgraph *subgraph, const struct report *report)
{
	const struct cg_figures *figures = report->figures;
	UT_AUTO bool *has_caller = ut_alloc(figures->nodes.count, sizeof(*has_caller));
	size_t kept = 0, room = report->request->threshold < 0
					? UT_MAX(subgraph->node_count, DEFAULT_NODES) * (ARCS_A_NODE - 1)
					: SIZE_MAX;
	ut_each (link, &subgraph->arcs) {
		const struct arc_ends *arc = &link->ends;
		bool is_first_caller = !has_caller[arc->callee] && arc->caller != arc->callee;
		bool is_heavy = cg_size(figures, link->count) >=
				report->threshold /
					(link->is_indirect && !is_first_caller ? 1 : ARC_THRESHOLD_DIVISOR);
		if (cg_name_is_unknown(report_node(report, arc->caller)->name) ||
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
	size_t count = report->figures->nodes.count;
	*subgraph = (struct subgraph){.is_kept = ut_alloc(count, sizeof(bool)),
				      .is_on_chain = ut_alloc(count, sizeof(bool))};
	struct cg_chain chain =
		report->figures->is_comparison ? (struct cg_chain){0} : heaviest_chain(report->graph);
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
