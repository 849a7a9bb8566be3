#include "opstack/table.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "libcli/amount.h"
#include "opstack/compare/words.h"
#include "opstack/header.h"

enum { PERCENT_WIDTH = 7, AMOUNT_WIDTH = 8 };

static const char red[] = "\033[31m", green[] = "\033[32m", yellow[] = "\033[33m", faint[] = "\033[2m",
		  reset[] = "\033[0m";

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
	table->image_width = UT_MAX(table->image_width, ut_width(report_image_label(report, name->image)));
	if (report->options->shows_addresses)
		table->address_width = UT_MAX(table->address_width, name->address > UINT32_MAX ? 16U : 8U);
	UT_AUTO char *location = report->query->wants_locations ? report_location(report, node) : nullptr;
	if (report->query->wants_locations)
		table->location_width =
			UT_MAX(table->location_width, location ? UT_MAX(ut_width(location), 8) : 8);
}

static bool compares_amounts(const struct report *report)
{
	return report_compares(report) && !report->figures->compares_shares;
}

static size_t count_width_of(const struct report *report)
{
	enum { LEAST = 5, AMOUNT = 7, LONGEST_TITLE = 24, NAME_COLUMNS = 40, COMPARISON_COLUMNS = 120 };
	const struct cg_figures *figures = report->figures;
	if (compares_amounts(report))
		return !report->columns || report->columns >= COMPARISON_COLUMNS ? AMOUNT_WIDTH : 0;
	size_t width = LEAST;
	for (unsigned i = 0; i < figures->measures.count; i++) {
		const struct cg_measure *measure = &figures->measures.at[i];
		if (figures->measures.count > 1 && measure->title && !report->columns)
			width = UT_MAX(width + PERCENT_WIDTH + 1,
				       UT_MIN(ut_width(measure->title), LONGEST_TITLE)) -
				PERCENT_WIDTH - 1;
		struct cg_count largest = figures->all[i];
		ut_each (arc, &figures->arcs)
			largest = arc->count[i].samples > largest.samples ? arc->count[i] : largest;
		if (cli_shows_samples(measure) && !figures->is_difference)
			width = UT_MAX(width, digits_of(largest.samples, 10));
		else
			width = UT_MAX(
				width,
				UT_MAX(strlen(cli_amount(measure->scale.unit, largest.weight, true).text),
				       measure->scale.unit == CG_IN_EVENTS
					       ? 0
					       : AMOUNT - (measure->scale.unit != CG_IN_BYTES)) +
					figures->is_difference);
	}
	size_t needed = figures->is_comparison
				? COMPARISON_COLUMNS
				: 2 * figures->measures.count * (width + PERCENT_WIDTH + 2) + NAME_COLUMNS;
	bool is_one_figure = figures->measures.count == 1 || figures->is_difference;
	return is_one_figure || !report->columns || report->columns >= needed ? width + 1 : 0;
}

struct table table_create(struct report *report, const struct entries *entries)
{
	struct table table = {.report = report, .count_width = count_width_of(report)};
	for (size_t i = 0; entries && i < entries->shown.count; i++)
		widen_for(&table, entries->shown.at[i].node);
	if (!cg_groupings[report->query->group_by].is_within_image)
		table.image_width = 0;
	if (table.image_width)
		table.image_width =
			UT_MAX(UT_MIN(table.image_width, report->columns ? report->columns / 5 : 40),
			       strlen("image"));
	return table;
}

struct rows {
	const struct table *table;
	const struct entries *entries;
	const struct cg_count *sums; /* for each entry; or nullptr */
	void (*put)(struct table *table, uint32_t node, const void *context);
	const void *context;
};

static void put_rows(struct report *part, size_t first, size_t end, void *context)
{
	const struct rows *rows = context;
	struct table table = *rows->table;
	table.report = part;
	for (size_t i = first; i < end; i++) {
		table.running = rows->sums ? rows->sums + i * part->figures->measures.count : nullptr;
		rows->put(&table, rows->entries->shown.at[i].node, rows->context);
	}
}

void table_put_entries(struct table *table, const struct entries *entries,
		       void (*put)(struct table *table, uint32_t node, const void *context),
		       const void *context)
{
	const struct report *report = table->report;
	UT_AUTO struct cg_count *sums =
		report->options->accumulates ? entries_running_totals(report, entries) : nullptr;
	report_put_items(report, entries->shown.count, put_rows,
			 &(struct rows){table, entries, sums, put, context});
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
	if (compares_amounts(report))
		ut_puts(report->out,
			"Percentages are of the whole base; ? marks a change within the noise\n");
	ut_putc(report->out, '\n');
	cli_lines_free(&lines);
}

void table_footer(const struct report *report, const struct entries *entries)
{
	if (!entries->below_threshold || report->options->omits_header)
		return;
	const struct cg_measure *measure = report_measure(report);
	struct cg_count self = entries->self_below_threshold;
	ut_printf(report->out, "\nLeft out: %s below %g%%, with %s %s%s; -t 0 shows all.\n",
		  ut_grouped(entries->below_threshold).text, report->threshold,
		  cli_figure(measure, self).text, cli_shows_samples(measure) ? "self sample" : "of their own",
		  cli_shows_samples(measure) ? ut_plural(self.samples) : "");
}

void table_rule(struct table *table)
{
	ut_put_repeated(table->report->out, '-',
			table->report->columns ? UT_MIN(table->report->columns, 79) : 79);
	table_end_line(table);
}

/* Of one event's columns. */
static size_t event_width(const struct table *table)
{
	return table->count_width + PERCENT_WIDTH + 1;
}

size_t table_figure_width(const struct table *table)
{
	const struct cg_figures *figures = table->report->figures;
	if (figures->is_difference)
		return event_width(table) + 1;
	if (compares_amounts(table->report))
		return AMOUNT_WIDTH + PERCENT_WIDTH + 3 + 2 * table->count_width;
	if (figures->is_comparison)
		return 3 * PERCENT_WIDTH + 2 + 2 * table->count_width;
	return figures->measures.count * event_width(table);
}

void table_event_titles(struct table *table, unsigned count)
{
	const struct cg_figures *figures = table->report->figures;
	if (figures->is_comparison || figures->measures.count == 1)
		return;
	for (size_t i = 0; i < count * figures->measures.count; i++) {
		UT_AUTO char *event = ut_printable(figures->measures.at[i % figures->measures.count].title);
		ut_shorten(event, event_width(table) - 1);
		table_indent(table, event_width(table) - !i - ut_width(event));
		ut_puts(table->report->out, event);
	}
	table_end_line(table);
}

void table_figure_title(struct table *table, const char *title)
{
	const struct cg_figures *figures = table->report->figures;
	struct ut_output *out = table->report->out;
	int count_width = (int)table->count_width;
	if (figures->is_difference) {
		ut_printf(out, "%*s%*s ", count_width, title, PERCENT_WIDTH + 1, "%");
	} else if (compares_amounts(table->report)) {
		ut_printf(out, "%*s+-%*s%*s%*s ", AMOUNT_WIDTH - 1, title, PERCENT_WIDTH + 1, "%",
			  count_width, count_width ? "base" : "", count_width, count_width ? "new" : "");
	} else if (figures->is_comparison) {
		ut_printf(out, "%6s+-%7s%7s%*s%*s ", title, "base%", "new%", count_width,
			  count_width ? "base" : "", count_width, count_width ? "new" : "");
	} else {
		for (size_t i = 0; i < figures->measures.count; i++)
			ut_printf(out, "%*s%*s ", count_width ? count_width : PERCENT_WIDTH - 1, title,
				  count_width ? PERCENT_WIDTH : 1, "%");
	}
	table->used += table_figure_width(table);
}

static void put_coloured(struct report *report, const char *colour)
{
	if (report->has_colour && colour)
		ut_puts(report->out, colour);
}

static void put_right(struct table *table, const char *text)
{
	ut_put_repeated(table->report->out, ' ',
			table->count_width - UT_MIN(strlen(text), table->count_width));
	ut_puts(table->report->out, text);
}

static void put_count(struct table *table, const struct cg_count *counts, unsigned number)
{
	const struct cg_measure *measure = &table->report->figures->measures.at[number];
	if (table->count_width && cli_shows_samples(measure))
		ut_put_number(table->report->out, counts[number].samples, table->count_width);
	else if (table->count_width && measure->scale.unit == CG_IN_EVENTS)
		ut_put_number(table->report->out, counts[number].weight, table->count_width);
	else if (table->count_width)
		put_right(table, cli_amount(measure->scale.unit, counts[number].weight, true).text);
}

static void end_figure(struct report *report, const char *colour, char mark)
{
	put_coloured(report, colour ? reset : nullptr);
	ut_putc(report->out, mark);
}

static void put_sides(struct table *table, const struct cg_count *counts, const struct cg_count *shares)
{
	struct report *report = table->report;
	if (report->figures->compares_shares) {
		ut_put_percent(report->out, cg_share(report->figures, shares, CG_BASE), PERCENT_WIDTH);
		ut_put_percent(report->out, cg_share(report->figures, shares, CG_MAIN), PERCENT_WIDTH);
		put_count(table, counts, CG_BASE);
		put_count(table, counts, CG_MAIN);
	} else if (table->count_width && !report->figures->is_difference) {
		put_right(table, compared_amount(report->figures, shares, CG_BASE, true).text);
		put_right(table, compared_amount(report->figures, shares, CG_MAIN, true).text);
	}
}

static void put_change(struct table *table, const struct cg_count *counts, const struct cg_count *shares,
		       bool is_significant, bool is_estimated)
{
	struct report *report = table->report;
	double change = cg_change(report->figures, shares);
	bool is_noise = !is_significant && report_compares(report);
	const char *colour = is_noise ? faint : (change >= 0.5 ? red : (change <= -0.5 ? green : nullptr));
	put_coloured(report, colour);
	if (report->figures->is_difference)
		put_right(table, cli_net_amount(report_measure(report), counts, true).text);
	else if (compares_amounts(report))
		ut_printf(report->out, "%*s", AMOUNT_WIDTH + 1,
			  compared_growth(report->figures, shares, true).text);
	ut_printf(report->out, " %+*.*f", PERCENT_WIDTH, change < 999.99 ? 2 : 0, change);
	put_sides(table, counts, shares);
	/* --normalize is for scripts that split the columns at blanks. */
	bool is_marked = is_noise && compares_amounts(report) && fabs(change) > 0;
	end_figure(report, colour, (char)(is_marked ? '?' : (is_estimated ? '~' : ' ')));
	table->used += table_figure_width(table);
}

static void put_share(struct table *table, const struct cg_count *counts, unsigned measure, double share,
		      bool is_estimated)
{
	const char *colour = share >= 10 ? red : (share >= 2 ? yellow : nullptr);
	put_coloured(table->report, colour);
	put_count(table, counts, measure);
	ut_put_percent(table->report->out, share, PERCENT_WIDTH);
	end_figure(table->report, colour, is_estimated ? '~' : ' ');
}

static void put_figure(struct table *table, const struct cg_count *counts, const struct cg_count *shares,
		       struct cg_spread spread, bool is_estimated)
{
	const struct cg_figures *figures = table->report->figures;
	if (figures->is_comparison) {
		put_change(table, counts, shares, cg_is_significant(figures, shares, spread), is_estimated);
		return;
	}
	for (unsigned i = 0; i < figures->measures.count; i++)
		put_share(table, counts, i, cg_share(figures, shares, i), is_estimated);
	table->used += table_figure_width(table);
}

void table_figure(struct table *table, const struct cg_count *counts, bool is_estimated)
{
	if (counts)
		put_figure(table, counts, counts, table->report->figures->spread, is_estimated);
	else
		table_indent(table, table_figure_width(table));
}

void table_varying_figure(struct table *table, const struct cg_count *counts, struct cg_spread spread,
			  bool is_estimated)
{
	put_figure(table, counts, counts, spread, is_estimated);
}

void table_self(struct table *table, uint32_t node)
{
	const struct cg_node *entry = report_node(table->report, node);
	table_varying_figure(table, entry->self, entry->self_spread, table->report->figures->is_estimated);
}

void table_total(struct table *table, uint32_t node)
{
	const struct cg_node *entry = report_node(table->report, node);
	table_varying_figure(table, report_total(table->report, node), entry->total_spread,
			     entry->is_estimated);
}

void table_significant_change(struct table *table, const struct cg_count *counts)
{
	put_change(table, counts, counts, true, table->report->figures->has_estimated_chains);
}

void table_part_figure(struct table *table, const struct cg_count *part, const struct cg_count *whole,
		       bool is_estimated)
{
	for (unsigned i = 0; i < table->report->figures->measures.count; i++)
		put_share(table, part, i, ut_percent(part[i].weight, whole[i].weight), is_estimated);
	table->used += table_figure_width(table);
}

void table_arc_figure(struct table *table, const struct cg_arc *arc)
{
	struct cg_count capped[CG_MOST_MEASURES];
	cg_cap_arc(table->report->figures, arc, capped);
	put_figure(table, arc->count, capped, report_node(table->report, arc->callee)->total_spread,
		   table->report->figures->is_estimated);
}

void table_running_total(struct table *table, bool is_shown)
{
	if (table->report->options->accumulates)
		table_figure(table, is_shown ? table->running : nullptr, false);
}

static void put_column(struct table *table, const char *text, size_t width)
{
	if (!width)
		return;
	UT_AUTO char *cut = table->report->columns ? ut_strdup(text) : nullptr;
	if (cut)
		ut_shorten(cut, width);
	table_indent(table, 1);
	ut_put_padded(table->report->out, cut ? cut : text, width);
	table->used += width;
	table_indent(table, 1);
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
	UT_AUTO char *location = table->location_width ? report_location(table->report, node) : nullptr;
	put_column(table, location ? location : "", table->location_width);
	put_column(table, report_image_label(table->report, name->image), table->image_width);
	table_indent(table, 1);
}

static size_t room_left(const struct table *table, size_t reserve)
{
	enum { LEAST = 8 };
	size_t columns = table->report->columns;
	return UT_MAX(columns - UT_MIN(columns, table->used + reserve), LEAST);
}

void table_text(struct table *table, const char *text, enum style style, size_t reserve)
{
	static const char *const codes[] = {[STRONG] = "\033[1m", [FAINT] = faint};
	struct report *report = table->report;
	if (!report->columns) {
		ut_puts(report->out, text);
		return;
	}
	UT_AUTO char *cut = ut_strdup(text);
	ut_shorten(cut, room_left(table, reserve));
	put_coloured(report, codes[style]);
	ut_puts(report->out, cut);
	put_coloured(report, style ? reset : nullptr);
	table->used += ut_width(cut);
}

void table_name(struct table *table, uint32_t node, enum style style, size_t reserve)
{
	struct report *report = table->report;
	UT_AUTO char *cut =
		report->columns ? report_brief_label(report, node, room_left(table, reserve)) : nullptr;
	table_text(table, cut ? cut : report_shown_label(report, node), style, reserve);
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

void table_end_with_callers(struct table *table, const char *opening, const uint32_t *callers, size_t count)
{
	enum { CHAIN_COLUMNS = 140 };
	struct report *report = table->report;
	UT_AUTO char *text = ut_strdup(opening);
	for (size_t i = 0; i < count; i++) {
		size_t room = report->columns && !i ? room_left(table, ut_width(text) + strlen(" <-  <- ..."))
						    : SIZE_MAX;
		UT_AUTO char *caller = report_brief_label(report, callers[i], UT_MIN(room, TABLE_BRIEF_NAME));
		bool fits =
			!i || ut_width(text) + ut_width(caller) + (report->columns ? table->used + 12 : 0) <
				      (report->columns ? report->columns : CHAIN_COLUMNS);
		ut_append(&text, " <- %s", fits ? caller : "...");
		if (!fits)
			break;
	}
	table_text(table, text, FAINT, 0);
	table_end_line(table);
}
