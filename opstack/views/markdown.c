/* The markdown view: a short report for a comment on a pull request, or for the summary of a job. */
#include <ctype.h>

#include "libcli/amount.h"
#include "opstack/compare/causes.h"
#include "opstack/compare/words.h"
#include "opstack/entries.h"
#include "opstack/header.h"
#include "opstack/waits/screen.h"
#include "opstack/waits/sites.h"

enum { DEFAULT_ROWS = 10, NAME_LETTERS = 80, SHOWN_CALLERS = 3 };

/* An underscore inside a word marks nothing, and is common enough to keep. */
static void put_escaped(struct ut_output *out, const char *text)
{
	for (const char *at = text; *at; at++) {
		bool is_inside_word =
			*at == '_' && at > text && isalnum((uint8_t)at[-1]) && isalnum((uint8_t)at[1]);
		if (strchr("\\`*_[]<>&|~#$@", *at) && !is_inside_word)
			ut_printf(out, "&#%d;", *at);
		else
			ut_putc(out, *at);
	}
}

/* Within code, a forge makes no link, mention or emoji of a name. */
static void put_code(struct ut_output *out, const char *text)
{
	ut_puts(out, *text ? "<code>" : "");
	put_escaped(out, text);
	ut_puts(out, *text ? "</code>" : "");
}

static void put_name(struct report *report, uint32_t node)
{
	UT_AUTO char *name = report_brief_label(report, node, NAME_LETTERS);
	put_code(report->out, name);
}

static void end_row(struct report *report, uint32_t node)
{
	put_name(report, node);
	ut_puts(report->out, " | ");
	put_code(report->out, report_image_label(report, report_node(report, node)->name->image));
	ut_puts(report->out, " |\n");
}

static void put_opening(struct report *report)
{
	cli_lines lines = header_lines(report, nullptr);
	size_t first_strong = report_compares(report) ? CG_COMPARED : 0,
	       strong = 1 + (report->verdict != nullptr);
	for (size_t i = first_strong; i < first_strong + strong; i++) {
		ut_puts(report->out, "**");
		put_escaped(report->out, lines.at[i]);
		ut_puts(report->out, "**\n\n");
	}
	for (size_t i = 0; i < lines.count; i++) {
		if (i - first_strong < strong)
			continue;
		ut_puts(report->out, "- ");
		put_escaped(report->out, lines.at[i]);
		ut_putc(report->out, '\n');
	}
	ut_puts(report->out, lines.count > strong ? "\n" : "");
	cli_lines_free(&lines);
}

static void put_change(struct report *report, const struct cg_count *counts)
{
	const struct cg_figures *figures = report->figures;
	ut_printf(report->out, "| %s | %s | %s | %s | ", compared_growth(figures, counts, false).text,
		  compared_ratio(figures, counts).text, compared_amount(figures, counts, CG_BASE, false).text,
		  compared_amount(figures, counts, CG_MAIN, false).text);
}

static void put_cause_table(struct report *report)
{
	cause_list causes = causes_find(report);
	ut_puts(report->out,
		causes.count ? "| Change | By | Base | New | What explains it |\n|--:|--:|--:|--:|:--|\n"
			     : NO_CAUSES "\n");
	ut_each (cause, &causes) {
		put_change(report, cause->counts);
		put_name(report, cause->node);
		ut_printf(report->out, " %s", cause_verb(report, cause));
		for (size_t i = 0; i < UT_MIN(cause->caller_count, SHOWN_CALLERS); i++) {
			ut_puts(report->out, i ? " ← " : ", under ");
			put_name(report, cause->callers[i]);
		}
		ut_puts(report->out, " |\n");
	}
	free(causes.at);
}

static size_t row_limit(const struct options *options)
{
	return options->has_nodes ? (options->nodes ? options->nodes : SIZE_MAX) : DEFAULT_ROWS;
}

static void put_rest(const struct report *report, size_t count)
{
	if (count > row_limit(report->options))
		ut_printf(report->out, "\nAnd %s more; --nodes shows them.\n",
			  ut_grouped(count - row_limit(report->options)).text);
}

/* Functions that -i names are shown with their totals, whether they have changed or not. */
static void put_changes(struct report *report)
{
	bool are_named = report->options->kept_entries.count,
	     are_totals = are_named || entries_go_by_total(report);
	struct entries entries = entries_choose(report, are_totals ? BY_TOTAL : BY_SELF, report->threshold);
	size_t count = 0;
	ut_each (entry, &entries.shown) {
		const struct cg_node *node = report_node(report, entry->node);
		const struct cg_count *counts = are_totals ? node->total : node->self;
		if ((!are_named && !cg_is_significant(report->figures, counts,
						      are_totals ? node->total_spread : node->self_spread)) ||
		    count++ >= row_limit(report->options))
			continue;
		if (count == 1)
			ut_printf(report->out,
				  "\n| %s | By | Base | New | Name | Image |\n|--:|--:|--:|--:|:--|:--|\n",
				  are_totals ? "Total" : "Self");
		put_change(report, counts);
		end_row(report, entry->node);
	}
	put_rest(report, count);
	free(entries.shown.at);
}

static void put_figure(const struct report *report, const struct cg_count *counts)
{
	const struct cg_figures *figures = report->figures;
	if (figures->is_difference)
		ut_printf(report->out, "| %s | %+.1f%% ",
			  cli_net_amount(report_measure(report), counts, false).text,
			  cg_change(figures, counts));
	else
		ut_printf(report->out, "| %s | %.1f%% ", cli_figure(report_measure(report), *counts).text,
			  cg_share(figures, counts, CG_MAIN));
}

static void put_hottest(struct report *report)
{
	struct entries entries = entries_choose(
		report,
		report->options->kept_entries.count || entries_go_by_total(report) ? BY_TOTAL : BY_SELF,
		report->threshold);
	ut_puts(report->out, "| Self | % | Total | % | Name | Image |\n|--:|--:|--:|--:|:--|:--|\n");
	for (size_t i = 0; i < UT_MIN(entries.shown.count, row_limit(report->options)); i++) {
		put_figure(report, report_node(report, entries.shown.at[i].node)->self);
		put_figure(report, report_total(report, entries.shown.at[i].node));
		ut_puts(report->out, "| ");
		end_row(report, entries.shown.at[i].node);
	}
	put_rest(report, entries.shown.count);
	free(entries.shown.at);
}

static void put_sites(struct report *report)
{
	wait_sites sites = wait_sites_find(report);
	ut_puts(report->out, "| Time | % | Reason | Name | Image |\n|--:|--:|:--|:--|:--|\n");
	for (size_t i = 0; i < UT_MIN(sites.count, row_limit(report->options)); i++) {
		put_figure(report, &sites.at[i].count);
		ut_printf(report->out, "| %s%s | ", wait_reasons[sites.at[i].activity],
			  sites.at[i].is_idle ? ", idle" : "");
		end_row(report, sites.at[i].node);
	}
	put_rest(report, sites.count);
	free(sites.at);
}

bool write_markdown(struct report *report, struct ut_error *)
{
	if (!report->options->omits_header)
		put_opening(report);
	if (report_compares(report)) {
		put_cause_table(report);
		put_changes(report);
	} else if (report_has_wait_sites(report)) {
		put_sites(report);
	} else {
		put_hottest(report);
	}
	return true;
}
