#include "libcg/read/text/script_line.h"

#include <ctype.h>

#include "libcg/read/text/text.h"

/* The columns that perf gives to its fields, with the blank before each. */
enum { ADDRESS_WIDTH = 17, PERIOD_WIDTH = 11, OLD_TASK_WIDTH = 6, TASK_WIDTH = 8, LONGEST_COMMAND = 16 };

bool tx_span_is(struct tx_span span, const char *text)
{
	return tx_length(span) == strlen(text) && !memcmp(span.start, text, strlen(text));
}

static bool is_blank(char character)
{
	return character == ' ' || character == '\t';
}

static inline struct tx_span word_after(const char *at)
{
	while (is_blank(*at))
		at++;
	struct tx_span word = {at, at};
	while ((uint8_t)*word.end > ' ' || (*word.end && !strchr(" \t\r\n", *word.end)))
		word.end++;
	return word;
}

static bool is_number(struct tx_span word, unsigned base, uint64_t *number)
{
	return word.start < word.end && ut_scan_number(&word.start, base, number) && word.start == word.end;
}

static bool is_made_of(struct tx_span word, const char *characters)
{
	return word.start < word.end && strspn(word.start, characters) == tx_length(word);
}

static bool read_time(struct tx_span word, uint64_t *time)
{
	uint64_t seconds, fraction;
	if (!ut_scan_number(&word.start, 10, &seconds) || *word.start++ != '.')
		return false;
	const char *digits = word.start;
	if (!ut_scan_number(&word.start, 10, &fraction) || *word.start != ':' || word.start + 1 != word.end)
		return false;
	for (ptrdiff_t scale = word.start - digits; scale < 9; scale++)
		fraction *= 10;
	*time = seconds * 1'000'000'000 + fraction;
	return true;
}

/* A lone id is the thread's. */
static bool read_task(struct tx_span word, struct tx_heading *heading)
{
	uint64_t ids[2] = {UINT32_MAX, UINT32_MAX};
	size_t count = 0;
	do {
		bool is_none = word.start[0] == '-' && word.start[1] == '1';
		word.start += is_none ? 2 : 0;
		if (!is_none && !ut_scan_number(&word.start, 10, &ids[count]))
			return false;
	} while (++count < 2 && *word.start == '/' && word.start++);
	if (word.start != word.end)
		return false;
	heading->pid = count > 1 ? (uint32_t)ids[0] : UINT32_MAX;
	heading->tid = (uint32_t)ids[count - 1];
	return true;
}

/* Does WORD begin the fields that follow a frame? */
static bool starts_trailer(struct tx_span word)
{
	static const char *const keys[] = {"ABI:", "ilen:", "insn:", "IPC:"};
	for (size_t i = 0; i < UT_COUNT(keys); i++)
		if (ut_starts_with(word.start, keys[i]))
			return true;
	bool is_page_size = isdigit((uint8_t)*word.start) && is_made_of(word, "0123456789BKMGT");
	return is_page_size || tx_span_is(word, "N/A");
}

/* Is WORD, whose column begins at FROM, an address that fills it, and is there a symbol after it? */
static bool is_padded_frame(const char *from, struct tx_span word)
{
	uint64_t address;
	if (word.end - from < ADDRESS_WIDTH || *word.end != ' ' || !is_number(word, 16, &address))
		return false;
	struct tx_span symbol = word_after(word.end);
	return symbol.start == word.end + 1 && symbol.start < symbol.end && *symbol.start != '|' &&
	       !starts_trailer(symbol);
}

/* A data address has the same form and comes first, so the last is the sampled one. */
static const char *find_padded_frame(const char *from)
{
	const char *found = nullptr;
	for (struct tx_span word = word_after(from); word.start < word.end;
	     from = word.end, word = word_after(from))
		found = is_padded_frame(from, word) ? word.start : found;
	return found;
}

/* One reading of a heading, and how well it fits. */
struct reading {
	struct tx_heading heading;
	const char *at;	     /* the end of the last field */
	struct tx_span word; /* the next */
	int score;
};

static void take_word(struct reading *reading, int score, enum tx_anchor anchor)
{
	reading->at = reading->word.end;
	reading->word = word_after(reading->at);
	reading->score += score;
	reading->heading.anchor = UT_MAX(reading->heading.anchor, anchor);
}

static bool is_event(struct tx_span word)
{
	return tx_length(word) > 1 && word.end[-1] == ':';
}

/* Does WORD follow an owner, and never a period? */
static bool is_owned(struct tx_span word)
{
	uint64_t time;
	return *word.start == '[' || read_time(word, &time);
}

/* LEAD is 1 at the start of a line, where a field has no blank before it. */
static void read_owner(struct reading *reading, ptrdiff_t lead)
{
	struct tx_heading *heading = &reading->heading;
	struct tx_span word = reading->word;
	ptrdiff_t width = word.end - reading->at + lead;
	bool has_both = memchr(word.start, '/', tx_length(word));
	if ((has_both || width < PERIOD_WIDTH || is_owned(word_after(word.end))) && read_task(word, heading))
		take_word(reading, has_both || (width >= OLD_TASK_WIDTH && width <= TASK_WIDTH) ? 3 : 1,
			  has_both ? TX_CPU : TX_NO_ANCHOR);
	word = reading->word;
	uint64_t cpu;
	if (tx_length(word) > 2 && *word.start == '[' && word.end[-1] == ']' &&
	    is_number((struct tx_span){word.start + 1, word.end - 1}, 10, &cpu)) {
		heading->cpu = (uint32_t)cpu;
		take_word(reading, 2, TX_CPU);
	}
}

static void read_fields(struct reading *reading, ptrdiff_t lead)
{
	enum { DATE_LENGTH = 10 };
	struct tx_heading *heading = &reading->heading;
	read_owner(reading, lead);
	if (reading->score && is_made_of(reading->word, "KUHGgMESp"))
		take_word(reading, 1, TX_NO_ANCHOR);
	if (tx_length(reading->word) == DATE_LENGTH && reading->word.start[4] == '-' &&
	    is_made_of(reading->word, "0123456789-")) {
		take_word(reading, 1, TX_NO_ANCHOR);
		take_word(reading, 1, TX_NO_ANCHOR);
	}
	if (read_time(reading->word, &heading->time))
		take_word(reading, 3, TX_TIME);
	uint64_t period;
	if (is_number(reading->word, 10, &period)) {
		/* With no event after it, the number may as well be an address. */
		struct tx_span next = word_after(reading->word.end);
		ptrdiff_t width = reading->word.end - reading->at + (reading->score ? 0 : lead);
		bool is_padded = width >= PERIOD_WIDTH && width < ADDRESS_WIDTH;
		if (is_event(next) || (width < ADDRESS_WIDTH && (is_padded || next.start == next.end))) {
			heading->period = period;
			take_word(reading, is_padded ? 3 : 1, TX_NO_ANCHOR);
		}
	}
	if (ut_starts_with(reading->word.start, "PERF_RECORD_")) {
		heading->record = reading->word.start + strlen("PERF_RECORD_");
		reading->score += !lead || !*word_after(reading->word.end).start;
	} else if (is_event(reading->word)) {
		heading->event = (struct tx_span){reading->word.start, reading->word.end - 1};
		take_word(reading, 2, TX_EVENT);
	}
}

/* The command ends where the most fields follow in their order. */
static struct reading best_reading(const char *line)
{
	enum { CERTAIN = 8 };
	const char *comm = line + strspn(line, " ");
	struct reading best = {.score = -1};
	for (const char *end = line;;) {
		struct reading reading = {{.comm = {comm, UT_MAX(comm, end)},
					   .event = {line, line},
					   .pid = UINT32_MAX,
					   .tid = UINT32_MAX,
					   .cpu = UINT32_MAX,
					   .period = 1},
					  end,
					  word_after(end)};
		struct tx_span word = reading.word;
		bool ends_line = word.start == word.end || is_padded_frame(end - (end == line), word);
		if (!ends_line)
			read_fields(&reading, end == line);
		/* Only an event has details; without one, the fields run up to the frame or the end. */
		bool is_whole = reading.heading.anchor >= TX_EVENT ||
				reading.word.start == reading.word.end ||
				isxdigit((uint8_t)*reading.word.start);
		if ((reading.score ? is_whole || reading.heading.record : ends_line) &&
		    reading.score > best.score)
			best = reading;
		if (ends_line || (best.score >= CERTAIN && word.end - comm >= LONGEST_COMMAND))
			return best;
		end = word.end;
	}
}

void tx_parse_heading(const char *line, struct tx_heading *heading)
{
	struct reading best = best_reading(line);
	*heading = best.heading;
	if (heading->record || best.word.start == best.word.end)
		return;
	uint64_t address;
	heading->frame = find_padded_frame(best.at);
	if (!heading->frame && is_number(best.word, 16, &address) && *best.word.end == ' ' &&
	    (best.word.end - best.at < ADDRESS_WIDTH - 1 || best.at == line))
		heading->frame = best.word.start;
}

static struct tx_span trimmed(const char *start, const char *end)
{
	while (end > start && is_blank(end[-1]))
		end--;
	return (struct tx_span){start, end};
}

static struct tx_span without_offset(struct tx_span span)
{
	return (struct tx_span){span.start, span.start + tx_length_less_offset(span.start, tx_length(span))};
}

bool tx_parse_frame(struct tx_span text, bool may_have_image, struct tx_frame *frame)
{
	struct tx_span address = word_after(text.start);
	if (!is_number(address, 16, &frame->address) || *address.end == '\t')
		return false;
	const char *end = text.end, *start = UT_MIN(word_after(address.end).start, end), *open = end;
	/* The image is the last group in brackets that stands apart. It may hold brackets itself. */
	for (size_t depth = 0; end > start && end[-1] == ')' && open > start;) {
		depth += *--open == ')';
		if (*open == '(' && !--depth)
			break;
	}
	bool has_image = open < end && *open == '(' && (open == start || open[-1] == ' ') &&
			 (may_have_image || tx_span_is((struct tx_span){open, end}, "(inlined)"));
	frame->image =
		has_image ? without_offset((struct tx_span){open + 1, end - 1}) : (struct tx_span){end, end};
	frame->symbol = without_offset(trimmed(start, has_image ? open : end));
	return true;
}

/* Where the flags of a branch, such as /P/-/-/, stand in TEXT; or nullptr. */
static const char *find_branch(const char *text)
{
	for (const char *at = text; (at = strchr(at, '/')); at++)
		if (strnlen(at, 7) == 7 && strchr("PM-", at[1]) && at[2] == '/' && strchr("X-", at[3]) &&
		    at[4] == '/' && strchr("A-", at[5]) && at[6] == '/')
			return at;
	return nullptr;
}

struct tx_span tx_without_trailer(const char *text)
{
	struct tx_span symbol = word_after(word_after(text).end);
	const char *end = symbol.end, *branch = find_branch(text), *image = strstr(end, " (");
	if (branch) /* which nothing but an image or a blank parts from the symbol */
		return (struct tx_span){
			text, image && image < branch && strchr(image, ')') ? strchr(image, ')') + 1 : end};
	ptrdiff_t depth = 0;
	for (struct tx_span word = symbol; word.start < word.end; word = word_after(end)) {
		/* A physical address has a column of its own, with no blank before it. */
		if (word.start > symbol.start && depth <= 0 &&
		    (word.start > end + 1 || *end == '\t' ||
		     (starts_trailer(word) && (end[-1] == ')' || !strchr(word.end, ')')))))
			break;
		for (end = word.start; end < word.end; end++)
			depth += (*end == '(') - (*end == ')');
	}
	return (struct tx_span){text, end};
}

bool tx_is_annotation(const char *line)
{
	struct tx_span first = word_after(line);
	const char *colon = strrchr(line, ':');
	uint64_t address;
	bool is_source =
		ut_starts_with(line, "  ") && (ut_ends_with(line, "]") || ut_ends_with(line, "(inlined)") ||
					       (colon && isdigit((uint8_t)colon[1])));
	bool is_instruction = *line == '\t' && (*first.end == '\t' || ut_ends_with(line, ":") ||
						ut_starts_with(first.start, "..."));
	return *line == '|' || is_source || is_instruction || starts_trailer(first) || find_branch(line) ||
	       (*line == ' ' && is_number(first, 16, &address));
}
