#include "opstack/compare/notes.h"

#include "opstack/compare/words.h"

char *comparison_headline(const struct report *report)
{
	const struct cg_figures *figures = report->figures;
	const struct cg_measure *measures = figures->measures.at;
	if (report->query->compares_shares)
		return ut_strdup("Shares are compared, in percentage points");
	if (figures->compares_shares)
		return ut_format("%s and the base's %s have no unit in common, so shares are compared, in "
				 "percentage points",
				 measures[CG_MAIN].event, measures[CG_BASE].event);
	UT_AUTO char *figure = compared_figure(figures, figures->all);
	char *line = ut_format("Change: total %s", figure);
	if (figures->has_runs)
		ut_append(&line, ", in means of %zu and %zu runs", measures[CG_BASE].inputs.count,
			  measures[CG_MAIN].inputs.count);
	if (!cg_is_significant(figures, figures->all, figures->spread))
		ut_append(&line, ", which is within the noise");
	return line;
}

void comparison_find_unmatched(const struct cg_figures *figures, struct cg_count *unmatched)
{
	unmatched[CG_MAIN] = unmatched[CG_BASE] = (struct cg_count){};
	ut_each (node, &figures->nodes)
		if ((!node->total[CG_MAIN].samples || !node->total[CG_BASE].samples) &&
		    !node->name->image->is_one_build)
			cg_add_all(figures, unmatched, node->self);
}

static void add_modes(const struct cg_measure *measures, cli_lines *lines)
{
	static const char *const names[] = {[CG_IN_USER_MODE] = "user code only",
					    [CG_IN_KERNEL_MODE] = "the kernel only",
					    [CG_IN_BOTH_MODES] = "user code and the kernel"};
	enum cg_event_modes main = cg_modes_of_event(measures[CG_MAIN].event),
			    base = cg_modes_of_event(measures[CG_BASE].event);
	if (main != base && measures[CG_MAIN].has_named_event && measures[CG_BASE].has_named_event)
		ut_push(lines,
			ut_format("Take care: the base has %s, and the new side %s; --layer=%s compares like "
				  "with like",
				  names[base], names[main],
				  main == CG_IN_KERNEL_MODE || base == CG_IN_KERNEL_MODE ? "kernel,modules"
											 : "user"));
}

void comparison_add_notes(const struct report *report, cli_lines *lines)
{
	const struct cg_figures *figures = report->figures;
	const struct cg_measure *measures = figures->measures.at;
	if (!report->query->layers)
		add_modes(measures, lines);
	if (!figures->has_runs && !figures->compares_shares &&
	    measures[CG_MAIN].inputs.count != measures[CG_BASE].inputs.count)
		ut_push(lines, ut_format("Take care: %zu inputs are added up in the base, and %zu on the new "
					 "side; --runs compares their means",
					 measures[CG_BASE].inputs.count, measures[CG_MAIN].inputs.count));
	struct cg_count unmatched[CG_MOST_MEASURES] = {};
	comparison_find_unmatched(figures, unmatched);
	if (cg_size(figures, unmatched) >= CLI_LEAST_PERCENT)
		ut_push(lines, ut_format("No match among the other side's samples: %.1f%% of the base, and "
					 "%.1f%% of the new side",
					 cg_share(figures, unmatched, CG_BASE),
					 cg_share(figures, unmatched, CG_MAIN)));
}
