#include "libcg/graph/cycles.h"

/* Tarjan's algorithm, with a stack of its own: a cycle may have 100,000 functions. */
struct visit {
	uint32_t first_arc; /* + 1, of those not yet followed */
	uint32_t number, lowest;
	bool is_open;
};

struct search {
	struct visit *nodes;
	ut_u32s path, open;
	uint32_t visited;
};

static void enter(struct search *search, uint32_t node)
{
	struct visit *visit = &search->nodes[node];
	visit->number = visit->lowest = ++search->visited;
	visit->is_open = true;
	ut_push(&search->path, node);
	ut_push(&search->open, node);
}

static void leave(struct search *search, uint32_t *cycles)
{
	uint32_t node = search->path.at[--search->path.count];
	struct visit *visit = &search->nodes[node];
	if (search->path.count) {
		struct visit *parent = &search->nodes[ut_last(&search->path)];
		parent->lowest = UT_MIN(parent->lowest, visit->lowest);
	}
	while (visit->lowest == visit->number && visit->is_open) {
		uint32_t member = search->open.at[--search->open.count];
		search->nodes[member].is_open = false;
		cycles[member] = node;
	}
}

/* Returns an allocated number below NODE_COUNT for each node, the same for nodes of one cycle. */
static uint32_t *find_cycles(size_t node_count, const struct cg_arc_key *arcs, size_t arc_count)
{
	uint32_t *cycles = ut_alloc(node_count, sizeof(*cycles));
	UT_AUTO uint32_t *next_arc = ut_alloc(arc_count, sizeof(*next_arc));
	struct search search = {.nodes = ut_alloc(node_count, sizeof(*search.nodes))};
	for (uint32_t i = 0; i < arc_count; i++) {
		next_arc[i] = search.nodes[arcs[i].caller].first_arc;
		search.nodes[arcs[i].caller].first_arc = i + 1;
	}
	for (uint32_t root = 0; root < node_count; root++) {
		if (!search.nodes[root].number)
			enter(&search, root);
		while (search.path.count) {
			struct visit *visit = &search.nodes[ut_last(&search.path)];
			if (!visit->first_arc) {
				leave(&search, cycles);
				continue;
			}
			uint32_t callee = arcs[visit->first_arc - 1].callee;
			visit->first_arc = next_arc[visit->first_arc - 1];
			if (!search.nodes[callee].number)
				enter(&search, callee);
			else if (search.nodes[callee].is_open)
				visit->lowest = UT_MIN(visit->lowest, search.nodes[callee].number);
		}
	}
	free(search.nodes);
	free(search.path.at);
	free(search.open.at);
	return cycles;
}

static bool cap(struct cg_count *count, struct cg_count limit)
{
	bool is_over = count->samples > limit.samples || count->weight > limit.weight;
	*count =
		(struct cg_count){UT_MIN(count->samples, limit.samples), UT_MIN(count->weight, limit.weight)};
	return is_over;
}

void cg_totals_from_arcs(struct cg_counts *counts, unsigned measure)
{
	size_t width = counts->width;
	UT_VECTOR(struct cg_arc_key) keys = {};
	for (size_t i = 0; i < counts->arcs.count; i++)
		if (counts->of_arcs.at[i * width + measure].samples)
			ut_push(&keys, counts->arcs.at[i].key);
	UT_AUTO uint32_t *cycles = find_cycles(counts->node_count, keys.at, keys.count);
	free(keys.at);

	UT_AUTO struct cg_count *of_cycle = ut_alloc(counts->node_count, sizeof(*of_cycle));
	for (size_t i = 0; i < counts->node_count; i++) {
		counts->totals.at[i * width + measure] = counts->selfs.at[i * width + measure];
		cg_add(&of_cycle[cycles[i]], counts->selfs.at[i * width + measure]);
	}
	for (size_t i = 0; i < counts->arcs.count; i++) {
		struct cg_arc_key arc = counts->arcs.at[i].key;
		struct cg_count count = counts->of_arcs.at[i * width + measure];
		if (arc.caller == arc.callee || !count.samples)
			continue;
		cg_add(&counts->totals.at[arc.caller * width + measure], count);
		if (cycles[arc.caller] == cycles[arc.callee])
			counts->is_bound.at[arc.caller] = true;
		else
			cg_add(&of_cycle[cycles[arc.caller]], count);
	}
	for (size_t i = 0; i < counts->node_count; i++) {
		cap(&counts->totals.at[i * width + measure], of_cycle[cycles[i]]);
		counts->is_bound.at[i] |= cap(&counts->totals.at[i * width + measure], counts->all[measure]);
	}
}

struct cg_count *cg_missing_callers(const struct cg_figures *figures, unsigned measure)
{
	struct flow {
		struct cg_count leaving, entering;
		bool is_taken;
	};
	size_t count = figures->nodes.count;
	UT_AUTO struct cg_arc_key *keys = ut_alloc(figures->arcs.count, sizeof(*keys));
	for (size_t i = 0; i < figures->arcs.count; i++)
		keys[i] = (struct cg_arc_key){figures->arcs.at[i].caller, figures->arcs.at[i].callee};
	/* A sample passes through a cycle once, so the flow balances for a cycle as a whole. */
	UT_AUTO uint32_t *cycles = find_cycles(count, keys, figures->arcs.count);
	UT_AUTO struct flow *flows = ut_alloc(count, sizeof(*flows));
	for (size_t i = 0; i < count; i++)
		cg_add(&flows[cycles[i]].leaving, figures->nodes.at[i].self[measure]);
	ut_each (arc, &figures->arcs) {
		if (cycles[arc->caller] != cycles[arc->callee]) {
			cg_add(&flows[cycles[arc->caller]].leaving, arc->count[measure]);
			cg_add(&flows[cycles[arc->callee]].entering, arc->count[measure]);
		}
	}
	struct cg_count *missing = ut_alloc(count, sizeof(*missing));
	for (size_t i = 0; i < count; i++) {
		struct flow *flow = &flows[cycles[i]];
		if (!flow->is_taken && flow->entering.samples &&
		    flow->entering.samples < flow->leaving.samples)
			missing[i] = (struct cg_count){
				flow->leaving.samples - flow->entering.samples,
				flow->leaving.weight - UT_MIN(flow->entering.weight, flow->leaving.weight)};
		flow->is_taken = true;
	}
	return missing;
}
