#include "libcg/cycles.h"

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

uint32_t *cg_find_cycles(size_t node_count, const struct cg_arc_key *arcs, size_t arc_count)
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

void cg_totals_from_arcs(struct cg_tally *tally, unsigned side)
{
	UT_VECTOR(struct cg_arc_key) keys = {0};
	ut_each (arc, &tally->arcs)
		if (arc->count[side].samples)
			ut_push(&keys, arc->key);
	UT_AUTO uint32_t *cycles = cg_find_cycles(tally->node_count, keys.at, keys.count);
	free(keys.at);

	UT_AUTO struct cg_count *of_cycle = ut_alloc(tally->node_count, sizeof(*of_cycle));
	for (size_t i = 0; i < tally->node_count; i++) {
		tally->nodes[i].total[side] = tally->nodes[i].self[side];
		cg_add(&of_cycle[cycles[i]], tally->nodes[i].self[side]);
	}
	ut_each (arc, &tally->arcs) {
		struct cg_node_tally *caller = &tally->nodes[arc->key.caller];
		if (arc->key.caller == arc->key.callee || !arc->count[side].samples)
			continue;
		cg_add(&caller->total[side], arc->count[side]);
		if (cycles[arc->key.caller] == cycles[arc->key.callee])
			caller->is_bound = true;
		else
			cg_add(&of_cycle[cycles[arc->key.caller]], arc->count[side]);
	}
	for (size_t i = 0; i < tally->node_count; i++) {
		struct cg_node_tally *node = &tally->nodes[i];
		cap(&node->total[side], of_cycle[cycles[i]]);
		node->is_bound |= cap(&node->total[side], tally->all[side]);
	}
}
