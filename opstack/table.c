#include "opstack/table.h"
#include "libutil/text.h"
#include "opstack/header.h"

#include <inttypes.h>
#include <stdio.h>

enum { PERCENT_WIDTH = 7 };

static const char red[] = "\033[31m", green[] = "\033[32m", yellow[] = "\033[33m", reset[] = "\033[0m";

static size_t digits_of(uint64_t number, unsigned base)
{
	size_t digits = 1;
	while (number /= base)
		digits++;
	return digits;
}

static void widen_for(struct table *table, uint32_t node)
{
	struct report *report = table->report;
	const struct cg_name *name = report_node(report, node)->name;
	table->image_width =
		UT_MAX(table->image_width, ut_count_characters(report_image_label(report, name->image)));
	if (report->options->shows_addresses)
		table->address_width = UT_MAX(table->address_width, name->address > UINT32_MAX ? 16U : 8U);
	UT_AUTO char *location = report->query->wants_locations ? report_location(report, node) : NULL;
	if (report->query->wants_locations)
		table->location_width = UT_MAX(table->location_width,
					       location ? UT_MAX(ut_count_characters(location), 8) : 8);
}

struct table table_create(struct report *report, const struct entries *entries)
{
	const struct cg_figures *figures = report->figures;
	uint64_t largest = 0;
	for (unsigned i = 0; i < figures->measures.count; i++) {
		largest = UT_MAX(largest, figures->all[i].samples);
		ut_each (arc, &figures->arcs)
			largest = UT_MAX(largest, arc->count[i].samples);
	}
	struct table table = {.report = report, .count_width = UT_MAX(digits_of(largest, 10), 5) + 1};
	for (size_t i = 0; entries && i < entries->shown.count; i++)
		widen_for(&table, entries->shown.at[i].node);
	if (!cg_groupings[report->query->group_by].is_within_image)
		table.image_width = 0;
	if (table.image_width)
		table.image_width =
			UT_MAX(UT_MIN(table.image_width, report->columns ? report->columns / 5 : 28),
			       strlen("image"));
	return table;
}

void table_header(struct report *report)
{
	if (report->options->omits_header)
		return;
	size_t first_note;
	cli_lines lines = header_lines(report, &first_note);
	for (size_t i = 0; i < lines.count; i++) {
		bool is_coloured = report->has_colour && i >= first_note;
		ut_puts(report->out, is_coloured ? yellow : "");
		const char *rest = lines.at[i];
		/* Break at blanks, and indent what follows. */
		for (size_t room = report->columns; room > 20 && strlen(rest) > room;
		     room = report->columns - 2) {
			const char *blank = memrchr(rest, ' ', room);
			if (!blank && !(blank = strchr(rest, ' ')))
				break;
			ut_write(report->out, rest, (size_t)(blank - rest));
			ut_puts(report->out, "\n  ");
			rest = blank + 1;
		}
		ut_printf(report->out, "%s%s\n", rest, is_coloured ? reset : "");
	}
	ut_putc(report->out, '\n');
	cli_lines_free(&lines);
}

void table_footer(const struct report *report, const struct entries *entries)
{
	if (entries->below_threshold && !report->options->omits_header)
		ut_printf(report->out, "\nLeft out: %s below %g%%, with %s self sample%s; -t 0 shows all.\n",
			  ut_grouped(entries->below_threshold).text, report->threshold,
			  ut_grouped(entries->self_below_threshold).text,
			  ut_plural(entries->self_below_threshold));
}

void table_rule(struct table *table)
{
	ut_put_repeated(table->report->out, '-',
			table->report->columns ? UT_MIN(table->report->columns, 79) : 79);
	table_end_line(table);
}

static size_t figure_width(const struct table *table)
{
	if (!table->report->figures->is_comparison)
		return table->count_width + PERCENT_WIDTH + 1;
	/* A narrow terminal has room for the shares only. */
	bool has_counts = !table->report->columns || table->report->columns >= 120;
	return 3 * PERCENT_WIDTH + 2 + (has_counts ? 2 * table->count_width : 0);
}

static bool shows_both_counts(const struct table *table)
{
	return figure_width(table) > 3 * PERCENT_WIDTH + 2;
}

void table_figure_title(struct table *table, const char *title)
{
	struct ut_output *out = table->report->out;
	int count_width = (int)table->count_width;
	if (!table->report->figures->is_comparison)
		ut_printf(out, "%*s%*s ", count_width, title, PERCENT_WIDTH, "%");
	else if (shows_both_counts(table))
		ut_printf(out, "%6s+-%7s%7s%*s%*s ", title, "base%", "new%", count_width, "base", count_width,
			  "new");
	else
		ut_printf(out, "%6s+-%7s%7s ", title, "base%", "new%");
	table->used += figure_width(table);
}

static void put_coloured(struct report *report, const char *colour)
{
	if (report->has_colour && colour)
		ut_puts(report->out, colour);
}

static void put_figure(struct table *table, const struct cg_count *counts, const struct cg_count *shares,
		       bool is_estimated)
{
	struct report *report = table->report;
	const struct cg_figures *figures = report->figures;
	const char *colour;
	if (figures->is_comparison) {
		double change = cg_change(figures, shares);
		colour = change >= 0.5 ? red : (change <= -0.5 ? green : NULL);
		put_coloured(report, colour);
		ut_printf(report->out, "%+*.2f", PERCENT_WIDTH + 1, change);
		ut_put_percent(report->out, cg_share(figures, shares, CG_BASE), PERCENT_WIDTH);
		ut_put_percent(report->out, cg_share(figures, shares, CG_MAIN), PERCENT_WIDTH);
		for (unsigned side = CG_COMPARED; shows_both_counts(table) && side--;)
			ut_put_number(report->out, counts[side].samples, table->count_width);
	} else {
		double share = cg_share(figures, shares, CG_MAIN);
		colour = share >= 10 ? red : (share >= 2 ? yellow : NULL);
		put_coloured(report, colour);
		ut_put_number(report->out, counts[CG_MAIN].samples, table->count_width);
		ut_put_percent(report->out, share, PERCENT_WIDTH);
	}
	put_coloured(report, colour ? reset : NULL);
	ut_putc(report->out, is_estimated ? '~' : ' ');
	table->used += figure_width(table);
}

void table_figure(struct table *table, const struct cg_count *counts, bool is_estimated)
{
	if (counts)
		put_figure(table, counts, counts, is_estimated);
	else
		table_indent(table, figure_width(table));
}

void table_arc_figure(struct table *table, const struct cg_arc *arc)
{
	struct cg_count capped[CG_MOST_MEASURES];
	cg_cap_arc(table->report->figures, arc, capped);
	put_figure(table, arc->count, capped, table->report->figures->is_estimated);
}

void table_running_total(struct table *table, const struct cg_count *counts)
{
	if (!table->report->options->accumulates)
		return;
	if (counts)
		cg_add_all(table->report->figures, table->running, counts);
	table_figure(table, counts ? table->running : NULL, false);
}

static void put_column(struct table *table, const char *text, size_t width)
{
	if (!width)
		return;
	size_t length = ut_count_characters(text);
	table_indent(table, 1);
	if (length > width && table->report->columns) {
		UT_AUTO char *cut = ut_strdup(text);
		ut_shorten(cut, width);
		ut_puts(table->report->out, cut);
	} else {
		ut_puts(table->report->out, text);
	}
	table->used += UT_MIN(length, width);
	table_indent(table, width - UT_MIN(length, width) + 1);
}

void table_name_titles(struct table *table)
{
	put_column(table, "address", table->address_width);
	put_column(table, "location", table->location_width);
	put_column(table, "image", table->image_width);
	table_indent(table, 1);
	table_text(table, cg_groupings[table->report->query->group_by].name, PLAIN, 0);
	table_end_line(table);
}

void table_place(struct table *table, uint32_t node)
{
	const struct cg_name *name = report_node(table->report, node)->name;
	if (table->address_width) {
		char address[20] = "";
		if (cg_name_has_address(name))
			snprintf(address, sizeof(address), "%0*" PRIx64, (int)table->address_width,
				 name->address);
		put_column(table, address, table->address_width);
	}
	UT_AUTO char *location = table->location_width ? report_location(table->report, node) : NULL;
	put_column(table, location ? location : "", table->location_width);
	put_column(table, report_image_label(table->report, name->image), table->image_width);
	table_indent(table, 1);
}

void table_text(struct table *table, const char *text, enum style style, size_t reserve)
{
	static const char *const codes[] = {[STRONG] = "\033[1m", [FAINT] = "\033[2m"};
	struct report *report = table->report;
	if (!report->columns) {
		ut_puts(report->out, text);
		return;
	}
	size_t room = report->columns - UT_MIN(report->columns, table->used + reserve);
	UT_AUTO char *cut = ut_strdup(text);
	ut_shorten(cut, UT_MAX(room, 8));
	put_coloured(report, codes[style]);
	ut_puts(report->out, cut);
	put_coloured(report, style ? reset : NULL);
	table->used += ut_count_characters(cut);
}

void table_indent(struct table *table, size_t count)
{
	ut_put_repeated(table->report->out, ' ', count);
	table->used += count;
}

void table_end_line(struct table *table)
{
	ut_putc(table->report->out, '\n');
	table->used = 0;
}
