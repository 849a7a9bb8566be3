/* A function's instructions with their figures, lines, targets and loops. */
#include <inttypes.h>
#include <stdio.h>

#include "libutil/sort.h"
#include "libutil/text.h"
#include "opstack/listing/listing.h"
#include "opstack/listing/loops.h"

enum { CONTEXT = 4, INDENT = 4 };

/* One stretch of a function's code. */
struct page {
	struct listing *listing;
	struct sym_code code;
	size_t first, count; /* of the instructions that have `words` and `loops` */
	struct sym_disassembly *words;
	struct loop_mark *loops;
	const struct listing_part **parts; /* for each instruction, or nullptr */
	const struct listing_part *hottest;
	size_t first_row; /* the instruction with which the listing starts */
	int address_width;
	sym_sources sources;
	struct sym_source outer, inner; /* the lines that were given last */
};

struct rows {
	size_t start, end;
};

static struct sym_image *image_of(const struct page *page)
{
	return page->listing->function->name->recorded;
}

/* Code without symbols can be megabytes in one stretch, of which little is shown. */
static const char *decode_around(struct page *page, size_t i)
{
	enum { LONGEST_WHOLE = 1 << 15, WINDOW = 1 << 12, BEFORE = 1 << 10 };
	const char *failure = nullptr;
	if (i >= page->first && i - page->first < page->count)
		return nullptr;
	struct sym_code window = page->code;
	bool is_whole = window.instructions.count <= LONGEST_WHOLE;
	page->first = is_whole ? 0 : i - UT_MIN(i, (size_t)BEFORE);
	page->count = window.instructions.count =
		UT_MIN(window.instructions.count - page->first, is_whole ? SIZE_MAX : (size_t)WINDOW);
	window.instructions.at += page->first;
	free(page->words);
	free(page->loops);
	page->words = sym_code_disassemble(&window, &failure);
	page->loops = page->words ? loops_find(&window, page->words) : nullptr;
	return failure;
}

/* For a row between instruction I and the one before. */
static struct loop_mark passing_mark(const struct page *page, size_t i)
{
	struct loop_mark mark = {};
	for (size_t lane = 0; lane < LOOP_LANES; lane++)
		mark.margin[lane] =
			(char)(i > page->first && strchr("/|", page->loops[i - page->first - 1].margin[lane])
				       ? '|'
				       : ' ');
	return mark;
}

static void put_source(struct page *page, size_t i, const struct sym_source *source, struct sym_source *last,
		       int indent)
{
	if (!source->file || !source->line ||
	    (source->line == last->line && !ut_compare_text(source->file, last->file)))
		return;
	*last = *source;
	page->inner = *source;
	struct loop_mark mark = passing_mark(page, i);
	UT_AUTO char *quote = listing_quote(page->listing, source, page->code.instructions.at[i].address);
	listing_say(page->listing, (struct listing_row){.margin = mark.margin, .style = FAINT}, " %*s%s",
		    indent, "", quote);
}

/* The user's line, and the innermost one that is inlined at it. */
static void put_sources(struct page *page, size_t i)
{
	sym_image_sources(image_of(page), page->code.instructions.at[i].address, SYM_LINES | SYM_INLINES,
			  &page->sources);
	if (page->sources.count > 1)
		put_source(page, i, page->sources.at, &page->outer, 0);
	put_source(page, i, &ut_last(&page->sources), &page->inner, page->sources.count > 1 ? 2 : 0);
	page->outer = *page->sources.at;
}

static void append_name(const struct page *page, const char *symbol, uint64_t offset, char **text)
{
	const struct cg_image *image = page->listing->function->name->image;
	UT_AUTO char *name = symbol ? report_brief_text(page->listing->report,
							&(struct cg_name){image, symbol, .form = CG_FUNCTION})
				    : ut_strdup(image->name);
	ut_append(text, offset ? "%s<%s+0x%" PRIx64 ">" : "%s<%s>", ut_ends_with(*text, " ") ? "" : " ", name,
		  offset);
}

static void append_target(const struct page *page, const struct sym_disassembly *words, char **text)
{
	if (words->symbol) {
		append_name(page, words->symbol, 0, text);
	} else if (words->has_target && sym_image_record(image_of(page))->flags & SYM_DUMPED &&
		   words->target - page->code.start >= page->code.end - page->code.start) {
		ut_append(text, "%" PRIx64,
			  words->target + page->code.shift); /* its neighbours in the dump are not those */
	} else if (words->has_target) {
		struct sym_place place = sym_image_place(image_of(page), words->target);
		bool is_own = words->target >= page->code.start && words->target < page->code.end;
		ut_append(text, "%" PRIx64, words->target + (is_own ? page->code.shift : 0));
		if (is_own && place.has_start && words->target != place.start)
			ut_append(text, " <+0x%" PRIx64 ">", words->target - place.start);
		else
			append_name(page, place.symbol,
				    words->target - (place.symbol ? place.start : place.base), text);
	}
}

static void append_loop(const struct page *page, size_t end, char **text)
{
	uint64_t weight = 0;
	for (size_t i = page->first + page->loops[end - page->first].start; i <= end; i++)
		weight += page->parts[i] ? page->parts[i]->self[CG_MAIN].weight : 0;
	ut_append(text, "  # loop");
	if (weight && !page->listing->is_live)
		ut_append(text, " with %.1f%% of self",
			  ut_percent(weight, page->listing->self[CG_MAIN].weight));
}

static void put_instruction(void *context, size_t i, bool follows_fold)
{
	struct page *page = context;
	struct listing *listing = page->listing;
	const struct listing_part *part = page->parts[i];
	if (follows_fold)
		page->outer = page->inner = (struct sym_source){};
	decode_around(page, i);
	if (!page->loops)
		return;
	const struct sym_disassembly *words = &page->words[i - page->first];
	const struct loop_mark *loop = &page->loops[i - page->first];
	put_sources(page, i);
	UT_AUTO char *text = ut_format(" %*" PRIx64 ": %s", page->address_width,
				       page->code.instructions.at[i].address + page->code.shift, words->text);
	append_target(page, words, &text);
	if (loop->closes)
		append_loop(page, i, &text);
	struct listing_row row = listing_row_of(listing, part);
	row.margin = loop->margin;
	row.is_instruction = true;
	row.is_hottest = part && part == page->hottest;
	listing_say(listing, row, "%s", text);
	if (part)
		listing_callees(listing, part->node, LOOP_LANES + (size_t)page->address_width + INDENT,
				words->has_target && !words->symbol ? &words->target : nullptr);
}

/* A sampled address at which no instruction is known to start. */
static void put_bare(struct listing *listing, const struct listing_part *part)
{
	if (!listing_is_hot(listing, part))
		return;
	UT_AUTO char *name = cg_name_text(part->node->name, listing->report->query);
	listing_say(listing, listing_row_of(listing, part), "%*s %" PRIx64 "  %s", LOOP_LANES, "",
		    part->node->name->address, name);
	listing_callees(listing, part->node, LOOP_LANES + INDENT, nullptr);
}

static void put_row(void *context, size_t row, bool follows_fold)
{
	struct page *page = context;
	put_instruction(page, page->first_row + row, follows_fold);
}

/* Between the known functions there may be megabytes, which are not worth counting. */
static bool is_scattered(const struct listing *listing)
{
	return listing->function->name->form == CG_UNNAMED && listing->threshold > 0;
}

static size_t row_at(const struct sym_code *code, uint64_t address)
{
	return ut_count_up_to(code->instructions.at, code->instructions.count, sizeof(*code->instructions.at),
			      address) -
	       1;
}

/* The rows around the hot parts in the page's code. FIRST is one of them. */
static struct rows rows_near_hot_parts(const struct page *page, const struct listing_part *first,
				       const struct listing_part *end)
{
	const struct listing_part *last = first;
	for (const struct listing_part *part = first; part < end && part->key < page->code.end; part++)
		last = listing_is_hot(page->listing, part) ? part : last;
	return (struct rows){
		UT_MAX(row_at(&page->code, first->key), CONTEXT) - CONTEXT,
		UT_MIN(row_at(&page->code, last->key) + CONTEXT + 1, page->code.instructions.count)};
}

static void fold_parts(struct listing *listing, const struct listing_part *first,
		       const struct listing_part *end)
{
	struct cg_count self[CG_MOST_MEASURES] = {};
	for (const struct listing_part *part = first; part < end; part++)
		cg_add_all(listing->details->figures, self, part->self);
	if (end > first)
		listing_fold(listing, self, (size_t)(end - first), "sampled instruction");
}

/* Lists the code around the first part from PART on that needs it. Returns the first that lies beyond. */
static const struct listing_part *put_page(struct page *page, const struct listing_part *part,
					   const struct listing_part *end, const char **failure)
{
	struct sym_code *code = &page->code;
	const struct listing_part *start = part, *first = part;
	while (is_scattered(page->listing) && first < end && !listing_is_hot(page->listing, first))
		first++;
	if (first == end) {
		fold_parts(page->listing, start, end);
		return end;
	}
	sym_code_read(code, image_of(page), first->key);
	page->count = 0;
	*failure = code->failure ? code->failure : decode_around(page, 0);
	struct rows rows = {0, code->instructions.count};
	uint64_t from = first->key, to = code->end;
	if (is_scattered(page->listing) && !*failure) {
		rows = rows_near_hot_parts(page, first, end);
		from = code->instructions.at[rows.start].address;
		to = rows.end < code->instructions.count ? code->instructions.at[rows.end].address : to;
	}
	while (part->key < from)
		part++;
	fold_parts(page->listing, start, part);
	UT_AUTO const struct listing_part **parts = page->parts =
		ut_alloc(code->instructions.count, sizeof(*parts));
	for (; part < end && (part <= first || part->key < to); part++) {
		const struct sym_instruction *instruction =
			*failure ? nullptr : ut_floor(&code->instructions, part->key);
		if (instruction && instruction->address == part->key)
			parts[instruction - code->instructions.at] = part;
		else
			put_bare(page->listing, part);
	}
	if (*failure)
		return part;
	page->address_width = snprintf(nullptr, 0, "%" PRIx64, code->end + code->shift);
	page->first_row = rows.start;
	listing_put_rows(page->listing,
			 &(struct listing_rows){"instruction", parts + rows.start, rows.end - rows.start,
						CONTEXT, SIZE_MAX, put_row, page});
	return part;
}

void list_instructions(struct listing *listing)
{
	listing_parts parts = listing_instructions(listing);
	struct page page = {listing};
	ut_each (part, &parts)
		if (!listing->is_live &&
		    part->self[CG_MAIN].weight > (page.hottest ? page.hottest->self[CG_MAIN].weight : 0))
			page.hottest = part;
	if (page.hottest) {
		struct listing_row row = listing_row_of(listing, page.hottest);
		row.style = PLAIN;
		listing_say(listing, row, " the hottest instruction is at %" PRIx64,
			    page.hottest->node->name->address);
	}
	const char *failure = parts.count ? nullptr : "the profile has only its name";
	for (const struct listing_part *part = parts.at; part && part < parts.at + parts.count;)
		part = put_page(&page, part, parts.at + parts.count, &failure);
	if (failure)
		listing_remark(listing, "No instructions: %s", failure);
	sym_code_free(&page.code);
	free(page.sources.at);
	free(page.words);
	free(page.loops);
	free(parts.at);
}
