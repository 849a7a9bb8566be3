#include "opstack/details.h"

struct details details_create(const struct cg_graph *graph, const struct cg_detail_options *options)
{
	struct details details = {cg_graph_details(graph, options)};
	const struct cg_figures *all = details.figures = cg_graph_figures(details.graph);
	size_t functions = cg_graph_figures(graph)->nodes.count;
	details.starts = ut_alloc(functions + 1, sizeof(uint32_t));
	details.nodes = ut_alloc(all->nodes.count, sizeof(uint32_t));
	ut_each (detail, &all->nodes)
		details.starts[UT_MIN(detail->parent, functions)]++;
	for (size_t i = 1; i <= functions; i++)
		details.starts[i] += details.starts[i - 1];
	for (size_t i = all->nodes.count; i--;)
		details.nodes[--details.starts[UT_MIN(all->nodes.at[i].parent, functions)]] = (uint32_t)i;
	return details;
}

struct details details_for_export(const struct report *report)
{
	if (!report->query->wants_locations || report->query->group_by != CG_BY_FUNCTION)
		return (struct details){};
	return details_create(report->graph, &(struct cg_detail_options){CG_BY_LINE});
}

void details_free(struct details *details)
{
	cg_graph_destroy(details->graph);
	free(details->starts);
	free(details->nodes);
}

void detail_calls_start(struct detail_calls *calls, const struct cg_figures *figures,
			const struct details *details, uint32_t function)
{
	calls->details = details->figures;
	calls->left.count = 0;
	ut_cover(&calls->places, figures->nodes.count);
	ut_each (arc, &figures->nodes.at[function].callees) {
		calls->places.at[(*arc)->callee] = (uint32_t)calls->left.count;
		ut_push(&calls->left, {(*arc)->callee});
		cg_add_all(figures, ut_last(&calls->left).count, (*arc)->count);
	}
}

static struct detail_call *taken_for(struct detail_calls *calls, uint32_t callee)
{
	ut_each (call, &calls->taken)
		if (call->callee == callee)
			return call;
	ut_push(&calls->taken, {callee});
	return &ut_last(&calls->taken);
}

void detail_calls_take(struct detail_calls *calls, uint32_t detail)
{
	const struct cg_figures *details = calls->details;
	calls->taken.count = 0;
	ut_each (arc, &details->nodes.at[detail].callees) {
		/* Where filters estimate, a detail may have a call that its function has not. */
		uint32_t callee = details->nodes.at[(*arc)->callee].parent;
		uint32_t place = callee < calls->places.count ? calls->places.at[callee] : CG_NONE;
		struct detail_call *left = place < calls->left.count ? &calls->left.at[place] : nullptr;
		if (!left || left->callee != callee || !cg_has_samples(details, left->count))
			continue;
		struct detail_call *taken = taken_for(calls, left->callee);
		for (size_t i = 0; i < details->measures.count; i++) {
			struct cg_count part = {UT_MIN((*arc)->count[i].samples, left->count[i].samples),
						UT_MIN((*arc)->count[i].weight, left->count[i].weight)};
			cg_add(&taken->count[i], part);
			left->count[i].samples -= part.samples;
			left->count[i].weight -= part.weight;
		}
	}
}

void detail_calls_free(struct detail_calls *calls)
{
	free(calls->left.at);
	free(calls->taken.at);
	free(calls->places.at);
}
