/* Reads folded stacks: `root;caller;leaf COUNT`, where a frame is a name or a raw address. In a comparison,
 * the base's count comes before that. */
#include <ctype.h>

#include "libcg/read/facts.h"
#include "libcg/read/named.h"
#include "libcg/read/text/text.h"

constexpr uint64_t LARGEST_COUNT = (uint64_t)1 << 53;
enum { MOST_DECIMALS = 9 };

struct state {
	struct sym_image *names, *kernel, *unknown;
	uint32_t event;
	bool has_two_counts;
};

/* A count, which is `digits` divided by 10 to the power of `decimals`. */
struct amount {
	uint64_t digits, samples;
	uint32_t decimals;
};

/* Writers that count milliseconds have fractions, and some of those exponents. */
static bool parse_fraction(const char *text, const char *end, struct amount *amount)
{
	char *stop;
	double value = strtod(text, &stop), scaled = value;
	if (stop != end || strspn(text, "0123456789.eE+-") < (size_t)(end - text) ||
	    !(value >= 0 && value <= (double)LARGEST_COUNT))
		return false;
	*amount = (struct amount){.samples = UT_MAX((uint64_t)(value + 0.5), value > 0)};
	for (;; scaled *= 10, amount->decimals++) {
		amount->digits = UT_MAX((uint64_t)(scaled + 0.5), value > 0);
		double rest = scaled - (double)amount->digits;
		if (amount->decimals == MOST_DECIMALS || scaled * 10 > (double)LARGEST_COUNT ||
		    UT_MAX(rest, -rest) <= scaled * 1e-14)
			return true;
	}
}

/* Cuts the last count off the first LENGTH bytes of LINE, and returns how many are left; 0 if there is none.
 */
static size_t split_count(const char *line, size_t length, struct amount *amount)
{
	size_t start = length;
	while (start && !isblank((uint8_t)line[start - 1]))
		start--;
	const char *stop = line + start;
	uint64_t whole;
	if (ut_scan_number(&stop, 10, &whole) && stop == line + length && whole <= LARGEST_COUNT)
		*amount = (struct amount){whole, whole, 0};
	else if (start == length || stop == line + length ||
		 !parse_fraction(line + start, line + length, amount))
		return 0;
	size_t end = start;
	while (end && isblank((uint8_t)line[end - 1]))
		end--;
	/* Further blanks are padding, unless they are all that the last frame is called. */
	return end && line[end - 1] == ';' ? start - 1 : end;
}

/* Ruby's names and threads' can start with #, but not with # and a blank. */
static bool is_comment(const char *line)
{
	struct amount amount;
	return line[0] == '#' && (strchr(" \t#", line[1]) || !split_count(line, strlen(line), &amount));
}

struct census {
	size_t lines, stacks, with_two_counts;
};

static struct census take_census(const struct cg_loader *loader)
{
	struct census census = {};
	UT_AUTO char *head = tx_head(loader);
	struct tx_lines lines = {.at = head, .end = head + strlen(head)};
	struct amount amount;
	for (char *line; (line = tx_next_line(&lines));) {
		line += strspn(line, " \t");
		if (!*line || is_comment(line))
			continue;
		size_t length = split_count(line, strlen(line), &amount);
		census.lines++;
		census.stacks += length > 0;
		census.with_two_counts += length && split_count(line, length, &amount);
	}
	return census;
}

static bool recognises(const struct cg_loader *loader)
{
	const char *head = (const char *)loader->head.at;
	if (loader->head.count && !loader->head_is_all && strlen(head) == loader->head.count) {
		/* A deep stack or a long name can fill the head before the first count comes. */
		const char *newline = strrchr(head, '\n');
		if (!newline || (size_t)(newline - head) < loader->head.count / 2)
			return true;
	}
	struct census census = take_census(loader);
	return census.stacks && (loader->is_named_as_profile || census.stacks * 2 >= census.lines);
}

static uint32_t named_frame(struct tx_worker *worker, const char *name)
{
	const struct state *state = worker->reader->state;
	if (!strcmp(name, "[unknown]") || !*name)
		return cg_shard_frame(worker->shard, state->unknown, 0, CG_EXACT);
	bool has_offset = name[tx_length_less_offset(name, strlen(name))];
	struct sym_given given = {
		.symbol = name, .input = has_offset ? cg_loader_input_number(worker->reader->loader) + 1 : 0};
	return cg_shard_frame(worker->shard, state->names, sym_image_define(state->names, given), CG_EXACT);
}

static uint32_t frame_of(struct tx_worker *worker, const char *text, size_t length, bool is_leaf)
{
	const struct state *state = worker->reader->state;
	const char *end = text;
	uint64_t address;
	if (text[0] == '0' && text[1] == 'x' && ut_scan_number(&end, 16, &address) && end == text + length)
		return cg_shard_frame(worker->shard, state->kernel, address - (!is_leaf && address),
				      is_leaf || !address ? CG_EXACT : CG_CALL);
	struct ut_string *known = ut_pool_put(&worker->frames_by_text, text, length);
	if (!known->value)
		known->value = named_frame(worker, known->text) + 1;
	return known->value - 1;
}

/* For NAME+0xOFFSET: the entry of NAME in LEAST, whose value is its least offset + 1. Otherwise nullptr. */
static struct ut_string *note_offset(struct ut_pool *least, const struct ut_string *frame)
{
	size_t length = tx_length_less_offset(frame->text, frame->length);
	uint64_t offset;
	if (length == frame->length || !ut_parse_number(frame->text + length + 1, 16, &offset))
		return nullptr;
	struct ut_string *name = ut_pool_put(least, frame->text, length);
	name->value = (uint32_t)UT_MIN(UT_MIN(offset, INT32_MAX) + 1, name->value ? name->value : UINT32_MAX);
	return name;
}

/* An offset into a function is dropped; one into an image, as in opstack's own `gzip+0x4300`, tells its
 * functions apart. No code starts in an image's first bytes, and little in its first page. */
static void drop_offsets(struct tx_worker *workers, unsigned count)
{
	enum { NO_CODE = 0x200, LITTLE_CODE = 0x1000 };
	const struct state *state = workers->reader->state;
	struct ut_pool least = {};
	bool has_functions = false;
	for (struct tx_worker *worker = workers; worker < workers + count; worker++) {
		ut_each (frame, &worker->frames_by_text.strings) {
			const struct ut_string *name = note_offset(&least, frame);
			has_functions |= name && name->value <= NO_CODE;
		}
	}
	for (struct tx_worker *worker = workers; worker < workers + count; worker++) {
		ut_each (frame, &worker->frames_by_text.strings) {
			const struct ut_string *name = note_offset(&least, frame);
			if (!name || ut_ends_with(name->text, ".so") || strstr(name->text, ".so."))
				continue;
			if (name->value <= (has_functions ? LITTLE_CODE : NO_CODE) ||
			    strstr(name->text, "::") || strchr(name->text, '`'))
				sym_image_rename(state->names,
						 worker->shard->frames.at[frame->value - 1].key.address,
						 name->text);
		}
	}
	ut_pool_free(&least);
}

static void add_stack(struct tx_worker *worker, uint32_t *contexts, bool is_base, struct amount amount)
{
	const struct state *state = worker->reader->state;
	uint32_t *context = &contexts[amount.decimals];
	if (!*context) {
		struct cg_context nobody = cg_loader_context(worker->reader->loader, state->event);
		nobody.is_base = is_base;
		nobody.decimals = amount.decimals;
		*context = cg_loader_find_context(worker->reader->loader, worker->shard, &nobody) + 1;
	}
	if (amount.samples && cg_shard_admit(worker->shard, *context - 1, amount.samples))
		cg_shard_add(worker->shard, (struct cg_sample){*context - 1, {amount.samples, amount.digits}},
			     worker->stack.at, worker->stack.count);
}

static void read_block(struct tx_worker *worker, struct tx_lines *lines)
{
	const struct state *state = worker->reader->state;
	uint32_t contexts[CG_COMPARED][MOST_DECIMALS + 1] = {};
	for (char *line; (line = tx_next_line(lines));) {
		line += strspn(line, " \t");
		if (!*line || is_comment(line))
			continue;
		struct amount own, base = {};
		size_t length = split_count(line, strlen(line), &own);
		length = state->has_two_counts ? split_count(line, length, &base) : length;
		worker->stack.count = 0;
		for (const char *end = line + length; end > line && worker->stack.count <= CG_DEPTH_LIMIT;) {
			const char *separator = memrchr(line, ';', (size_t)(end - line)),
				   *start = separator ? separator + 1 : line;
			if (start < end)
				ut_push(&worker->stack,
					frame_of(worker, start, (size_t)(end - start), !worker->stack.count));
			end = separator ? separator : line;
		}
		if (worker->stack.count > CG_DEPTH_LIMIT) {
			worker->reader->has_deep_stack = true;
		} else if (!worker->stack.count) {
			tx_reject_line(lines);
		} else {
			add_stack(worker, contexts[CG_MAIN], false, own);
			if (state->has_two_counts)
				add_stack(worker, contexts[CG_BASE], true, base);
		}
	}
}

static bool read_folded(struct cg_loader *loader, struct ut_error *error)
{
	struct sym_catalog *catalog = cg_profile_catalog(loader->profile, nullptr, error);
	if (!catalog)
		return false;
	struct census census = take_census(loader);
	struct state state = {cg_named_image(catalog, "[unknown]", loader->domain),
			      cg_addressed_kernel(catalog, loader->domain), sym_catalog_unknown(catalog),
			      cg_loader_event(loader, (struct cg_event_facts){CG_NAMELESS_EVENT}),
			      census.stacks && census.with_two_counts == census.stacks};
	loader->input->format =
		ut_strdup(state.has_two_counts ? "folded stacks with two counts" : "folded stacks");
	loader->input->has_call_chains = true;
	loader->input->has_base = state.has_two_counts;
	return tx_read(&(struct tx_reader){.loader = loader,
					   .catalog = catalog,
					   .read_block = read_block,
					   .finish = drop_offsets,
					   .state = &state},
		       error);
}

const struct cg_format cg_folded_format = {recognises, read_folded};
