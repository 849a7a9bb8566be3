#include "opstack/listing/listing.h"

#include <ctype.h>
#include <stdarg.h>

#include "libutil/sort.h"
#include "libutil/text.h"
#include "opstack/listing/choice.h"

enum { LEAST_FOLD = 8 };

static bool is_inlined_at(const struct cg_node *part, const struct cg_node *node)
{
	return part->name->outer == node->name;
}

static void add_selfs(const struct cg_figures *figures, const struct cg_node *node, struct cg_count *sums)
{
	cg_add_all(figures, sums, node->self);
	ut_each (arc, &node->callees)
		if (is_inlined_at(&figures->nodes.at[(*arc)->callee], node))
			add_selfs(figures, &figures->nodes.at[(*arc)->callee], sums);
}

listing_parts listing_parts_of(const struct listing *listing, const struct cg_node *node)
{
	const struct cg_figures *figures = listing->details.figures;
	listing_parts parts = {0};
	ut_each (arc, &node->callees) {
		const struct cg_node *part = &figures->nodes.at[(*arc)->callee];
		if (!is_inlined_at(part, node))
			continue;
		ut_push(&parts,
			{part->name->form == CG_INSTRUCTION ? part->name->symbol_address : part->name->line,
			 part});
		add_selfs(figures, part, ut_last(&parts).self);
	}
	ut_sort_keyed(&parts);
	return parts;
}

static bool reaches(const struct listing *listing, const struct cg_count *part, const struct cg_count *whole)
{
	for (size_t i = 0; i < listing->details.figures->measures.count; i++)
		if (part[i].samples &&
		    ut_percent(part[i].weight, whole[i].weight) >= listing->report->threshold)
			return true;
	return false;
}

bool listing_is_hot(const struct listing *listing, const struct listing_part *part)
{
	return reaches(listing, part->self, listing->self) ||
	       reaches(listing, part->node->total, listing->function->total);
}

/* Adds the rows near those that are shown, and gaps that are not worth folding. */
static void widen(bool *is_shown, size_t count, size_t context)
{
	for (size_t start = 0, end; start < count; start = end + 1) {
		for (end = start; end < count && !is_shown[end];)
			end++;
		size_t after = start ? context : 0, before = end < count ? context : 0;
		bool is_short = end - start < after + before + LEAST_FOLD;
		for (size_t i = start; i < end; i++)
			is_shown[i] = is_short || i < start + after || i >= end - before;
	}
}

static void put_titles(struct listing *listing)
{
	table_event_titles(&listing->table, 2);
	table_figure_title(&listing->table, "self");
	table_figure_title(&listing->table, "total");
	listing_say(listing, PLAIN, "%s",
		    report_compares(listing->report) ? " the new side's lines"
						     : " (% of all; within a function, % of it)");
}

static void put_figure(struct listing *listing, const struct cg_count *part, const struct cg_count *whole,
		       struct cg_spread spread, bool is_estimated)
{
	if (!part || !cg_has_samples(listing->details.figures, part))
		table_figure(&listing->table, NULL, false);
	else if (report_compares(listing->report))
		table_varying_figure(&listing->table, part, spread, is_estimated);
	else
		table_part_figure(&listing->table, part, whole, is_estimated);
}

void listing_figures(struct listing *listing, const struct listing_part *part)
{
	const struct cg_node *node = part ? part->node : listing->function;
	put_figure(listing, part ? part->self : NULL, listing->self, node->total_spread,
		   listing->details.figures->is_estimated);
	put_figure(listing, part ? part->node->total : NULL, listing->function->total, node->total_spread,
		   node->is_estimated);
}

void listing_fold(struct listing *listing, const struct cg_count *self, size_t count, const char *kind)
{
	put_figure(listing, self, listing->self, listing->function->total_spread,
		   listing->details.figures->is_estimated);
	table_figure(&listing->table, NULL, false);
	listing_say(listing, FAINT, "   ... %s %s%s", ut_grouped(count).text, kind, ut_plural(count));
}

void listing_put_rows(struct listing *listing, const struct listing_rows *rows)
{
	UT_AUTO bool *is_shown = ut_alloc(rows->count, sizeof(*is_shown));
	for (size_t i = 0; i < rows->count; i++)
		is_shown[i] = listing->report->threshold == 0 || i == rows->kept ||
			      (rows->parts[i] && listing_is_hot(listing, rows->parts[i]));
	widen(is_shown, rows->count, rows->margin);
	for (size_t i = 0; i < rows->count;) {
		if (is_shown[i]) {
			rows->put(rows->context, i, i && !is_shown[i - 1]);
			i++;
			continue;
		}
		struct cg_count self[CG_MOST_MEASURES] = {0};
		size_t start = i;
		for (; i < rows->count && !is_shown[i]; i++)
			if (rows->parts[i])
				cg_add_all(listing->details.figures, self, rows->parts[i]->self);
		listing_fold(listing, self, i - start, rows->kind);
	}
}

void listing_callees(struct listing *listing, const struct cg_node *node, size_t indent,
		     const uint64_t *named)
{
	const struct cg_figures *figures = listing->details.figures;
	ut_each (arc, &node->callees) {
		const struct cg_name *callee = figures->nodes.at[(*arc)->callee].name;
		struct cg_count counts[CG_MOST_MEASURES];
		cg_cap_arc(figures, *arc, counts);
		if (callee->outer || !reaches(listing, counts, listing->function->total) ||
		    (named && callee->image == node->name->image && callee->address == *named))
			continue;
		table_figure(&listing->table, NULL, false);
		put_figure(listing, counts, listing->function->total, node->total_spread,
			   figures->is_estimated);
		table_indent(&listing->table, indent);
		UT_AUTO char *name = report_brief_text(listing->report, callee);
		listing_say(listing, PLAIN, "-> %s", name);
	}
}

/* Would TEXT up to the colon at AT pass for an instruction's address? */
static bool is_like_address(const char *text, const char *at)
{
	const char *start = at;
	while (start > text && isxdigit((unsigned char)start[-1]))
		start--;
	return start < at && (start == text || start[-1] == ' ') && (!at[1] || at[1] == ' ');
}

UT_PRINTF(2, 0)
static char *make_printable(const struct listing *listing, const char *format, va_list arguments)
{
	UT_AUTO char *raw = ut_vformat(format, arguments);
	char *text = ut_printable(raw);
	for (char *at = text; listing->keeps_form && (at = strchr(at, ':')); at++) {
		if (!is_like_address(text, at))
			continue;
		size_t length = (size_t)(at - text);
		UT_AUTO char *plain = text;
		text = ut_format("%.*s %s", (int)length, plain, at);
		at = text + length + 1;
	}
	return text;
}

void listing_say(struct listing *listing, enum style style, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	UT_AUTO char *text = make_printable(listing, format, arguments);
	va_end(arguments);
	table_text(&listing->table, text, *text ? style : PLAIN, 0);
	table_end_line(&listing->table);
}

void listing_remark(struct listing *listing, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	UT_AUTO char *text = make_printable(listing, format, arguments);
	va_end(arguments);
	ut_printf(listing->report->out, "%s.\n", text);
}

const struct sym_text *listing_text(const struct listing *listing, const char *file, uint64_t address)
{
	if (listing->report->options->omits_source)
		return NULL;
	struct sym_image *image = listing->function->name->recorded;
	return sym_image_text(image, address, file, cg_graph_recorded_by(listing->report->graph, image));
}

char *listing_quote(const struct listing *listing, const struct sym_source *source, uint64_t address)
{
	enum { LONGEST_NAME = 40 };
	const struct cg_query *query = listing->report->query;
	char *quote = source->file && source->line
			      ? ut_format("%s:%u",
					  query->long_filenames ? source->file : ut_base_name(source->file),
					  source->line)
			      : ut_strdup("(no line)");
	if (source->inlined) {
		UT_AUTO char *brief = report_brief_text(
			listing->report, &(struct cg_name){listing->function->name->image, source->inlined,
							   .form = CG_INLINED});
		UT_AUTO char *name = ut_printable(brief);
		/* The end of a long name says more than its namespaces do. */
		const char *end =
			strlen(name) > LONGEST_NAME ? strstr(name + strlen(name) - LONGEST_NAME, "::") : NULL;
		ut_append(&quote, " in %s%s", end ? ".." : "", end ? end : name);
	}
	const struct sym_text *text = source->file ? listing_text(listing, source->file, address) : NULL;
	if (text && source->line && source->line <= text->lines.count) {
		const char *line = text->lines.at[source->line - 1];
		UT_AUTO char *expanded = ut_expand_tabs(line + strspn(line, " \t"));
		ut_append(&quote, "  %s", expanded);
	}
	return quote;
}

static void put_heading(struct listing *listing, uint32_t node)
{
	struct report *report = listing->report;
	const struct cg_node *function = listing->function;
	table_rule(&listing->table);
	table_varying_figure(&listing->table, listing->self, report_node(report, node)->self_spread,
			     report->figures->is_estimated);
	table_varying_figure(&listing->table, function->total, function->total_spread,
			     function->is_estimated);
	listing_say(listing, STRONG, " %s in %s", report_label(report, node),
		    report_image_label(report, function->name->image));
	table_end_line(&listing->table);
}

bool listing_write(struct report *report, enum cg_grouping by, void (*put)(struct listing *listing),
		   struct ut_error *error)
{
	size_t left_out;
	struct entries entries = listing_choose(report, &left_out);
	if (!entries.shown.count && report->options->kept_entries.count)
		return listing_fail_to_find(report, error);
	UT_AUTO bool *wanted = ut_alloc(report->figures->nodes.count, sizeof(*wanted));
	ut_each (entry, &entries.shown)
		wanted[entry->node] = true;
	struct listing listing = {
		report, details_create(report->graph, &(struct cg_detail_options){by, wanted, true}),
		table_create(report, NULL), .keeps_form = by == CG_BY_INSTRUCTION};
	const struct details *details = &listing.details;
	table_header(report);
	if (!report->options->omits_header)
		put_titles(&listing);
	ut_each (entry, &entries.shown) {
		for (uint32_t i = details->starts[entry->node]; i < details->starts[entry->node + 1]; i++) {
			listing.function = &details->figures->nodes.at[details->nodes[i]];
			if (listing.function->name->outer)
				continue;
			memset(listing.self, 0, sizeof(listing.self));
			add_selfs(details->figures, listing.function, listing.self);
			put_heading(&listing, entry->node);
			if (listing.function->name->recorded)
				put(&listing);
		}
	}
	if (left_out && !report->options->omits_header)
		ut_printf(report->out,
			  "\nLeft out: %s lighter function%s; name them with -i, or show all with -t 0.\n",
			  ut_grouped(left_out).text, ut_plural(left_out));
	details_free(&listing.details);
	free(entries.shown.at);
	return true;
}
