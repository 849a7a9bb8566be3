#include "libcg/graph/count.h"

#include "libcg/graph/tallies.h"
#include "libutil/parallel.h"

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

/* One thread's. With owners it has numbers of its own for the nodes. */
struct UT_OWN_CACHE_LINES counter {
	UT_VECTOR(struct cg_tally) nodes;
	UT_VECTOR(struct cg_count) selfs;
	struct cg_arc_tallies arcs;
	cg_owned_nodes owned;
	const uint32_t *outers; /* as in the pass */
	uint64_t stack;
	size_t node_count;
};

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
	size_t depth = visit->depth;
	cg_arc_tallies_reserve(&counter->arcs, depth);
	const uint32_t *nodes = visit->nodes, *outers = counter->outers;
	const struct cg_count count = visit->count;
	const uint64_t stack = ++counter->stack;
	struct cg_arc_tallies arcs = counter->arcs; /* a copy stays in registers */
	struct cg_tally *totals = counter->nodes.at;
	cg_add(&counter->selfs.at[nodes[0]], count);
	cg_tally_once(&totals[nodes[0]], count, stack);
	for (size_t i = 1; i < depth; i++) {
		cg_tally_once(&totals[nodes[i]], count, stack);
		__builtin_prefetch(
			&arcs.at[cg_arc_tally_home(&arcs, cg_arc_tally_key(nodes[i], nodes[i - 1]))]);
	}
	for (size_t i = 1; i < depth; i++)
		if (needs_arc(outers, nodes[i], nodes[i - 1]))
			cg_tally_once(cg_arc_tally(&arcs, cg_arc_tally_key(nodes[i], nodes[i - 1])), count,
				      stack);
	counter->arcs.used = arcs.used;
}

enum { AHEAD = 16 };

/* Moves its arcs to the start of their table, with the numbers that their nodes have in the counts. */
static void close_up_arcs(struct counter *counter)
{
	const struct cg_owned_node *owned = counter->owned.at;
	size_t kept = 0;
	ut_each (arc, &counter->arcs)
		if (arc->key)
			counter->arcs.at[kept++] = *arc;
	counter->arcs.count = kept;
	for (struct cg_arc_tally *arc = counter->arcs.at; owned && arc < counter->arcs.at + kept; arc++)
		arc->key = cg_arc_tally_key(owned[cg_tallied_caller(arc)].node,
					    owned[cg_tallied_callee(arc)].node);
}

static struct cg_arc_key key_of(const struct cg_arc_tally *arc)
{
	return (struct cg_arc_key){cg_tallied_caller(arc), cg_tallied_callee(arc)};
}

/* Frees the counter too. */
static void add_counter(struct cg_counts *counts, struct counter *counter, unsigned measure)
{
	struct cg_owned_node *owned = counter->owned.at;
	ut_map_reserve(&counts->owned, counts->owned.count + counter->owned.count);
	for (uint32_t i = 0; i < counter->nodes.count; i++) {
		if (i + AHEAD < counter->owned.count)
			ut_map_prefetch(&counts->owned, owned[i + AHEAD].key);
		size_t node =
			owned ? (owned[i].node = node_of(counts, owned[i].key.number, owned[i].key.owner))
			      : i;
		cg_add(&counts->selfs.at[node * counts->width + measure], counter->selfs.at[i]);
		cg_add(&counts->totals.at[node * counts->width + measure], counter->nodes.at[i].count);
		cg_add(&counts->all[measure], counter->selfs.at[i]);
		if (counter->outers && counter->outers[i] != CG_NONE && counter->nodes.at[i].count.samples)
			add_arc(counts, (struct cg_arc_key){counter->outers[i], i}, measure,
				counter->nodes.at[i].count);
	}
	free(counter->nodes.at);
	free(counter->selfs.at);
	close_up_arcs(counter);
	ut_map_reserve(&counts->arcs, counts->arcs.count + counter->arcs.count);
	for (size_t i = 0; i < counter->arcs.count; i++) {
		if (i + AHEAD < counter->arcs.count)
			ut_map_prefetch(&counts->arcs, key_of(&counter->arcs.at[i + AHEAD]));
		add_arc(counts, key_of(&counter->arcs.at[i]), measure, counter->arcs.at[i].tally.count);
	}
	free(counter->arcs.at);
	ut_map_free(&counter->owned);
}

struct pairing {
	struct counter *counters;
	size_t distance;
};

static void join_pair(void *context, size_t task, unsigned)
{
	const struct pairing *pairing = context;
	struct counter *counter = pairing->counters + task, *other = counter + pairing->distance;
	ut_cover(&counter->nodes, other->nodes.count);
	ut_cover(&counter->selfs, other->nodes.count);
	for (size_t i = 0; i < other->nodes.count; i++) {
		cg_add(&counter->nodes.at[i].count, other->nodes.at[i].count);
		cg_add(&counter->selfs.at[i], other->selfs.at[i]);
	}
	other->nodes.count = 0;
	cg_arc_tallies_take(&counter->arcs, &other->arcs);
}

/* Adds up counters that number their nodes alike, in rounds of pairs. */
static void join_counters(struct counter *counters, unsigned jobs)
{
	for (unsigned left = jobs; left > 1; left -= left / 2)
		ut_parallel(jobs, left / 2, join_pair, &(struct pairing){counters, left - left / 2});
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
	if (!pass.prepared->owners.ranks)
		join_counters(counters, jobs);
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
