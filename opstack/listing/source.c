/* A function's source text with its figures, its calls, and what is inlined into it. */
#include "libutil/text.h"
#include "opstack/listing/listing.h"

enum { CONTEXT = 2, NUMBER_WIDTH = 6, MARGIN = NUMBER_WIDTH + 2, INDENT = 2, DEEPEST_INDENT = 12 };

/* The lines of one file that a function has. */
struct stretch {
	const char *file;
	uint32_t first, last;
	listing_parts parts;
};

/* A standard library's wrapper around a wrapper, which only hands all the samples of OUTER on. */
static bool only_passes_on(const struct listing *listing, const struct cg_node *outer,
			   const struct cg_node *node)
{
	const struct cg_figures *figures = listing->details->figures;
	const struct cg_node *inner =
		node->callees.count == 1 ? &figures->nodes.at[node->callees.at[0]->callee] : nullptr;
	return listing->threshold > 0 && inner && inner->name->outer && inner->name->form != CG_INSTRUCTION &&
	       !cg_has_samples(figures, node->self) && outer->callees.count == 1 && outer->name->file &&
	       sym_is_systems_source(outer->name->file) && node->name->file &&
	       sym_is_systems_source(node->name->file);
}

/* What is inlined at NODE, and what it calls. */
static void put_below(struct listing *listing, const struct cg_node *node, size_t indent)
{
	listing_callees(listing, node, indent, nullptr);
	listing_parts parts = listing_lines_of(listing, node);
	ut_each (part, &parts) {
		const struct cg_name *name = part->node->name;
		if (!listing_is_hot(listing, part))
			continue;
		if (only_passes_on(listing, node, part->node)) {
			put_below(listing, part->node, indent);
			continue;
		}
		struct listing_row row = listing_row_of(listing, part);
		row.indent = indent;
		row.style = FAINT;
		UT_AUTO char *quote = listing_quote(
			listing, &(struct sym_source){name->function->text, .file = name->file, name->line},
			name->symbol_address);
		listing_say(listing, row, "| %s", quote);
		put_below(listing, part->node, indent + INDENT);
	}
	free(parts.at);
}

static void put_line(struct listing *listing, uint32_t number, const struct listing_part *part,
		     const char *line)
{
	UT_AUTO char *text = ut_expand_tabs(line);
	listing_say(listing, listing_row_of(listing, part), "%*u%s%s", NUMBER_WIDTH, number,
		    *text ? "  " : "", text);
	if (part)
		put_below(listing, part->node, MARGIN + UT_MIN(strspn(text, " "), DEEPEST_INDENT) + INDENT);
}

struct excerpt {
	struct listing *listing;
	const struct sym_text *text;
	uint32_t first;
	const struct listing_part **parts; /* for each line from `first` on, or nullptr */
};

static void put_row(void *context, size_t row, bool)
{
	const struct excerpt *excerpt = context;
	uint32_t number = excerpt->first + (uint32_t)row;
	put_line(excerpt->listing, number, excerpt->parts[row], excerpt->text->lines.at[number - 1]);
}

static void put_with_text(struct listing *listing, const struct stretch *stretch, const struct sym_text *text)
{
	uint32_t first = stretch->first - UT_MIN(stretch->first - 1, (uint32_t)CONTEXT);
	size_t count = stretch->last - first + 1;
	UT_AUTO const struct listing_part **parts = ut_alloc(count, sizeof(*parts));
	ut_each (part, &stretch->parts)
		parts[part->key - first] = part;
	struct excerpt excerpt = {listing, text, first, parts};
	listing_put_rows(listing, &(struct listing_rows){"line", parts, count, CONTEXT,
							 stretch->first - first, put_row, &excerpt});
}

static void put_without_text(struct listing *listing, const struct stretch *stretch)
{
	size_t folded = 0;
	struct cg_count self[CG_MOST_MEASURES] = {};
	ut_each (part, &stretch->parts) {
		if (listing_is_hot(listing, part)) {
			put_line(listing, (uint32_t)part->key, part, "");
		} else {
			cg_add_all(listing->details->figures, self, part->self);
			folded++;
		}
	}
	if (folded)
		listing_fold(listing, self, folded, "lighter line");
}

/* Widens the stretch to the function's first and last lines. */
static void find_ends(const struct listing *listing, struct stretch *stretch, const struct sym_text *text)
{
	const struct cg_name *function = listing->function->name;
	if (!ut_compare_text(function->file, stretch->file) && function->line)
		stretch->first = UT_MIN(stretch->first, function->line);
	if (!cg_name_has_address(function) || sym_image_record(function->recorded)->kind == SYM_GIVEN) {
		stretch->last = (uint32_t)UT_MIN(stretch->last + (size_t)CONTEXT, text->lines.count);
		return;
	}
	struct sym_code code = {};
	sym_sources sources = {};
	sym_code_read(&code, function->recorded, function->address);
	for (size_t i = 0; !i || i < code.instructions.count; i++) {
		sym_image_sources(function->recorded, i ? code.instructions.at[i].address : function->address,
				  SYM_LINES | SYM_INLINES, &sources);
		uint32_t line = sources.at->line;
		if (ut_compare_text(sources.at->file, stretch->file) || !line || line > text->lines.count)
			continue;
		stretch->first = i ? stretch->first : UT_MIN(stretch->first, line);
		stretch->last = UT_MAX(stretch->last, line);
	}
	free(sources.at);
	sym_code_free(&code);
}

static void put_stretch(struct listing *listing, struct stretch *stretch)
{
	stretch->first = (uint32_t)stretch->parts.at->key;
	stretch->last = (uint32_t)ut_last(&stretch->parts).key;
	const struct sym_text *text =
		listing_text(listing, stretch->file, stretch->parts.at->node->name->symbol_address);
	bool has_text = text && text->lines.count >= stretch->last;
	listing_say(listing, (struct listing_row){.style = FAINT}, " %s",
		    has_text ? text->path : stretch->file);
	if (text && text->remark)
		listing_remark(listing, "%s%s",
			       text->lines.count ? "Take care: " : "No text: ", text->remark);
	if (text && text->lines.count && !has_text)
		listing_remark(listing, "No text: %s has only %zu lines, so it is not what was compiled",
			       text->path, text->lines.count);
	if (has_text) {
		find_ends(listing, stretch, text);
		put_with_text(listing, stretch, text);
	} else {
		put_without_text(listing, stretch);
	}
}

void list_source(struct listing *listing)
{
	listing_parts parts = listing_lines_of(listing, listing->function);
	UT_VECTOR(struct stretch) stretches = {};
	ut_each (part, &parts) {
		const char *file = part->node->name->file;
		size_t i = 0;
		while (part->key && i < stretches.count && strcmp(stretches.at[i].file, file) != 0)
			i++;
		if (part->key && i == stretches.count)
			ut_push(&stretches, {file});
		if (part->key)
			ut_push(&stretches.at[i].parts, *part);
	}
	ut_each (stretch, &stretches) {
		put_stretch(listing, stretch);
		free(stretch->parts.at);
	}
	for (size_t i = 0; i < parts.count && !parts.at[i].key; i++) {
		listing_say(listing, listing_row_of(listing, &parts.at[i]),
			    ut_compare_text(parts.at[i].node->name->text, CG_CHANGED_LINES)
				    ? " (no line)"
				    : " (the base's lines that have changed, or whose text is gone)");
		put_below(listing, parts.at[i].node, MARGIN);
	}
	if (!stretches.count) {
		struct sym_status status = sym_image_status(listing->function->name->recorded);
		const char *cause = status.dwarf_fault ? status.dwarf_fault : status.advice;
		listing_remark(listing, "No lines: %s%s", cause ? cause : "there is no DWARF for this code",
			       status.has_code ? "; --format=asm needs none" : "");
	}
	free(stretches.at);
	free(parts.at);
}
