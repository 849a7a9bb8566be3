#include "opstack/header.h"

#include "libcli/amount.h"
#include "opstack/compare/notes.h"
#include "opstack/waits/thread_states.h"

static bool is_damaged(const struct cg_summary *summary)
{
	ut_each (problem, &summary->problems) {
		enum cg_problem_effect effect = cg_problem_kinds[problem->kind].effect;
		if (!problem->is_of_base && (effect == CG_DAMAGES_FILE || effect == CG_DAMAGES_RECORDS))
			return true;
	}
	return false;
}

/* Such as "211 of 400 samples of cycles", or "81.0 MiB of inuse_space". */
static void append_counted(char **line, const struct report *report, unsigned number)
{
	const struct cg_measure *measure = &report->figures->measures.at[number];
	struct cg_count shown = report->figures->all[number], selected = measure->selected;
	bool is_part =
		shown.samples != selected.samples && !(report->figures->is_comparison && number == CG_BASE);
	if (measure->scale.is_unsampled) {
		ut_append(line, "%s", cli_figure(measure, shown).text);
		if (is_part)
			ut_append(line, " of %s", cli_figure(measure, selected).text);
		ut_append(line, " %s%s", measure->scale.unit == CG_IN_EVENTS ? "" : "of ", measure->event);
		return;
	}
	ut_append(line, "%s", ut_grouped(shown.samples).text);
	if (is_part)
		ut_append(line, " of %s", ut_grouped(selected.samples).text);
	ut_append(line, " %s%s", cli_sample_noun(measure),
		  ut_plural(is_part ? selected.samples : shown.samples));
	if (measure->has_named_event)
		ut_append(line, " of %s", measure->event);
}

static void append_difference(char **line, const struct report *report)
{
	const struct cg_measure *measure = report_measure(report);
	const struct cg_count *all = report->figures->all;
	ut_append(line, "a difference in %s of %s: %s added and %s taken away", measure->event,
		  cli_net_amount(measure, all, false).text,
		  cli_amount(measure->scale.unit, all[CG_MAIN].weight, false).text,
		  cli_amount(measure->scale.unit, all[CG_BASE].weight, false).text);
}

/* What the samples stand for, and over what time. */
static void append_amounts(char **line, const struct report *report, unsigned number, bool has_duration)
{
	const struct cg_measure *measure = &report->figures->measures.at[number];
	struct cg_count all = report->figures->all[number];
	bool has_amount = measure->has_named_event && !measure->scale.is_unsampled &&
			  !report->figures->is_difference && all.weight != all.samples;
	const char *noun = measure->scale.unit == CG_IN_EVENTS
				   ? " events"
				   : (measure->scale.is_cpu_time ? " of CPU" : "");
	if (has_amount)
		ut_append(line, "; %s%s", cli_amount(measure->scale.unit, all.weight, false).text, noun);
	if (has_duration && measure->duration)
		ut_append(line, "%s %s elapsed", has_amount ? "," : ";",
			  cli_amount(CG_IN_NANOSECONDS, measure->duration, false).text);
}

static char *describe_measure(const struct report *report, unsigned number)
{
	const struct cg_measure *measure = &report->figures->measures.at[number];
	bool is_base = report->figures->is_comparison && number == CG_BASE, is_main = number == CG_MAIN;
	const char *tags =
		report->request->selections[is_base && report->query->base ? CG_BASE : CG_MAIN].typed;
	UT_AUTO char *inputs = cli_describe_inputs(measure);
	char *line = is_main || is_base ? ut_format("%s%s%s%s: ", is_base ? "Base " : "", inputs,
						    tags ? " " : "", tags ? tags : "")
					: ut_strdup("And ");
	if (report->figures->is_difference)
		append_difference(&line, report);
	else
		append_counted(&line, report, number);
	size_t processes = report->summary->processes;
	bool has_damage = is_main && is_damaged(report->summary);
	if (is_main && processes)
		ut_append(&line, " in %s process%s", ut_grouped(processes).text, processes == 1 ? "" : "es");
	if (!is_base && measure->lost && cli_loses_records(measure))
		ut_append(&line, ", %s record%s lost", ut_grouped(measure->lost).text,
			  ut_plural(measure->lost));
	else if (!is_base && (measure->lost || (is_main && !has_damage && !measure->scale.is_unsampled)))
		ut_append(&line, ", %s lost", measure->lost ? ut_grouped(measure->lost).text : "none");
	if (has_damage)
		ut_append(&line, ", from damaged input");
	append_amounts(&line, report, number, is_main || is_base);
	return line;
}

static char *describe_threads(const struct report *report, const struct cg_thread_time *times)
{
	struct cg_thread_time all = {};
	size_t threads = 0;
	for (size_t i = 0; i < cg_graph_thread_count(report->graph); i++) {
		threads += thread_time_in_all(&times[i]).samples > 0;
		thread_time_add(&all, &times[i]);
	}
	return ut_format(
		"%s thread%s: %s running, %s blocked, %s preempted%s", ut_grouped(threads).text,
		ut_plural(threads), cli_amount(CG_IN_NANOSECONDS, all.in[CG_RUNNING].weight, false).text,
		cli_amount(CG_IN_NANOSECONDS, all.in[CG_BLOCKED].weight, false).text,
		cli_amount(CG_IN_NANOSECONDS, all.in[CG_PREEMPTED].weight, false).text,
		report_measure(report)->scale.has_waits ? "" : "; see --event=off-cpu and --event=wall");
}

/* Then the hottest function is not why it is slow. */
static bool was_mostly_idle(const struct report *report)
{
	enum { LONG_ENOUGH = 500'000'000 };
	const struct cg_measure *measure = report_measure(report);
	return measure->scale.is_cpu_time && measure->inputs.count == 1 && measure->inputs.at[0]->has_time &&
	       !measure->lost && !report->request->selections[CG_MAIN].typed &&
	       !report->query->own_code_only && !report->figures->is_comparison &&
	       measure->duration > LONG_ENOUGH && measure->selected.weight < measure->duration / 2;
}

static void add_waiting(const struct report *report, cli_lines *lines)
{
	const struct cg_measure *measure = report_measure(report);
	if (report->thread_times)
		ut_push(lines, describe_threads(report, report->thread_times));
	else if (measure->inputs.at[0]->has_waits && !measure->scale.has_waits)
		ut_push(lines, ut_strdup("It has waits too; see --event=off-cpu"));
	else if (was_mostly_idle(report))
		ut_push(lines, ut_strdup("Most of the elapsed time is in no sample; opstack --event=wall "
					 "--run COMMAND shows the waits"));
}

cli_lines header_lines(const struct report *report, size_t *first_problem)
{
	/* The first line counts the lost samples. */
	cli_lines lines = {}, problems = cli_describe_problems(report->graph, CLI_GRAVE);
	bool weighs_samples = false;
	for (unsigned i = 0; i < (report->figures->is_difference ? 1 : report->figures->measures.count);
	     i++) {
		const struct cg_measure *measure = &report->figures->measures.at[i];
		ut_push(&lines, describe_measure(report, i));
		weighs_samples |= measure->is_weighted && cli_shows_samples(measure);
	}
	if (report_compares(report)) {
		ut_push(&lines, comparison_headline(report));
		if (report->verdict)
			ut_push(&lines, ut_strdup(report->verdict));
		comparison_add_notes(report, &lines);
	} else {
		add_waiting(report, &lines);
	}
	UT_AUTO char *others = cg_graph_other_events(report->graph, CG_MAIN);
	if (others)
		ut_push(&lines, ut_format("Other events, for --event: %s", others));
	if (!report->summary->has_call_chains && !report_measure(report)->scale.has_waits)
		ut_push(&lines, ut_strdup(CLI_NO_CHAINS));
	if (report->figures->is_estimated)
		ut_push(&lines, ut_strdup(CLI_NO_STACKS ", so with these filters all figures are estimates"));
	if (weighs_samples && !report_compares(report))
		ut_push(&lines, ut_strdup("Percentages weigh each sample by its period"));
	if (first_problem)
		*first_problem = lines.count;
	ut_extend(&lines, problems.at, problems.count);
	free(problems.at);
	ut_each (line, &lines) {
		UT_AUTO char *raw = *line;
		*line = ut_printable(raw);
	}
	return lines;
}
