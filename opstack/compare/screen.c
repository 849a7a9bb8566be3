#include "opstack/compare/screen.h"

#include "libutil/text.h"
#include "opstack/compare/causes.h"
#include "opstack/table.h"

static void put_cause(struct table *table, const struct cause *cause)
{
	struct report *report = table->report;
	table_significant_change(table, cause->counts);
	table_indent(table, 1);
	UT_AUTO char *caller = cause->caller_count
				       ? report_brief_label(report, cause->callers[0], TABLE_BRIEF_NAME)
				       : nullptr;
	UT_AUTO char *rest = ut_format(" %s%s%s", cause_verb(report, cause), caller ? ", under " : "",
				       caller ? caller : "");
	table_name(table, cause->node, STRONG, ut_width(rest));
	table_text(table, rest, PLAIN, 0);
	table_end_with_callers(table, "", cause->callers + 1, cause->caller_count - (caller != nullptr));
}

void put_causes(struct report *report)
{
	cause_list causes = causes_find(report);
	struct table table = table_create(report, nullptr);
	if (causes.count) {
		table_figure_title(&table, "total");
		table_text(&table, " what explains the change", PLAIN, 0);
		table_end_line(&table);
	} else {
		ut_puts(report->out, NO_CAUSES "\n");
	}
	ut_each (cause, &causes)
		put_cause(&table, cause);
	table_end_line(&table);
	free(causes.at);
}
