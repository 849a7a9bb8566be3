/* The flat view: a line for each node, heaviest self or total first. */
#include "libutil/text.h"
#include "opstack/listing/lead.h"

static void put_sum(struct table *table, const struct cg_count *counts, const char *name)
{
	table_figure(table, counts, false);
	table_running_total(table, false);
	table_figure(table, counts, false);
	table_indent(table, 1);
	table_text(table, name, PLAIN, 0);
	table_end_line(table);
}

/* The `other` row, even if no sample fell to it, and the total. */
static void put_class_sums(struct table *table)
{
	const struct cg_figures *figures = table->report->figures;
	bool has_other = false;
	ut_each (node, &figures->nodes)
		has_other |= !ut_compare_text(node->name->text, CG_OTHER_CLASS);
	if (!has_other)
		put_sum(table, (struct cg_count[CG_MOST_MEASURES]){}, CG_OTHER_CLASS);
	put_sum(table, figures->all, "total");
}

/* Callers without a self are for those who ask for all, or for them. */
static enum entry_basis basis_of(const struct report *report)
{
	if (entries_go_by_total(report))
		return BY_TOTAL;
	return report->query->group_by == CG_BY_CLASS || report->threshold == 0 ||
			       report->options->kept_entries.count
		       ? BY_SELF_OR_ZERO
		       : BY_SELF;
}

static void put_entry(struct table *table, uint32_t node, const void *lines)
{
	table_self(table, node);
	table_running_total(table, true);
	table_total(table, node);
	table_place(table, node);
	lead_end_row(table, node, PLAIN, lines, CG_MAIN);
}

bool write_flat(struct report *report, struct ut_error *)
{
	bool is_by_class = report->query->group_by == CG_BY_CLASS;
	struct entries entries =
		entries_choose(report, basis_of(report),
			       is_by_class ? UT_MAX(report->request->threshold, 0) : report->threshold);
	entries_sort(report, &entries);
	struct table table = table_create(report, &entries);
	table_header(report);
	if (!report->options->omits_header) {
		table_event_titles(&table, 2U + report->options->accumulates);
		table_figure_title(&table, "self");
		if (report->options->accumulates)
			table_figure_title(&table, "sum");
		table_figure_title(&table, "total");
		table_name_titles(&table);
	}
	/* Without call chains, this stands in for the default view. */
	bool leads_on = report->options->view->write != write_flat && !report->options->omits_header;
	struct details lines = leads_on ? lead_lines(report, &entries) : (struct details){};
	table_put_entries(&table, &entries, put_entry, &lines);
	if (is_by_class)
		put_class_sums(&table);
	table_footer(report, &entries);
	if (leads_on)
		lead_put_command(report, &entries);
	details_free(&lines);
	free(entries.shown.at);
	return true;
}
