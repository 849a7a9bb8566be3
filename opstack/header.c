#include "opstack/header.h"
#include "libutil/text.h"

static bool is_damaged(const struct cg_summary *summary)
{
	ut_each (problem, &summary->problems) {
		enum cg_problem_effect effect = cg_problem_kinds[problem->kind].effect;
		if (!problem->is_of_base && (effect == CG_DAMAGES_FILE || effect == CG_DAMAGES_RECORDS))
			return true;
	}
	return false;
}

static char *describe_side(const struct report *report, unsigned side)
{
	const struct cg_measure *measure = &report->figures->measures.at[side];
	uint64_t samples = report->figures->all[side].samples;
	const char *tags = report->request->selections[report->query->base ? side : CG_MAIN].typed;
	UT_AUTO char *inputs = cli_describe_inputs(measure);
	char *line = ut_format("%s%s%s%s: %s", side == CG_BASE ? "Base " : "", inputs, tags ? " " : "",
			       tags ? tags : "", ut_grouped(samples).text);
	if (side == CG_MAIN && samples != measure->selected)
		ut_append(&line, " of %s", ut_grouped(measure->selected).text);
	ut_append(&line, " sample%s", ut_plural(side == CG_MAIN ? measure->selected : samples));
	if (measure->has_named_event)
		ut_append(&line, " of %s", measure->event);
	if (side == CG_BASE)
		return line;
	size_t processes = report->summary->processes;
	if (processes)
		ut_append(&line, " in %s process%s", ut_grouped(processes).text, processes == 1 ? "" : "es");
	if (measure->lost || !is_damaged(report->summary))
		ut_append(&line, ", %s lost", measure->lost ? ut_grouped(measure->lost).text : "none");
	if (is_damaged(report->summary))
		ut_append(&line, ", from damaged input");
	return line;
}

cli_lines header_lines(const struct report *report, size_t *first_problem)
{
	cli_lines lines = {0}, problems = cli_describe_problems(report->graph);
	for (unsigned side = 0; side < report->figures->measures.count; side++)
		ut_push(&lines, describe_side(report, side));
	UT_AUTO char *others = cg_graph_other_events(report->graph, CG_MAIN);
	if (others)
		ut_push(&lines, ut_format("Other events, for --event: %s", others));
	if (!report->summary->has_call_chains)
		ut_push(&lines, ut_strdup(CLI_NO_CHAINS));
	if (report->figures->is_estimated)
		ut_push(&lines, ut_strdup(CLI_NO_STACKS ", so with these filters all figures are estimates"));
	if (report_measure(report)->is_weighted)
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
