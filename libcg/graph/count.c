#include "libcg/graph/count.h"

void cg_counts_cover(struct cg_counts *counts, size_t node_count)
{
	counts->node_count = UT_MAX(counts->node_count, node_count);
	ut_cover(&counts->selfs, node_count * counts->width);
	ut_cover(&counts->totals, node_count * counts->width);
	ut_cover(&counts->is_bound, node_count);
}

void cg_counts_free(struct cg_counts *counts)
{
	free(counts->selfs.at);
	free(counts->totals.at);
	free(counts->of_arcs.at);
	free(counts->is_bound.at);
	ut_map_free(&counts->arcs);
	ut_map_free(&counts->owned);
}

static uint32_t node_of(struct cg_counts *counts, uint32_t number, uint32_t owner)
{
	if (owner == CG_NONE)
		return number;
	uint32_t node = ut_map_id(&counts->owned, {number, owner});
	cg_counts_cover(counts, counts->owned.count);
	return node;
}

static void add_arc(struct cg_counts *counts, struct cg_arc_key key, unsigned measure, struct cg_count count)
{
	size_t first = ut_map_id(&counts->arcs, key) * counts->width;
	ut_cover(&counts->of_arcs, first + counts->width);
	cg_add(&counts->of_arcs.at[first + measure], count);
}

/* `stack` numbers the last stack that was counted, so that recursion counts once. */
struct node_count {
	struct cg_count total;
	uint64_t stack;
};

struct arc_count {
	struct cg_arc_key key;
	struct cg_count count;
	uint64_t stack;
};

/* One thread's. With owners it has numbers of its own for the nodes. */
struct counter {
	UT_VECTOR(struct node_count) nodes;
	UT_VECTOR(struct cg_count) selfs;
	UT_MAP(struct arc_count) arcs;
	cg_owned_nodes owned;
	const uint32_t *outers; /* as in the pass */
	uint64_t stack;
	size_t node_count;
} UT_OWN_CACHE_LINES;

static void number_owned(struct counter *counter, struct cg_visit *visit)
{
	for (size_t i = 0; i < visit->depth; i++)
		ut_map_prefetch(&counter->owned, {visit->nodes[i], visit->owner});
	for (size_t i = 0; i < visit->depth; i++)
		visit->nodes[i] = ut_map_id(&counter->owned, {visit->nodes[i], visit->owner});
	counter->node_count = counter->owned.count;
}

/* A listing shows only the calls that its lines make. The arc into a line is as heavy as the line. */
static inline bool needs_arc(const uint32_t *outers, uint32_t caller, uint32_t callee)
{
	return !outers || (outers[caller] != CG_NONE && outers[callee] == CG_NONE);
}

static void count_stack(void *counters, struct cg_visit *visit)
{
	struct counter *counter = (struct counter *)counters + visit->worker;
	if (visit->owner != CG_NONE)
		number_owned(counter, visit);
	ut_cover(&counter->nodes, counter->node_count);
	ut_cover(&counter->selfs, counter->node_count);
	const uint32_t *nodes = visit->nodes, *outers = counter->outers;
	struct cg_count count = visit->count;
	uint64_t stack = ++counter->stack;
	size_t depth = visit->depth;
	cg_add(&counter->selfs.at[nodes[0]], count);
	for (size_t i = 0; i < depth; i++) {
		struct node_count *node = &counter->nodes.at[nodes[i]];
		if (node->stack != stack)
			cg_add(&node->total, count);
		node->stack = stack;
		if (i && needs_arc(outers, nodes[i], nodes[i - 1]))
			ut_map_prefetch(&counter->arcs, {nodes[i], nodes[i - 1]});
	}
	for (size_t i = 1; i < depth; i++) {
		if (!needs_arc(outers, nodes[i], nodes[i - 1]))
			continue;
		struct arc_count *arc = ut_map_put(&counter->arcs, {nodes[i], nodes[i - 1]});
		if (arc->stack != stack)
			cg_add(&arc->count, count);
		arc->stack = stack;
	}
}

/* Frees the counter too. */
static void add_counter(struct cg_counts *counts, struct counter *counter, unsigned measure)
{
	struct cg_owned_node *owned = counter->owned.at;
	for (uint32_t i = 0; i < counter->nodes.count; i++) {
		size_t node =
			owned ? (owned[i].node = node_of(counts, owned[i].key.number, owned[i].key.owner))
			      : i;
		cg_add(&counts->selfs.at[node * counts->width + measure], counter->selfs.at[i]);
		cg_add(&counts->totals.at[node * counts->width + measure], counter->nodes.at[i].total);
		cg_add(&counts->all[measure], counter->selfs.at[i]);
		if (counter->outers && counter->outers[i] != CG_NONE && counter->nodes.at[i].stack)
			add_arc(counts, (struct cg_arc_key){counter->outers[i], i}, measure,
				counter->nodes.at[i].total);
	}
	free(counter->nodes.at);
	free(counter->selfs.at);
	ut_each (arc, &counter->arcs)
		add_arc(counts,
			owned ? (struct cg_arc_key){owned[arc->key.caller].node, owned[arc->key.callee].node}
			      : arc->key,
			measure, arc->count);
	ut_map_free(&counter->arcs);
	ut_map_free(&counter->owned);
}

void cg_count_stacks(struct cg_counts *counts, struct cg_pass pass)
{
	unsigned jobs = pass.prepared->profile->options.jobs;
	UT_AUTO struct counter *counters = ut_alloc_lines(jobs, sizeof(*counters));
	for (unsigned i = 0; i < jobs; i++)
		counters[i] = (struct counter){.outers = pass.outers, .node_count = counts->node_count};
	pass.visit = count_stack;
	pass.context = counters;
	cg_pass_run(&pass);
	for (unsigned i = 0; i < jobs; i++)
		add_counter(counts, &counters[i], pass.measure);
}

/* LOCATIONS are those of the arc's two frames. */
static void add_stored_arc(struct cg_counts *counts, const struct cg_pass *pass, struct cg_arc_key locations,
			   uint32_t owner, struct cg_count count)
{
	const struct cg_prepared *prepared = pass->prepared;
	const struct cg_location *all = prepared->naming.table.locations.at;
	/* The calls inlined at the callee are counted with its own self or its own arcs. */
	uint32_t callee = locations.callee;
	while (all[callee].key.outer)
		callee = all[callee].key.outer;
	for (uint32_t caller = locations.caller; caller; callee = caller, caller = all[caller].key.outer) {
		uint32_t from = pass->numbers[caller], to = pass->numbers[callee];
		if ((pass->is_filtered && (prepared->marks[caller] || prepared->marks[callee])) ||
		    (from == to && !cg_groupings[prepared->query.group_by].can_recur))
			continue;
		from = node_of(counts, from, owner);
		add_arc(counts, (struct cg_arc_key){from, node_of(counts, to, owner)}, pass->measure, count);
	}
}

void cg_count_stored_arcs(struct cg_counts *counts, const struct cg_pass *pass)
{
	const struct cg_prepared *prepared = pass->prepared;
	const struct cg_measured *measured = &prepared->measuring.measures.at[pass->measure];
	for (size_t number = 0; number < prepared->profile->options.jobs; number++) {
		const struct cg_shard *shard = &prepared->profile->shards[number];
		const uint32_t *locations = prepared->naming.shards.at[number].locations;
		ut_each (arc, &shard->arcs)
			if (cg_measures_arc(measured, number, arc))
				add_stored_arc(counts, pass,
					       (struct cg_arc_key){locations[arc->key.caller],
								   locations[arc->key.callee]},
					       cg_owner_of_bucket(&prepared->owners, number, arc->key.bucket),
					       cg_rescale(measured, &shard->buckets.at[arc->key.bucket],
							  arc->count));
	}
}
