#include "opstack/listing/lead.h"

#include "libcli/shell.h"
#include "libutil/text.h"

#define PYTHON_TAG "py::"

static bool has_functions(const struct report *report)
{
	return report->query->group_by == CG_BY_FUNCTION && !report->figures->is_comparison;
}

struct details lead_lines(const struct report *report, const struct entries *entries)
{
	if (!has_functions(report) || !(report->query->wants_locations || report->query->expands_inlines))
		return (struct details){};
	UT_AUTO bool *wanted = ut_alloc(report->figures->nodes.count, sizeof(*wanted));
	for (size_t i = 0; i < entries->shown.count && i < LEAD_FUNCTIONS; i++)
		wanted[entries->shown.at[i].node] = true;
	return details_create(report->graph, &(struct cg_detail_options){CG_BY_LINE, wanted});
}

static char *describe_hottest_line(const struct report *report, const struct details *lines, uint32_t node,
				   unsigned measure)
{
	const struct cg_node *hottest = nullptr;
	for (uint32_t i = lines->starts[node]; i < lines->starts[node + 1]; i++) {
		const struct cg_node *line = &lines->figures->nodes.at[lines->nodes[i]];
		if (line->name->form == CG_LINE && line->name->line &&
		    line->self[measure].weight > (hottest ? hottest->self[measure].weight : 0))
			hottest = line;
	}
	if (!hottest)
		return nullptr;
	UT_AUTO char *text = cg_name_text(hottest->name, report->query), *printable = ut_printable(text);
	return ut_format(
		"  %.0f%% at %s",
		ut_percent(hottest->self[measure].weight, report_node(report, node)->self[measure].weight),
		printable);
}

void lead_end_row(struct table *table, uint32_t node, enum style style, const struct details *lines,
		  unsigned measure)
{
	UT_AUTO char *line =
		lines->graph ? describe_hottest_line(table->report, lines, node, measure) : nullptr;
	table_name(table, node, style, line ? ut_width(line) : 0);
	if (line)
		table_text(table, line, PLAIN, 0);
	table_end_line(table);
}

/* The view that suits the node best, or nullptr. */
static const char *view_for(const struct report *report, const struct cg_name *name)
{
	const char *view = nullptr;
	ut_each (image, &report->summary->images) {
		struct sym_status status =
			image->shown == name->image ? sym_image_status(image->key) : (struct sym_status){};
		if (status.has_dwarf && cg_name_symbol(name))
			return "source";
		view = status.has_code ? "asm" : view;
	}
	return view;
}

/* Those that choose the samples and find the files. */
static void put_arguments(struct report *report)
{
	ut_each (argument, &report->request->arguments) {
		const struct cli_option *option = argument->option;
		if (option && option->traits & CLI_OF_ONE_REPORT)
			continue;
		UT_AUTO char *word = cli_argument_word(argument);
		cli_put_shell_word(report->out, word);
	}
}

static void put_listing_command(struct report *report, const struct entries *entries)
{
	for (size_t i = 0; has_functions(report) && i < entries->shown.count && i < LEAD_FUNCTIONS; i++) {
		const struct cg_name *name = report_node(report, entries->shown.at[i].node)->name;
		const char *view = view_for(report, name);
		if (!view)
			continue;
		UT_AUTO char *text = report_shown_text(report, name), *item = nullptr;
		for (const char *at = text; *at; at++)
			ut_append(&item, *at == ',' ? "\\%c" : "%c", *at);
		ut_puts(report->out, "\nLook inside: opstack");
		put_arguments(report);
		ut_printf(report->out, " --format=%s -i", view);
		cli_put_shell_word(report->out, item ? item : "");
		ut_putc(report->out, '\n');
		return;
	}
}

/* The selfs are the interpreter's, and Python's functions only call it. */
static bool is_mostly_python(const struct report *report)
{
	enum { HALF = 50 };
	ut_each (node, &report->figures->nodes)
		if (cg_name_symbol(node->name) && ut_starts_with(node->name->text, PYTHON_TAG) &&
		    cg_size(report->figures, node->total) >= HALF)
			return true;
	return false;
}

void lead_put_command(struct report *report, const struct entries *entries)
{
	put_listing_command(report, entries);
	if (report->query->patterns[CG_SHOW].count || !is_mostly_python(report))
		return;
	ut_puts(report->out, "Only Python's functions: opstack");
	put_arguments(report);
	ut_puts(report->out, " --show=" PYTHON_TAG "\n");
}
