#include "libcg/graph/graph.h"

#include "libcg/graph/estimate.h"
#include "libcg/graph/spread.h"
#include "libcg/graph/summary.h"
#include "libcg/query/census.h"
#include "libcg/query/events.h"
#include "libcg/query/filter.h"
#include "libutil/parallel.h"
#include "libutil/text.h"

static uint64_t selected_duration(const struct cg_selection *selection, const struct cg_input *input)
{
	if (!selection->has_time)
		return input->duration;
	uint64_t end = UT_MIN(input->duration - input->lead, selection->to);
	return end - UT_MIN(selection->from, end);
}

static struct cg_measure describe(const struct cg_measured *measured)
{
	const struct cg_profile *profile = measured->set->profile;
	struct cg_measure measure = {
		.title = measured->title, .decimals = measured->decimals, .has_stacks = true};
	measure.event = measured->event == CG_NONE ? nullptr : profile->events.at[measured->event];
	measure.has_named_event = ut_compare_text(measure.event, CG_NAMELESS_EVENT);
	measure.scale = cg_scale_of_event(measured->set, measured->event);
	bool has_duration = true;
	ut_each (number, &measured->set->scope->inputs) {
		if (!measured->set->input_places[*number])
			continue;
		ut_push(&measure.inputs, &profile->inputs.at[*number]);
		measure.has_stacks &= !profile->inputs.at[*number].has_arcs_only;
		has_duration &= profile->inputs.at[*number].duration > 0;
		measure.duration =
			ut_add_up_to_most(measure.duration, selected_duration(measured->set->selection,
									      &profile->inputs.at[*number]));
	}
	measure.duration = has_duration ? measure.duration : 0;
	return measure;
}

static void name(struct cg_prepared *prepared, const struct cg_figures *figures)
{
	struct cg_name_table *table = &prepared->naming.table;
	*table = (struct cg_name_table){&prepared->query, figures->is_comparison,
					.matches_builds = figures->is_comparison ||
							  figures->measures.at->inputs.count > 1};
	ut_each (measure, &figures->measures) {
		ut_each (input, &measure->inputs)
			table->has_domains |= (*input)->has_domains;
	}
	UT_AUTO uint8_t **uses = cg_find_used_frames(&prepared->measuring);
	cg_name_frames(&prepared->naming, prepared->profile, uses);
	for (size_t i = 0; uses && i < prepared->profile->options.jobs; i++)
		free(uses[i]);
	prepared->marks = cg_mark_locations(table);
}

static bool is_weighted(const struct cg_figures *figures, unsigned measure)
{
	struct cg_count all = figures->all[measure];
	uint64_t period = all.samples ? all.weight / all.samples : 0;
	ut_each (node, &figures->nodes)
		if (node->self[measure].weight != node->self[measure].samples * period)
			return true;
	ut_each (arc, &figures->arcs)
		if (arc->count[measure].weight != arc->count[measure].samples * period)
			return true;
	const struct cg_measure *own = &figures->measures.at[measure];
	return own->decimals || own->scale.is_unsampled || own->scale.has_waits;
}

bool cg_query_check(const struct cg_query *query, struct ut_error *error)
{
	struct ut_pool pool = {};
	ut_words events = {};
	cg_split_events(query->event ? query->event : "", &pool, &events);
	free(events.at);
	ut_pool_free(&pool);
	if (events.count > CG_MOST_MEASURES)
		return ut_fail_usage(error, "--event lists more than the limit of %d events",
				     CG_MOST_MEASURES);
	if (query->has_runs &&
	    (!query->base || query->base->inputs.count + query->selection->inputs.count <= CG_COMPARED))
		return ut_fail_usage(error, "--runs needs a comparison with several runs, as in { old1.data "
					    "old2.data } { new1.data new2.data }");
	return cg_check_patterns(query, error);
}

struct cg_graph *cg_ask(const struct cg_profile *profile, const struct cg_query *query,
			struct ut_error *error)
{
	struct cg_graph *graph = ut_alloc(1, sizeof(*graph));
	struct cg_prepared *prepared = &graph->prepared;
	struct cg_figures *figures = &graph->network.figures;
	*prepared = (struct cg_prepared){profile, *query};
	if (!cg_query_check(query, error) ||
	    !cg_choose_measures(&prepared->measuring, profile, query, error)) {
		cg_graph_destroy(graph);
		return nullptr;
	}
	bool has_samples = true;
	figures->is_comparison = prepared->measuring.is_comparison;
	figures->is_difference = prepared->measuring.is_difference;
	ut_each (measured, &prepared->measuring.measures) {
		ut_push(&figures->measures, describe(measured));
		has_samples &= measured->event != CG_NONE;
	}
	if (has_samples) {
		cg_find_owners(&prepared->owners, profile, query);
		name(prepared, figures);
	}
	ut_stop_background();
	cg_summarise(&graph->summary, figures->measures.at, prepared);
	ut_each (measure, &figures->measures) {
		/* The input left its periods out. */
		if (measure->selected.samples && measure->selected.weight == measure->selected.samples &&
		    !measure->scale.is_unsampled && measure->scale.unit == CG_IN_NANOSECONDS)
			measure->scale = (struct cg_scale){CG_IN_EVENTS};
	}
	if (has_samples) {
		figures->has_runs = query->has_runs && query->base;
		figures->compares_shares = figures->is_comparison && !figures->is_difference &&
					   (query->compares_shares || !cg_have_common_unit(figures));
		cg_network_build(&graph->network, prepared);
		cg_find_spreads(&graph->network, prepared);
	}
	for (unsigned i = 0; i < figures->measures.count; i++)
		figures->measures.at[i].is_weighted = is_weighted(figures, i);
	return graph;
}

void cg_graph_destroy(struct cg_graph *graph)
{
	if (!graph)
		return;
	cg_network_free(&graph->network);
	free(graph->prepared.marks);
	cg_naming_free(&graph->prepared.naming);
	if (!graph->is_of_details) {
		ut_each (measure, &graph->network.figures.measures)
			free(measure->inputs.at);
		free(graph->network.figures.measures.at);
		cg_summary_free(&graph->summary);
		cg_owners_free(&graph->prepared.owners);
		cg_measuring_free(&graph->prepared.measuring);
	}
	free(graph);
}

const struct cg_figures *cg_graph_figures(const struct cg_graph *graph)
{
	return &graph->network.figures;
}

const struct cg_summary *cg_graph_summary(const struct cg_graph *graph)
{
	return &graph->summary;
}

uint64_t cg_graph_recorded_by(const struct cg_graph *graph, struct sym_image *image)
{
	return cg_image_recorded_by(graph->prepared.profile, image);
}

cg_census cg_graph_census(const struct cg_graph *graph, unsigned measure)
{
	return cg_take_census(&graph->prepared.measuring, measure);
}

char *cg_graph_other_events(const struct cg_graph *graph, unsigned measure)
{
	const struct cg_measuring *measuring = &graph->prepared.measuring;
	const struct cg_sample_set *set = measuring->measures.at[measure].set;
	uint32_t shown[CG_MOST_MEASURES];
	size_t count = 0;
	ut_each (measured, &measuring->measures)
		if (measured->set == set)
			shown[count++] = measured->event;
	return cg_describe_events(set, shown, count);
}

const struct cg_profile *cg_graph_profile(const struct cg_graph *graph)
{
	return graph->prepared.profile;
}

ut_words cg_graph_all_events(const struct cg_graph *graph)
{
	struct cg_query query = graph->prepared.query;
	query.event = nullptr;
	query.wants_wakers = false;
	struct cg_sample_set set = {};
	struct ut_error error = {};
	ut_words names = {};
	if (cg_select(&set, graph->prepared.profile, &query, query.selection, false, &error))
		names = cg_selected_events(&set);
	cg_sample_set_free(&set);
	free(error.message);
	return names;
}

unsigned cg_graph_jobs(const struct cg_graph *graph)
{
	return graph->prepared.profile->options.jobs;
}

void cg_visit_chains(const struct cg_graph *graph, cg_visitor *visitor, void *context)
{
	cg_network_visit(&graph->network, &graph->prepared,
			 (struct cg_pass){.visit = visitor, .context = context}, CG_ESTIMATE_DEPTH);
}

void cg_visit_samples(const struct cg_graph *graph, unsigned thinning, cg_visitor *visitor, void *context)
{
	cg_network_visit(
		&graph->network, &graph->prepared,
		(struct cg_pass){
			.is_of_log = true, .thinning = thinning, .visit = visitor, .context = context},
		0);
}

void cg_visit_chains_then_samples(const struct cg_graph *graph, cg_visitor *of_chain, cg_visitor *of_sample,
				  void *context)
{
	const struct cg_profile *profile = graph->prepared.profile;
	UT_AUTO uint32_t **tokens = ut_alloc(profile->options.jobs, sizeof(*tokens));
	cg_each_shard (shard, profile)
		tokens[shard - profile->shards] = cg_make_tokens(shard);
	for (unsigned measure = 0; measure < graph->network.figures.measures.count; measure++) {
		struct cg_pass pass = {.tokens = tokens, .visit = of_chain, .context = context};
		cg_network_aim(&graph->network, &graph->prepared, measure, &pass);
		cg_pass_run(&pass);
		pass.is_of_log = true;
		pass.visit = of_sample;
		cg_pass_run(&pass);
	}
	for (size_t i = 0; i < profile->options.jobs; i++)
		free(tokens[i]);
}

size_t cg_graph_thread_count(const struct cg_graph *graph)
{
	return graph->prepared.owners.of_contexts.all.count;
}

const struct cg_owner *cg_graph_thread(const struct cg_graph *graph, uint32_t thread)
{
	return &graph->prepared.owners.of_contexts.all.at[thread].key;
}

void cg_visit_addresses(const struct cg_graph *graph,
			void (*visit)(void *context, uint32_t node, uint64_t address, struct cg_count count),
			void *context)
{
	const struct cg_prepared *prepared = &graph->prepared;
	const struct cg_measured *measured = prepared->measuring.measures.at;
	for (size_t number = 0; number < prepared->profile->options.jobs; number++) {
		const struct cg_shard *shard = &prepared->profile->shards[number];
		UT_AUTO struct cg_count *selfs = ut_alloc(shard->frames.count, sizeof(*selfs));
		ut_each (block, &shard->stacks.blocks) {
			cg_each_in_block (stack, block)
				if (cg_measures_stack(measured, number, block, stack))
					cg_add(&selfs[stack->frames[cg_first_frame(&prepared->query, shard,
										   stack)]],
					       cg_rescale(measured, &shard->buckets.at[stack->tag],
							  stack->count));
		}
		for (size_t i = 0; i < shard->frames.count; i++) {
			const struct cg_frame_key *frame = &shard->frames.at[i].key;
			if (selfs[i].samples)
				visit(context,
				      graph->network.numbers[prepared->naming.shards.at[number].locations[i]],
				      sym_image_lookup(frame->image, frame->address).address, selfs[i]);
		}
	}
}
