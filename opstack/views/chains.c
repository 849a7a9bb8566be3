/* The tree and paths views. Both name the image where a chain crosses into another. */
#include "libcli/advice.h"
#include "libcli/amount.h"
#include "opstack/table.h"

enum { DEFAULT_PATHS = 20, DEEPEST_INDENT = 100 };

static void put_opening(struct table *table, const char *first, const char *second, const char *title)
{
	struct report *report = table->report;
	table_header(report);
	if (report->options->omits_header)
		return;
	if (report->figures->has_estimated_chains)
		ut_puts(report->out, "~ " CLI_NO_STACKS ", so the chains are estimates.\n\n");
	table_event_titles(table, second ? 2 : 1);
	table_figure_title(table, first);
	if (second)
		table_figure_title(table, second);
	table_text(table, title, PLAIN, 0);
	table_end_line(table);
}

/* The image of node POSITION of PATH, if the chain crosses into it there; else nullptr. */
static const char *image_entered(struct report *report, const uint32_t *path, size_t position)
{
	const struct cg_image *own = report_node(report, path[position])->name->image;
	bool crosses = !position || report_node(report, path[position - 1])->name->image != own;
	return crosses && cg_groupings[report->query->group_by].is_within_image && own->name &&
			       !own->is_unknown
		       ? report_image_label(report, own)
		       : nullptr;
}

static void put_frame(struct table *table, const uint32_t *path, size_t position)
{
	const char *image = image_entered(table->report, path, position);
	size_t reserve = image ? UT_MIN(ut_width(image), table->report->columns / 5) + 3 : 0;
	table_name(table, path[position], PLAIN, reserve);
	if (image) {
		table_text(table, " (", FAINT, 0);
		table_text(table, image, FAINT, 1);
		table_text(table, ")", FAINT, 0);
	}
}

struct tree_printer {
	struct table table;
	size_t left_out;
	bool is_estimated;
};

static bool put_branch(void *context, const struct cg_branch *branch)
{
	struct tree_printer *printer = context;
	struct table *table = &printer->table;
	struct report *report = table->report;
	if (cg_size(report->figures, branch->total) < report->threshold) {
		printer->left_out++;
		return false;
	}
	bool is_inverted = report->options->is_inverted;
	const struct cg_node *node = report_node(report, branch->path[branch->depth - 1]);
	table_varying_figure(table, branch->total,
			     is_inverted ? report_node(report, branch->path[0])->self_spread
					 : node->total_spread,
			     printer->is_estimated);
	if (!is_inverted && cg_has_samples(report->figures, branch->own))
		table_varying_figure(table, branch->own, node->self_spread, printer->is_estimated);
	else if (!is_inverted)
		table_figure(table, nullptr, false);
	/* Past some depth the line gives it as a number, or a deep stack would be all blanks. */
	size_t deepest = report->columns ? UT_MAX(report->columns, 60) / 8 : DEEPEST_INDENT;
	table_indent(table, 2 * UT_MIN(branch->depth, deepest) - 1);
	if (branch->depth > deepest) {
		UT_AUTO char *depth = ut_format("%zu: ", branch->depth);
		table_text(table, depth, FAINT, 0);
	}
	put_frame(table, branch->path, branch->depth - 1);
	table_end_line(table);
	return !report->out->failure;
}

static struct cg_tree *create_tree(const struct report *report)
{
	return cg_tree_create(report->graph,
			      &(struct cg_tree_options){.is_inverted = report->options->is_inverted,
							.folds_recursion = report->options->folds_recursion,
							.drops_unknown_roots = true,
							.goes_by_change = report_compares(report)});
}

bool write_tree(struct report *report, struct ut_error *)
{
	struct tree_printer printer = {table_create(report, nullptr), 0,
				       report->figures->has_estimated_chains};
	if (report->options->is_inverted)
		put_opening(&printer.table, "self", nullptr, " function, then its callers");
	else
		put_opening(&printer.table, "total", "self", " call tree");
	struct cg_tree *tree = create_tree(report);
	cg_tree_walk(tree, put_branch, &printer);
	cg_tree_destroy(tree);
	if (printer.left_out && !report->options->omits_header)
		ut_printf(report->out, "\nLeft out: %s branch%s below %g%%; -t 0 shows all.\n",
			  ut_grouped(printer.left_out).text, printer.left_out == 1 ? "" : "es",
			  report->threshold);
	return true;
}

static void put_path(struct table *table, const struct cg_chain *chain)
{
	struct report *report = table->report;
	table_varying_figure(table, chain->count,
			     report_node(report, chain->path[chain->depth - 1])->total_spread,
			     report->figures->has_estimated_chains);
	table_indent(table, 1);
	for (size_t i = 0; i < chain->depth; i++) {
		if (i && report->columns) {
			const char *image = image_entered(report, chain->path, i);
			if (table->used + ut_width(report_shown_label(report, chain->path[i])) +
				    (image ? ut_width(image) + 3 : 0) + 3 >
			    report->columns) {
				table_end_line(table);
				table_figure(table, nullptr, false);
			}
		}
		if (i)
			table_text(table, report->options->is_inverted ? " < " : " > ", FAINT, 0);
		put_frame(table, chain->path, i);
	}
	table_end_line(table);
}

bool write_paths(struct report *report, struct ut_error *)
{
	const struct options *options = report->options;
	size_t limit =
		options->has_nodes ? options->nodes : (report->request->threshold < 0 ? DEFAULT_PATHS : 0);
	struct table table = table_create(report, nullptr);
	put_opening(&table, "self", nullptr,
		    options->is_inverted ? " chain, from leaf to root" : " chain, from root to leaf");
	struct cg_tree *tree = create_tree(report);
	cg_chains chains = cg_tree_heaviest(tree, limit ? limit : SIZE_MAX, report->threshold);
	struct cg_count rest = {};
	for (size_t i = 0; i < report->figures->measures.count; i++)
		cg_add(&rest, report->figures->all[i]);
	ut_each (chain, &chains) {
		put_path(&table, chain);
		rest.samples -= chain->count[CG_MAIN].samples + chain->count[CG_BASE].samples;
		rest.weight -= cg_extent(report->figures, chain->count);
	}
	if (rest.samples && !options->omits_header && report_compares(report))
		ut_puts(report->out, "\nLeft out: chains that changed less; -t 0 shows all.\n");
	else if (rest.samples && !options->omits_header)
		ut_printf(report->out, "\nLeft out: lighter chains with %s; -t 0 shows all.\n",
			  cli_named_figure(report_measure(report), rest).text);
	free(chains.at);
	cg_tree_destroy(tree);
	return true;
}
