/* The source and asm views: listings as text. */
#include <ctype.h>

#include "libutil/text.h"
#include "opstack/listing/choice.h"
#include "opstack/listing/listing.h"

struct printer {
	struct table table;
	bool keeps_form; /* that only an instruction's line may have */
};

/* Would TEXT up to the colon at AT pass for an instruction's address? */
static bool is_like_address(const char *text, const char *at)
{
	const char *start = at;
	while (start > text && isxdigit((unsigned char)start[-1]))
		start--;
	return start < at && (start == text || start[-1] == ' ') && (!at[1] || at[1] == ' ');
}

static char *make_printable(const char *raw, bool avoids_form)
{
	char *text = ut_printable(raw);
	for (char *at = text; avoids_form && (at = strchr(at, ':')); at++) {
		if (!is_like_address(text, at))
			continue;
		size_t length = (size_t)(at - text);
		UT_AUTO char *plain = text;
		text = ut_format("%.*s %s", (int)length, plain, at);
		at = text + length + 1;
	}
	return text;
}

static void put_figure(struct listing *listing, const struct listing_row *row, bool is_total)
{
	struct table *table = &((struct printer *)listing->context)->table;
	const struct cg_figures *figures = listing->details->figures;
	const struct cg_count *part = is_total ? row->total : row->self;
	const struct cg_node *node = row->node ? row->node : listing->function;
	bool is_estimated = is_total && !row->callee ? node->is_estimated : figures->is_estimated;
	if (!part || !cg_has_samples(figures, part))
		table_figure(table, nullptr, false);
	else if (report_compares(listing->report))
		table_varying_figure(table, part, node->total_spread, is_estimated);
	else
		table_part_figure(table, part, is_total ? listing->function->total : listing->self,
				  is_estimated);
}

static void end_row(struct printer *printer, const struct listing_row *row, const char *raw)
{
	static const char hottest[] = "  <== hottest";
	UT_AUTO char *text = make_printable(raw, printer->keeps_form && !row->is_instruction);
	table_text(&printer->table, text, *text ? row->style : PLAIN, row->is_hottest ? strlen(hottest) : 0);
	if (row->is_hottest)
		table_text(&printer->table, hottest, STRONG, 0);
	table_end_line(&printer->table);
}

static void put_row(struct listing *listing, const struct listing_row *row, const char *raw)
{
	struct printer *printer = listing->context;
	if (row->is_remark) { /* which a terminal does not cut */
		UT_AUTO char *text = make_printable(raw, printer->keeps_form);
		ut_printf(listing->report->out, "%s.\n", text);
		return;
	}
	put_figure(listing, row, false);
	put_figure(listing, row, true);
	if (row->margin) {
		ut_puts(listing->report->out, row->margin);
		printer->table.used += strlen(row->margin);
	}
	table_indent(&printer->table, row->indent);
	end_row(printer, row, raw);
}

static void put_titles(struct printer *printer)
{
	table_event_titles(&printer->table, 2);
	table_figure_title(&printer->table, "self");
	table_figure_title(&printer->table, "total");
	end_row(printer, &(struct listing_row){},
		report_compares(printer->table.report) ? " the new side's lines"
						       : " (% of all; within a function, % of it)");
}

static void put_heading(struct listing *listing, uint32_t node)
{
	struct report *report = listing->report;
	struct printer *printer = listing->context;
	const struct cg_node *function = listing->function;
	table_rule(&printer->table);
	table_varying_figure(&printer->table, listing->self, report_node(report, node)->self_spread,
			     report->figures->is_estimated);
	table_varying_figure(&printer->table, function->total, function->total_spread,
			     function->is_estimated);
	UT_AUTO char *text = ut_format(" %s in %s", report_shown_label(report, node),
				       report_image_label(report, function->name->image));
	end_row(printer, &(struct listing_row){.style = STRONG}, text);
	table_end_line(&printer->table);
}

static bool print(struct report *report, enum cg_grouping by, void (*list)(struct listing *listing),
		  struct ut_error *error)
{
	size_t left_out;
	struct entries entries = listing_choose(report, &left_out);
	if (!entries.shown.count && report->options->kept_entries.count)
		return listing_fail_to_find(report, error);
	UT_AUTO bool *wanted = ut_alloc(report->figures->nodes.count, sizeof(*wanted));
	ut_each (entry, &entries.shown)
		wanted[entry->node] = true;
	struct details details = details_create(report->graph, &(struct cg_detail_options){by, wanted, true});
	struct printer printer = {table_create(report, nullptr), by == CG_BY_INSTRUCTION};
	struct listing listing = {report, &details, report->threshold, put_row, &printer};
	table_header(report);
	if (!report->options->omits_header)
		put_titles(&printer);
	ut_each (entry, &entries.shown) {
		for (uint32_t i = details.starts[entry->node]; i < details.starts[entry->node + 1]; i++) {
			if (!listing_enter(&listing, details.nodes[i]))
				continue;
			put_heading(&listing, entry->node);
			if (listing.function->name->recorded)
				list(&listing);
		}
	}
	if (left_out && !report->options->omits_header)
		ut_printf(report->out,
			  "\nLeft out: %s lighter function%s; name them with -i, or show all with -t 0.\n",
			  ut_grouped(left_out).text, ut_plural(left_out));
	details_free(&details);
	free(entries.shown.at);
	return true;
}

bool write_source(struct report *report, struct ut_error *error)
{
	return print(report, CG_BY_LINE, list_source, error);
}

bool write_asm(struct report *report, struct ut_error *error)
{
	return print(report, CG_BY_INSTRUCTION, list_instructions, error);
}
