/* The calls view: the heaviest selfs with their callers, then an entry for each node with its
 * callers above and its callees below. */
#include "libutil/text.h"
#include "opstack/compare/screen.h"
#include "opstack/listing/lead.h"
#include "opstack/waits/screen.h"
#include "opstack/waits/sites.h"

enum { CHAIN_LENGTH = 8, ARC_INDENT = 4 };

struct hot_spot {
	uint32_t node;
	unsigned measure; /* in which it is the hottest */
	const uint32_t *path;
	size_t depth;
	uint64_t weight; /* of that chain */
};
typedef UT_VECTOR(struct hot_spot) hot_spots;

static bool find_heaviest_chain(void *context, const struct cg_branch *branch)
{
	struct hot_spot *spot = ((hot_spots *)context)->at;
	while (spot->node != branch->path[0])
		spot++;
	if (branch->own[spot->measure].weight > spot->weight)
		*spot = (struct hot_spot){spot->node, spot->measure, branch->path, branch->depth,
					  branch->own[spot->measure].weight};
	return branch->total[spot->measure].weight > spot->weight;
}

static hot_spots choose_hot_spots(const struct report *report, struct entries *entries)
{
	const struct cg_figures *figures = report->figures;
	entries_rank_by_any_event(report, entries);
	entries->shown.count = UT_MIN(entries->shown.count, (size_t)LEAD_FUNCTIONS);
	hot_spots spots = {};
	ut_each (entry, &entries->shown) {
		const struct cg_count *self = report_node(report, entry->node)->self;
		unsigned measure = CG_MAIN;
		while (cg_share(figures, self, measure) < cg_size(figures, self))
			measure++;
		ut_push(&spots, {entry->node, measure});
	}
	return spots;
}

static void put_hot_spot(struct table *table, const struct hot_spot *spot, const struct details *lines)
{
	uint32_t node = spot->node;
	struct report *report = table->report;
	const struct cg_count *self = report_node(report, node)->self;
	table_self(table, node);
	table_place(table, node);
	lead_end_row(table, node, STRONG, lines, spot->measure);
	if (!spot->depth)
		return;
	table_figure(table, nullptr, false);
	UT_AUTO char *text = ut_format(" %s%.0f%%", report->figures->has_estimated_chains ? "~" : "",
				       ut_percent(spot->weight, self[spot->measure].weight));
	table_end_with_callers(table, text, spot->path + 1, spot->depth - 1);
}

static void put_hot_spots(struct report *report)
{
	struct entries entries = entries_choose(report, BY_SELF, 0);
	if (!entries.shown.count)
		return;
	hot_spots spots = choose_hot_spots(report, &entries);
	UT_AUTO bool *is_hot = ut_alloc(report->figures->nodes.count, sizeof(*is_hot));
	ut_each (entry, &entries.shown)
		is_hot[entry->node] = true;
	struct cg_tree *tree =
		cg_tree_create(report->graph, &(struct cg_tree_options){.is_inverted = true,
									.needs_callers = true,
									.wanted_leaves = is_hot,
									.nearest = CHAIN_LENGTH});
	cg_tree_walk(tree, find_heaviest_chain, &spots);
	struct table table = table_create(report, &entries);
	table_event_titles(&table, 1);
	table_figure_title(&table, "self");
	table_text(&table,
		   report->figures->is_comparison ? " the largest changes, and their callers"
						  : " the hottest, each with its heaviest chain of callers",
		   PLAIN, 0);
	table_end_line(&table);
	struct details lines = lead_lines(report, &entries);
	ut_each (spot, &spots)
		put_hot_spot(&table, spot, &lines);
	details_free(&lines);
	lead_put_command(report, &entries);
	free(spots.at);
	table_end_line(&table);
	cg_tree_destroy(tree);
	free(entries.shown.at);
}

/* NUMBERS has each node's entry number, or 0. */
static void put_name(struct table *table, uint32_t node, enum style style, const uint32_t *numbers)
{
	bool needs_room = numbers[node] && table->report->columns;
	table_name(table, node, style,
		   needs_room ? strlen(" []") + strlen(ut_grouped(numbers[node]).text) : 0);
	if (numbers[node]) {
		ut_puts(table->report->out, " [");
		ut_put_number(table->report->out, numbers[node], 0);
		ut_putc(table->report->out, ']');
	}
	table_end_line(table);
}

static void put_arcs(struct table *table, uint32_t node, bool are_callers, const uint32_t *numbers)
{
	struct report *report = table->report;
	const struct cg_figures *figures = report->figures;
	const struct cg_node *entry = report_node(report, node);
	double least = cg_size(figures, entry->total) * report->threshold / 100;
	size_t left_out = 0;
	ut_each (link, are_callers ? &entry->callers : &entry->callees) {
		const struct cg_arc *arc = *link;
		if (cg_name_is_unknown(report_node(report, arc->caller)->name))
			continue;
		if (least > 0 && cg_size(figures, arc->count) < least) {
			left_out++;
			continue;
		}
		table_arc_figure(table, arc);
		table_figure(table, nullptr, false);
		table_running_total(table, false);
		table_place(table, are_callers ? arc->caller : arc->callee);
		table_indent(table, ARC_INDENT);
		put_name(table, are_callers ? arc->caller : arc->callee, PLAIN, numbers);
	}
	if (left_out) {
		UT_AUTO char *text = ut_format(" (%zu lighter calle%c%s)", left_out, are_callers ? 'r' : 'e',
					       ut_plural(left_out));
		table_figure(table, nullptr, false);
		table_figure(table, nullptr, false);
		table_text(table, text, FAINT, 0);
		table_end_line(table);
	}
}

static void put_entry(struct table *table, uint32_t node, const void *numbers)
{
	table_rule(table);
	put_arcs(table, node, true, numbers);
	table_total(table, node);
	table_self(table, node);
	table_running_total(table, true);
	table_place(table, node);
	put_name(table, node, STRONG, numbers);
	put_arcs(table, node, false, numbers);
}

bool write_calls(struct report *report, struct ut_error *error)
{
	if (!report->summary->has_call_chains && !report_has_wait_sites(report))
		return write_flat(report, error);
	struct entries entries = entries_choose(report, BY_TOTAL, report->threshold);
	entries_sort(report, &entries);
	UT_AUTO uint32_t *numbers = ut_alloc(report->figures->nodes.count, sizeof(*numbers));
	bool has_bounds = false;
	for (uint32_t i = 0; i < entries.shown.count; i++) {
		numbers[entries.shown.at[i].node] = i + 1;
		has_bounds |= report_node(report, entries.shown.at[i].node)->is_estimated;
	}
	struct table table = table_create(report, &entries);
	table_header(report);
	if (!report->options->omits_header) {
		if (report_has_wait_sites(report))
			put_waits(report);
		else if (report_compares(report))
			put_causes(report);
		else
			put_hot_spots(report);
		if (has_bounds || report->figures->has_estimated_chains)
			ut_puts(report->out,
				"~ marks an estimate from arcs, or an upper bound in a cycle.\n\n");
		table_event_titles(&table, 2U + report->options->accumulates);
		table_figure_title(&table, "total");
		table_figure_title(&table, "self");
		if (report->options->accumulates)
			table_figure_title(&table, "sum");
		table_name_titles(&table);
	}
	table_put_entries(&table, &entries, put_entry, numbers);
	table_footer(report, &entries);
	free(entries.shown.at);
	return true;
}
