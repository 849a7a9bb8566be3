/* How long each thread ran, was blocked and was preempted. */
#include "libcg/graph/graph.h"

/* For each of the profile's sums: its thread, or CG_NONE if it does not count. */
static uint32_t *choose_sums(const struct cg_prepared *prepared, unsigned measure)
{
	auto sums = &prepared->profile->spans.sums;
	uint32_t *threads = ut_alloc(sums->count, sizeof(*threads));
	for (size_t i = 0; i < sums->count; i++) {
		const struct cg_span_sum *sum = &sums->at[i];
		bool counts = sum->kind.traits & CG_OF_THREAD_TIMES &&
			      prepared->measuring.measures.at[measure].set->has_spans[i];
		threads[i] = counts ? prepared->owners.of_contexts.numbers
					      .at[sum->kind.stack.shard][sum->off_cpu_context]
				    : CG_NONE;
	}
	return threads;
}

struct cg_thread_time *cg_graph_thread_times(const struct cg_graph *graph, unsigned measure)
{
	auto sums = &graph->prepared.profile->spans.sums;
	UT_AUTO uint32_t *threads = choose_sums(&graph->prepared, measure);
	struct cg_thread_time *times = nullptr;
	for (size_t i = 0; i < sums->count; i++) {
		if (threads[i] == CG_NONE)
			continue;
		times = times ? times : ut_alloc(cg_graph_thread_count(graph), sizeof(*times));
		cg_add(&times[threads[i]].in[cg_state_of(sums->at[i].kind.activity)], sums->at[i].count);
	}
	return times;
}

void cg_visit_stretches(const struct cg_graph *graph, void (*visit)(void *context, struct cg_stretch stretch),
			void *context)
{
	const struct cg_spans *spans = &graph->prepared.profile->spans;
	UT_AUTO uint32_t *threads = choose_sums(&graph->prepared, CG_MAIN);
	ut_each (span, &spans->log)
		if (threads[span->sum] != CG_NONE)
			visit(context,
			      (struct cg_stretch){cg_start_of(span->time), cg_early_part(span->time),
						  span->length, threads[span->sum],
						  cg_state_of(spans->sums.at[span->sum].kind.activity)});
}
