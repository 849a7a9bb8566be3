#include "opstack/listing/listing.h"

#include <stdarg.h>

#include "libutil/sort.h"
#include "libutil/text.h"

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

bool listing_enter(struct listing *listing, uint32_t detail)
{
	listing->function = &listing->details->figures->nodes.at[detail];
	if (listing->function->name->outer)
		return false;
	memset(listing->self, 0, sizeof(listing->self));
	add_selfs(listing->details->figures, listing->function, listing->self);
	return true;
}

static bool is_instruction(const struct cg_node *node)
{
	return node->name->form == CG_INSTRUCTION;
}

/* Instructions may lie below lines. Those of another build are of no use. */
static void find_parts(const struct listing *listing, const struct cg_node *node, bool wants_instructions,
		       listing_parts *parts)
{
	const struct cg_figures *figures = listing->details->figures;
	ut_each (arc, &node->callees) {
		const struct cg_node *part = &figures->nodes.at[(*arc)->callee];
		if (!is_inlined_at(part, node))
			continue;
		if (wants_instructions && !is_instruction(part))
			find_parts(listing, part, true, parts);
		if (wants_instructions != is_instruction(part) ||
		    (wants_instructions &&
		     ut_compare_text(part->name->symbol_file, listing->function->name->symbol_file)))
			continue;
		ut_push(parts, {wants_instructions ? part->name->symbol_address : part->name->line, part});
		add_selfs(figures, part, ut_last(parts).self);
	}
}

listing_parts listing_lines_of(const struct listing *listing, const struct cg_node *node)
{
	listing_parts parts = {};
	find_parts(listing, node, false, &parts);
	ut_sort_keyed(&parts);
	return parts;
}

listing_parts listing_instructions(const struct listing *listing)
{
	listing_parts parts = {};
	find_parts(listing, listing->function, true, &parts);
	ut_sort_keyed(&parts);
	return parts;
}

static bool reaches(const struct listing *listing, const struct cg_count *part, const struct cg_count *whole)
{
	for (size_t i = 0; i < listing->details->figures->measures.count; i++)
		if (part[i].samples && ut_percent(part[i].weight, whole[i].weight) >= listing->threshold)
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

struct listing_row listing_row_of(const struct listing *listing, const struct listing_part *part)
{
	if (!part)
		return (struct listing_row){};
	return (struct listing_row){part->node, .self = part->self, .total = part->node->total,
				    .style = listing_is_hot(listing, part) ? STRONG : PLAIN};
}

void listing_fold(struct listing *listing, const struct cg_count *self, size_t count, const char *kind)
{
	listing_say(listing, (struct listing_row){.self = self, .style = FAINT}, "   ... %s %s%s",
		    ut_grouped(count).text, kind, ut_plural(count));
}

void listing_put_rows(struct listing *listing, const struct listing_rows *rows)
{
	UT_AUTO bool *is_shown = ut_alloc(rows->count, sizeof(*is_shown));
	for (size_t i = 0; i < rows->count; i++)
		is_shown[i] = listing->threshold == 0 || i == rows->kept ||
			      (rows->parts[i] && listing_is_hot(listing, rows->parts[i]));
	widen(is_shown, rows->count, rows->margin);
	for (size_t i = 0; i < rows->count;) {
		if (is_shown[i]) {
			rows->put(rows->context, i, i && !is_shown[i - 1]);
			i++;
			continue;
		}
		struct cg_count self[CG_MOST_MEASURES] = {};
		size_t start = i;
		for (; i < rows->count && !is_shown[i]; i++)
			if (rows->parts[i])
				cg_add_all(listing->details->figures, self, rows->parts[i]->self);
		listing_fold(listing, self, i - start, rows->kind);
	}
}

struct call {
	uint32_t key; /* the callee */
	struct cg_count counts[CG_MOST_MEASURES];
};
typedef UT_MAP(struct call) call_map;

/* A line may make its calls through its instructions. */
static void find_calls(const struct cg_figures *figures, const struct cg_node *node, call_map *calls)
{
	ut_each (arc, &node->callees) {
		const struct cg_node *callee = &figures->nodes.at[(*arc)->callee];
		struct cg_count counts[CG_MOST_MEASURES];
		cg_cap_arc(figures, *arc, counts);
		if (!callee->name->outer)
			cg_add_all(figures, ut_map_put(calls, (*arc)->callee)->counts, counts);
		else if (is_instruction(callee) && is_inlined_at(callee, node))
			find_calls(figures, callee, calls);
	}
}

void listing_callees(struct listing *listing, const struct cg_node *node, size_t indent,
		     const uint64_t *named)
{
	const struct cg_figures *figures = listing->details->figures;
	call_map calls = {};
	find_calls(figures, node, &calls);
	ut_each (call, &calls) {
		const struct cg_node *callee = &figures->nodes.at[call->key];
		if (!reaches(listing, call->counts, listing->function->total) ||
		    (named && callee->name->image == node->name->image && callee->name->address == *named))
			continue;
		const struct cg_name *shown = callee->parent == CG_NONE
						      ? callee->name
						      : report_node(listing->report, callee->parent)->name;
		UT_AUTO char *name = report_shown_text(listing->report, shown);
		listing_say(listing,
			    (struct listing_row){node, callee, .total = call->counts, .indent = indent},
			    "-> %s", name);
	}
	ut_map_free(&calls);
}

void listing_say(struct listing *listing, struct listing_row row, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	UT_AUTO char *text = ut_vformat(format, arguments);
	va_end(arguments);
	listing->put(listing, &row, text);
}

const struct sym_text *listing_text(const struct listing *listing, const char *file, uint64_t address)
{
	if (listing->report->options->omits_source)
		return nullptr;
	struct sym_image *image = listing->function->name->recorded;
	const struct sym_text *text =
		sym_image_text(image, address, file, cg_graph_recorded_by(listing->report->graph, image));
	if (listing->quoted && text->lines.count)
		ut_intern(listing->quoted, text->path);
	return text;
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
		const char *end = strlen(name) > LONGEST_NAME
					  ? strstr(name + strlen(name) - LONGEST_NAME, "::")
					  : nullptr;
		ut_append(&quote, " in %s%s", end ? ".." : "", end ? end : name);
	}
	const struct sym_text *text = source->file ? listing_text(listing, source->file, address) : nullptr;
	if (text && source->line && source->line <= text->lines.count) {
		const char *line = text->lines.at[source->line - 1];
		UT_AUTO char *expanded = ut_expand_tabs(line + strspn(line, " \t"));
		ut_append(&quote, "  %s", expanded);
	}
	return quote;
}
