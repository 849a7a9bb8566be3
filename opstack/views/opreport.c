/* The layout of `opreport --callgraph`, for the scripts that were written against it. */
#include <inttypes.h>
#include <stdio.h>

#include "libcli/advice.h"
#include "libcli/amount.h"
#include "libutil/sort.h"
#include "opstack/entries.h"

struct layout {
	struct report *report;
	bool has_images, has_apps;
	int address_digits;
};

struct line {
	uint64_t rank;
	uint32_t node;
	bool is_self;
	struct cg_count count;
};
typedef UT_VECTOR(struct line) lines;

static void put_field(struct ut_output *out, const char *text, size_t width)
{
	ut_put_padded(out, text, width - 1);
	ut_putc(out, ' ');
}

/* Readers split these fields at blanks. */
static void put_word(struct ut_output *out, const char *text, size_t width)
{
	if (!strchr(text, ' ')) {
		put_field(out, *text ? text : "-", width);
		return;
	}
	UT_AUTO char *word = ut_strdup(text);
	for (char *blank = word; (blank = strchr(blank, ' '));)
		*blank = '_';
	put_field(out, word, width);
}

static void put_figure(const struct report *report, struct cg_count count, uint64_t whole, size_t count_width,
		       size_t percent_width)
{
	struct ut_output *out = report->out;
	char text[32];
	snprintf(text, sizeof(text), "%" PRIu64,
		 report_measure(report)->scale.is_unsampled ? count.weight : count.samples);
	put_field(out, text, count_width);
	double percent = ut_percent(count.weight, whole);
	if (!count.weight)
		strcpy(text, "      0");
	else if (percent <= 0.001)
		snprintf(text, sizeof(text), "%7.1e", percent);
	else
		snprintf(text, sizeof(text), "%7.*f", percent < 99.99995 ? 4 : 3, percent);
	put_field(out, text, percent_width);
}

static void put_line(const struct layout *layout, const struct line *line, uint64_t whole,
		     struct cg_count *running)
{
	struct report *report = layout->report;
	struct ut_output *out = report->out;
	const struct cg_name *name = report_node(report, line->node)->name;
	if (report->options->shows_addresses)
		ut_printf(out, "%0*" PRIx64 " ", layout->address_digits, name->address);
	put_figure(report, line->count, whole, 9, 9);
	cg_add(running, line->count);
	if (report->options->accumulates)
		put_figure(report, *running, whole, 14, 11);
	UT_AUTO char *location =
		report->query->wants_locations ? report_location(report, line->node) : nullptr;
	if (location)
		put_word(out, location, 28);
	else if (report->query->wants_locations)
		put_field(out, "(no location information)", 28);
	if (layout->has_images)
		put_word(out, report_image_label(report, name->image), 25);
	if (layout->has_apps) {
		UT_AUTO char *app =
			ut_printable(report_app(report, line->node) ? report_app(report, line->node) : "");
		put_word(out, app, 25);
	}
	ut_puts(out, report_label(report, line->node));
	ut_puts(out, line->is_self ? " [self]\n" : "\n");
}

static void put_neighbours(const struct layout *layout, uint32_t id, bool are_callers, lines *list)
{
	struct report *report = layout->report;
	const struct cg_node *node = report_node(report, id);
	list->count = 0;
	ut_each (arc, are_callers ? &node->callers : &node->callees)
		ut_push(list,
			{0, are_callers ? (*arc)->caller : (*arc)->callee, false, (*arc)->count[CG_MAIN]});
	if (!are_callers)
		ut_push(list, {0, id, true, node->self[CG_MAIN]});
	uint64_t sum = 0;
	ut_each (line, list) {
		line->rank = are_callers ? line->count.samples : ~line->count.samples;
		sum += line->count.weight;
	}
	ut_sort_keyed(list);
	struct cg_count running = {};
	ut_each (line, list) {
		if (!line->is_self && ut_percent(line->count.weight, sum) < report->threshold)
			continue;
		ut_puts(report->out, "  ");
		put_line(layout, line,
			 report->options->has_global_percent ? report->figures->all[CG_MAIN].weight : sum,
			 &running);
	}
}

static void put_rule(struct ut_output *out)
{
	ut_put_repeated(out, '-', 79);
	ut_putc(out, '\n');
}

static void put_titles(const struct layout *layout)
{
	struct report *report = layout->report;
	UT_AUTO char *inputs = cli_describe_inputs(report_measure(report));
	UT_AUTO char *source = ut_printable(inputs), *event = ut_printable(report_measure(report)->event);
	struct cg_scale scale = report_measure(report)->scale;
	struct cg_count all = report->figures->all[CG_MAIN];
	ut_printf(report->out, "CPU: as recorded in %s\nCounted %s events count %" PRIu64 "\n", source, event,
		  scale.is_unsampled ? 1 : all.weight / UT_MAX(all.samples, 1));
	const struct {
		bool is_shown;
		const char *title;
		size_t width;
	} columns[] = {
		{report->options->shows_addresses, "vma", (size_t)layout->address_digits + 1},
		{true, scale.is_unsampled ? cli_unit_name(scale.unit) : "samples", 9},
		{true, "%", 9},
		{report->options->accumulates, "cum. samples", 14},
		{report->options->accumulates, "cum. %", 11},
		{report->query->wants_locations, "linenr info", 28},
		{layout->has_images, "image name", 25},
		{layout->has_apps, "app name", 25},
	};
	for (size_t i = 0; i < UT_COUNT(columns); i++)
		if (columns[i].is_shown)
			put_field(report->out, columns[i].title, columns[i].width);
	ut_puts(report->out, "symbol name\n");
}

bool write_opreport(struct report *report, struct ut_error *)
{
	const struct cg_figures *figures = report->figures;
	struct layout layout = {report, false, cg_separates(report->query, CG_APART_APP), 8};
	ut_each (node, &figures->nodes) {
		layout.has_images |= node->name->image != figures->nodes.at[0].name->image;
		layout.address_digits = node->name->address > UINT32_MAX ? 16 : layout.address_digits;
	}
	struct entries entries = entries_choose(report, BY_SELF_OR_ZERO, report->threshold);
	entries_sort(report, &entries);
	report_prepare_labels(report);
	if (!report->options->omits_header)
		put_titles(&layout);
	put_rule(report->out);
	lines list = {};
	struct cg_count running = {};
	ut_each (entry, &entries.shown) {
		put_neighbours(&layout, entry->node, true, &list);
		put_line(&layout,
			 &(struct line){.node = entry->node,
					.count = report_node(report, entry->node)->self[CG_MAIN]},
			 figures->all[CG_MAIN].weight, &running);
		put_neighbours(&layout, entry->node, false, &list);
		put_rule(report->out);
	}
	free(list.at);
	free(entries.shown.at);
	return true;
}
