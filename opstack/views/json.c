/* The JSON view. docs/json.md describes its fields. */
#include <inttypes.h>

#include "libcli/amount.h"
#include "opstack/compare/notes.h"
#include "opstack/json_text.h"
#include "opstack/waits/thread_states.h"

static void put_weight(const struct report *report, const char *key, const struct cg_count *counts,
		       unsigned side)
{
	json_key(report->out, key);
	ut_put_decimal(report->out, counts[side].weight, report->figures->measures.at[side].decimals);
}

/* Opens the next object of an array, with its first key. */
static void open_element(struct ut_output *out, size_t *count, const char *key)
{
	ut_puts(out, (*count)++ ? ",\n  {\"" : "\n  {\"");
	ut_puts(out, key);
	ut_puts(out, "\": ");
}

static void put_name(const struct report *report, const struct cg_node *node)
{
	const struct cg_name *name = node->name;
	struct ut_output *out = report->out;
	const struct cg_image *image = name->image;
	UT_AUTO char *text = cg_name_text(name, report->query);
	json_text(out, "name", text);
	json_text(out, "symbol", cg_name_symbol(name));
	json_text(out, "image", image->name);
	json_text(out, "path", image->path);
	json_text(out, "layer", image->has_layer ? sym_layer_names[image->layer] : nullptr);
	json_optional(out, "domain", image->domain);
	if (name->form == CG_INLINED)
		json_flag(out, "inlined", true);
	if (name->file) {
		json_text(out, "file", name->file);
		json_number(out, "line", name->line);
	}
	if (cg_groupings[report->query->group_by].is_within_function) {
		UT_AUTO char *function = cg_name_text(name->function ? name->function : name, report->query);
		json_text(out, "function", function);
	}
	if (name->form == CG_INSTRUCTION || (report->options->shows_addresses && cg_name_has_address(name)))
		ut_printf(out, ", \"address\": \"0x%" PRIx64 "\"", name->address);
	else if (report->query->group_by == CG_BY_INSTRUCTION)
		json_text(out, "address", nullptr);
	if (cg_separates(report->query, CG_APART_CPU))
		json_optional(out, "cpu", node->owner->cpu);
	bool is_task =
		cg_separates(report->query, CG_APART_THREAD) || cg_separates(report->query, CG_APART_PROCESS);
	if (cg_separates(report->query, CG_APART_THREAD) || report->query->group_by == CG_BY_PROCESS)
		json_optional(out, "tid", node->owner->tid);
	if (is_task) {
		json_optional(out, "tgid", node->owner->tgid);
		json_text(out, "comm", node->owner->comm);
	}
	if (cg_separates(report->query, CG_APART_APP))
		json_text(out, "app", node->owner->app);
}

static bool has_several_events(const struct report *report)
{
	return report->figures->measures.count > 1 && !report->figures->is_comparison;
}

/* Opens the object of one measure, with its first key. */
static void open_measure(struct ut_output *out, unsigned measure, const char *key)
{
	ut_puts(out, measure ? "}, {\"" : ", \"measures\": [{\"");
	ut_puts(out, key);
	ut_puts(out, "\": ");
}

/* What follows a node's self in samples. */
static void put_node_figures(const struct report *report, const struct cg_node *node, unsigned measure,
			     bool is_base)
{
	ut_put_number(report->out, node->self[measure].samples, 0);
	json_number(report->out, is_base ? "base_total" : "total", node->total[measure].samples);
	put_weight(report, is_base ? "base_self_weight" : "self_weight", node->self, measure);
	put_weight(report, is_base ? "base_total_weight" : "total_weight", node->total, measure);
}

static void put_some_nodes(struct report *report, size_t first, size_t end, void *ids)
{
	struct ut_output *out = report->out;
	for (size_t count = first; count < end;) {
		uint32_t id = ((const uint32_t *)ids)[count];
		const struct cg_node *node = report_node(report, id);
		open_element(out, &count, "id");
		ut_put_number(out, id, 0);
		put_name(report, node);
		for (unsigned side = 0; side <= report->figures->is_comparison; side++) {
			json_key(out, side == CG_BASE ? "base_self" : "self");
			put_node_figures(report, node, side, side == CG_BASE);
		}
		if (report->figures->is_comparison)
			json_flag(
				out, "significant",
				cg_is_significant(report->figures, node->self, node->self_spread) ||
					cg_is_significant(report->figures, node->total, node->total_spread));
		if (node->is_estimated)
			json_flag(out, "estimated", true);
		for (unsigned i = 0; has_several_events(report) && i < report->figures->measures.count; i++) {
			open_measure(out, i, "self");
			put_node_figures(report, node, i, false);
		}
		ut_puts(out, has_several_events(report) ? "}]}" : "}");
	}
}

static void put_nodes(const struct report *report)
{
	ut_u32s ids = {};
	for (uint32_t id = 0; id < report->figures->nodes.count; id++)
		if (report_passes(report, id))
			ut_push(&ids, id);
	report_put_items(report, ids.count, put_some_nodes, ids.at);
	free(ids.at);
}

static void put_measure_counts(const struct report *report, const struct cg_count *counts, unsigned measure)
{
	json_number(report->out, "samples", counts[measure].samples);
	put_weight(report, "weight", counts, measure);
}

static void put_counts(const struct report *report, const struct cg_count *counts)
{
	put_measure_counts(report, counts, CG_MAIN);
	if (report->figures->is_comparison) {
		json_number(report->out, "base_samples", counts[CG_BASE].samples);
		put_weight(report, "base_weight", counts, CG_BASE);
	}
	if (report->figures->is_estimated)
		json_flag(report->out, "estimated", true);
}

static void put_measures(const struct report *report)
{
	for (unsigned i = 0; i < report->figures->measures.count; i++) {
		const struct cg_measure *measure = &report->figures->measures.at[i];
		open_measure(report->out, i, "event");
		json_string(report->out, measure->event);
		json_text(report->out, "unit", cli_unit_name(measure->scale.unit));
		put_measure_counts(report, report->figures->all, i);
		json_number(report->out, "lost", measure->lost);
	}
	ut_puts(report->out, "}]");
}

static void put_some_arcs(struct report *report, size_t first, size_t end, void *ids)
{
	for (size_t count = first; count < end;) {
		const struct cg_arc *arc = &report->figures->arcs.at[((const uint32_t *)ids)[count]];
		open_element(report->out, &count, "caller");
		ut_put_number(report->out, arc->caller, 0);
		json_number(report->out, "callee", arc->callee);
		put_counts(report, arc->count);
		for (unsigned i = 0; has_several_events(report) && i < report->figures->measures.count; i++) {
			open_measure(report->out, i, "samples");
			ut_put_number(report->out, arc->count[i].samples, 0);
			put_weight(report, "weight", arc->count, i);
		}
		ut_puts(report->out, has_several_events(report) ? "}]}" : "}");
	}
}

static void put_arcs(const struct report *report)
{
	ut_u32s ids = {};
	ut_each (arc, &report->figures->arcs)
		if (report_passes(report, arc->caller) && report_passes(report, arc->callee))
			ut_push(&ids, (uint32_t)(arc - report->figures->arcs.at));
	report_put_items(report, ids.count, put_some_arcs, ids.at);
	free(ids.at);
}

static void put_problems(const struct report *report)
{
	size_t count = 0;
	ut_each (problem, &report->summary->problems) {
		open_element(report->out, &count, "kind");
		json_string(report->out, cg_problem_kinds[problem->kind].name);
		json_text(report->out, "path", problem->path);
		json_number(report->out, "count", problem->count);
		json_text(report->out, "message", cli_problem_message(problem));
		ut_putc(report->out, '}');
	}
}

static int by_thread(const void *a, const void *b, void *graph)
{
	return cg_compare_owners(cg_graph_thread(graph, *(const uint32_t *)a),
				 cg_graph_thread(graph, *(const uint32_t *)b));
}

static void put_threads(const struct report *report)
{
	ut_u32s threads = {};
	for (uint32_t i = 0; i < cg_graph_thread_count(report->graph); i++)
		if (thread_time_in_all(&report->thread_times[i]).samples)
			ut_push(&threads, i);
	qsort_r(ut_reserve(&threads, 1), threads.count, sizeof(*threads.at), by_thread,
		(void *)report->graph);
	size_t count = 0;
	ut_each (thread, &threads) {
		const struct cg_owner *owner = cg_graph_thread(report->graph, *thread);
		const struct cg_count *times = report->thread_times[*thread].in;
		open_element(report->out, &count, "tid");
		ut_put_number(report->out, owner->tid, 0);
		json_optional(report->out, "tgid", owner->tgid);
		json_text(report->out, "comm", owner->comm);
		json_number(report->out, "running", times[CG_RUNNING].weight);
		json_number(report->out, "blocked", times[CG_BLOCKED].weight);
		json_number(report->out, "preempted", times[CG_PREEMPTED].weight);
		ut_putc(report->out, '}');
	}
	free(threads.at);
}

static void put_comparison(const struct report *report)
{
	const struct cg_figures *figures = report->figures;
	const struct cg_measure *base = &figures->measures.at[CG_BASE];
	struct cg_count unmatched[CG_MOST_MEASURES] = {};
	comparison_find_unmatched(figures, unmatched);
	json_text(report->out, "base_event", base->event);
	json_text(report->out, "base_unit", cli_unit_name(base->scale.unit));
	json_flag(report->out, "normalized", figures->compares_shares);
	json_flag(report->out, "significant", cg_is_significant(figures, figures->all, figures->spread));
	put_weight(report, "unmatched_weight", unmatched, CG_MAIN);
	put_weight(report, "base_unmatched_weight", unmatched, CG_BASE);
	if (figures->has_runs) {
		json_number(report->out, "runs", report_measure(report)->inputs.count);
		json_number(report->out, "base_runs", base->inputs.count);
	}
}

bool write_json(struct report *report, struct ut_error *)
{
	struct ut_output *out = report->out;
	ut_puts(out, "{\"version\": 1");
	json_text(out, "event", report_measure(report)->event);
	json_text(out, "unit", cli_unit_name(report_measure(report)->scale.unit));
	put_counts(report, report->figures->all);
	json_number(out, "lost", report_measure(report)->lost);
	if (report_measure(report)->duration)
		json_number(out, "duration", report_measure(report)->duration);
	else
		json_text(out, "duration", nullptr);
	json_flag(out, "stacks",
		  report_measure(report)->has_stacks && ut_last(&report->figures->measures).has_stacks);
	json_flag(out, "call_chains", report->summary->has_call_chains);
	if (report->figures->is_difference)
		json_flag(out, "difference", true);
	if (report->figures->is_comparison)
		put_comparison(report);
	if (has_several_events(report))
		put_measures(report);
	ut_puts(out, ",\n \"problems\": [");
	put_problems(report);
	if (report->thread_times) {
		ut_puts(out, "],\n \"threads\": [");
		put_threads(report);
	}
	ut_puts(out, "],\n \"nodes\": [");
	put_nodes(report);
	ut_puts(out, "],\n \"arcs\": [");
	put_arcs(report);
	ut_puts(out, "]}\n");
	return true;
}
