#include "libcli/no_samples.h"

#include "libcli/advice.h"
#include "libcli/amount.h"

/* Appends "; TITLE: a, b, c" and frees the set. */
static void append_set(char **text, const char *title, struct ut_pool *set)
{
	enum { MOST_LISTED = 12 };
	size_t count = set->strings.count;
	ut_pool_sort(set);
	for (size_t i = 0; i < UT_MIN(count, MOST_LISTED); i++)
		ut_append(text, "%s%s%s%s", i ? "" : "; ", i ? "" : title, i ? ", " : ": ",
			  set->strings.at[i].text);
	if (count > MOST_LISTED)
		ut_append(text, " and %zu more", count - MOST_LISTED);
	ut_pool_free(set);
}

static void add_number(struct ut_pool *set, uint32_t number)
{
	UT_AUTO char *text = number == CG_NONE ? ut_strdup("not recorded") : ut_format("%u", number);
	ut_intern(set, text);
}

static void append_contents(char **text, const struct cg_graph *graph, unsigned measure,
			    const struct cg_selection *selection)
{
	struct ut_pool images = {}, comms = {}, domains = {}, numbers[CG_NUMBER_TAGS] = {};
	ut_each (image, &cg_graph_summary(graph)->images) {
		ut_intern(&images, sym_image_name(image->key));
		if (selection->domains.count)
			add_number(&domains, sym_image_record(image->key)->domain);
	}
	cg_census census = cg_graph_census(graph, measure);
	ut_each (row, &census) {
		/* Where waits tell the threads, an event that is not asked for is counted as a whole. */
		if (row->input->has_waits && row->numbers[CG_TID] == CG_NONE)
			continue;
		ut_intern(&images, row->app ? sym_image_name(row->app) : nullptr);
		ut_intern(&comms, selection->words[CG_COMMS].count ? row->comm : nullptr);
		for (unsigned tag = 0; tag < CG_NUMBER_TAGS; tag++)
			if (selection->numbers[tag].count)
				add_number(&numbers[tag], row->numbers[tag]);
	}
	free(census.at);
	append_set(text, "images", &images);
	append_set(text, "comm", &comms);
	for (unsigned tag = 0; tag < CG_NUMBER_TAGS; tag++)
		append_set(text, cli_number_tags[tag], &numbers[tag]);
	append_set(text, "domain", &domains);
}

/* From the first sample on. */
static uint64_t length_of(const struct cg_measure *measure)
{
	uint64_t length = 0;
	ut_each (input, &measure->inputs)
		length = UT_MAX(length, (*input)->duration - (*input)->lead);
	return length;
}

/* Fails if the query asks an input for more about waiting than it holds. */
static bool check_waits(const struct cg_measure *measure, const struct cg_query *query,
			struct ut_error *error)
{
	bool is_asked_in_vain = !measure->event && cg_query_wants_waits(query);
	ut_each (each, &measure->inputs) {
		const struct cg_input *input = *each;
		if (is_asked_in_vain && input->has_half_switches && !input->has_waits)
			return ut_fail(error,
				       "%s: it tells when threads left the cpu, but not when they came back; "
				       "add --switch-events to perf record, or " CLI_RECORD_WAITS,
				       input->path);
		if (is_asked_in_vain && !input->has_waits)
			return ut_fail(error,
				       "%s: %s, with no switches that could tell waits; " CLI_RECORD_WAITS,
				       input->path, input->format);
		if (is_asked_in_vain && !input->has_wall && !ut_compare_text(query->event, CG_WALL))
			return ut_fail(error,
				       "%s: it has waits but no time on the cpu; add -e cpu-clock to perf "
				       "record --off-cpu",
				       input->path);
		if (query->wants_wakers && measure->scale.has_waits && !input->has_wakers)
			return ut_fail(error,
				       "%s: it has no wake-ups; as root, record with opstack --wakers --run "
				       "COMMAND, or add -e sched:sched_waking to perf record",
				       input->path);
		if (measure->scale.has_waits && input->has_summed_waits &&
		    (query->needs_times || query->selection->has_time))
			return ut_fail(error,
				       "%s: perf record --off-cpu sums waits up, without their "
				       "times; " CLI_RECORD_WAITS,
				       input->path);
	}
	return true;
}

static bool explain_selection(const struct cg_graph *graph, const struct cli_request *request,
			      unsigned measure, struct ut_error *error)
{
	enum { MOST_PROBLEMS = 3 };
	const struct cg_query *query = &request->query;
	const struct cli_selection *selection = &request->selections[query->base ? measure : CG_MAIN];
	UT_AUTO char *inputs = cli_describe_inputs(&cg_graph_figures(graph)->measures.at[measure]),
		     *events = cg_graph_other_events(graph, measure);
	UT_AUTO char *text = ut_format("%s: no samples", inputs);
	uint64_t length = length_of(&cg_graph_figures(graph)->measures.at[measure]);
	if (events && selection->is.has_time && selection->is.from > length)
		return ut_fail(error, "%s: no samples match %s, for the recording is only %s long", inputs,
			       selection->typed, cli_amount(CG_IN_NANOSECONDS, length, false).text);
	if (events) {
		ut_append(&text, " match%s%s%s%s%s; events: %s", selection->typed ? " " : "",
			  selection->typed ? selection->typed : "", query->event ? " --event=" : "",
			  query->event ? query->event : "",
			  query->own_code_only ? " --exclude-dependent" : "", events);
		append_contents(&text, graph, measure, &selection->is);
	} else {
		ut_append(&text,
			  " were recorded, or none is whole; record again, for longer or at a higher rate");
	}
	size_t shown = 0;
	ut_each (problem, &cg_graph_summary(graph)->problems)
		if ((!events || problem->kind == CG_UNUSED_WORD || problem->kind == CG_INCOMPLETE_WAITS ||
		     problem->kind == CG_LOST_WAITS) &&
		    shown++ < MOST_PROBLEMS)
			ut_append(&text, "; %s: %s%s", problem->path,
				  cg_problem_kinds[problem->kind].effect == CG_CONCERNS_WAITS ? "waits " : "",
				  cli_problem_message(problem));
	if (selection->is.domains.count)
		ut_append(&text, "; %s", CLI_GUEST_ADVICE);
	return ut_fail(error, "%s", text);
}

/* Such a view would be one line, or one moment, that tells nothing. */
static bool check_recorded(const struct cg_figures *figures, const struct cg_query *query,
			   struct ut_error *error)
{
	ut_each (input, &figures->measures.at->inputs)
		if (query->needs_times && !(*input)->has_time)
			return ut_fail(error,
				       "%s: %s does not record when each sample was taken, so it has no "
				       "timeline; perf record and the time field of perf script do",
				       (*input)->path, (*input)->format);
	bool has_owners = !cg_groupings[query->group_by].is_by_owner;
	ut_each (node, &figures->nodes)
		has_owners = has_owners || node->owner->comm || node->owner->tid != CG_NONE ||
			     node->owner->tgid != CG_NONE;
	const struct cg_input *input = figures->measures.at->inputs.at[0];
	return has_owners || ut_fail(error,
				     "%s: %s does not record which %s took a sample; perf record, perf "
				     "script -F +pid and operf --separate-thread do",
				     input->path, input->format, cg_groupings[query->group_by].name);
}

bool cli_check_samples(const struct cg_graph *graph, const struct cli_request *request,
		       struct ut_error *error)
{
	const struct cg_figures *figures = cg_graph_figures(graph);
	for (unsigned measure = 0; measure < figures->measures.count; measure++) {
		if (!check_waits(&figures->measures.at[measure], &request->query, error))
			return false;
		if (!figures->measures.at[measure].event)
			return explain_selection(graph, request, measure, error);
	}
	if (cg_has_samples(figures, figures->all))
		return check_recorded(figures, &request->query, error);
	UT_AUTO char *inputs = cli_describe_inputs(figures->measures.at);
	return ut_fail(error,
		       "%s: no samples are left of %s after --focus, --ignore, --layer, -i and -e; the "
		       "report without them lists the functions and their images",
		       inputs, ut_grouped(figures->measures.at->selected.samples).text);
}
