/* Reads the maps that bpftrace prints: `@NAME[KEY, ...]: VALUE`, where a stack is a key of one line for each
 * frame, leaf first. */
#include <ctype.h>

#include "libcg/read/facts.h"
#include "libcg/read/text/bpftrace_stacks.h"
#include "libcg/read/text/text.h"

constexpr uint64_t LARGEST_VALUE = (uint64_t)1 << 53;

static char *skip_blanks(const char *text)
{
	return (char *)text + strspn(text, " \t");
}

/* Where the keys begin, or nullptr. */
static char *after_name(const char *line)
{
	if (*line++ != '@')
		return nullptr;
	while (isalnum((uint8_t)*line) || *line == '_')
		line++;
	return *line == '[' ? (char *)line + 1 : nullptr;
}

static bool starts_entry(const struct tx_reader *reader, const char *line, bool follows_gap)
{
	(void)reader, (void)follows_gap;
	return after_name(line);
}

/* The last `]:` of a line that ends an entry, or nullptr. */
static char *find_end(char *line)
{
	char *bracket = strrchr(line, ']');
	return bracket && bracket[1] == ':' ? bracket : nullptr;
}

/* An entry with a stack; or before any, which can fill the head, ones whose stacks are empty. */
static bool recognises(const struct cg_loader *loader)
{
	UT_AUTO char *head = tx_head(loader);
	struct tx_lines lines = {.at = head, .end = head + strlen(head)};
	for (char *line; (line = tx_next_line(&lines));) {
		const char *keys = after_name(line);
		if (keys &&
		    (!*keys || keys[strlen(keys) - 1] == ',' || (find_end(line) && strchr(",]", *keys))))
			return true;
	}
	return false;
}

struct parser {
	struct bt_harvest *harvest;
	struct bt_entry entry;
	size_t stacks;
	bool is_in_stack, is_sound;
	char *words, *numbers; /* the other keys */
};

static void add_keys(struct parser *parser, char *keys)
{
	parser->is_in_stack = false;
	for (char *key; (key = strsep(&keys, ","));) {
		uint64_t number;
		key = skip_blanks(key);
		if (!*key)
			continue;
		bool is_number = ut_parse_number(key, 10, &number) && number < CG_NONE;
		ut_append_item(is_number ? &parser->numbers : &parser->words, key);
		if (is_number && parser->entry.numbers[1] == CG_NONE)
			parser->entry.numbers[parser->entry.numbers[0] != CG_NONE] = (uint32_t)number;
	}
}

static void add_frame(struct parser *parser, const char *text)
{
	struct bt_harvest *harvest = parser->harvest;
	parser->stacks += !parser->is_in_stack;
	parser->is_in_stack = true;
	parser->is_sound &= parser->stacks <= BT_MOST_STACKS;
	ut_push(&harvest->frames, ut_intern(&harvest->strings, text));
	for (size_t i = parser->stacks; i <= BT_MOST_STACKS; i++)
		parser->entry.starts[i] = harvest->frames.count;
}

/* count() and sum() print a number, and stats() `count N, average N, total N`. */
static bool read_value(const char *text, uint64_t *value)
{
	const char *total = strstr(text, ", total ");
	return ut_parse_number(total ? total + strlen(", total ") : skip_blanks(text), 10, value) &&
	       *value <= LARGEST_VALUE;
}

/* Returns whether the entry could be read. */
static bool close_entry(struct parser *parser, const char *value)
{
	struct bt_entry *entry = &parser->entry;
	bool is_sound = parser->is_sound && value && read_value(value, &entry->value);
	entry->label = ut_intern(&parser->harvest->strings, parser->words ? parser->words : parser->numbers);
	if (!parser->words) /* numbers alone could be anything */
		entry->numbers[0] = entry->numbers[1] = CG_NONE;
	if (is_sound)
		ut_push(&parser->harvest->entries, *entry);
	bool has_stack = parser->stacks;
	free(parser->words);
	free(parser->numbers);
	*parser = (struct parser){parser->harvest};
	return is_sound || (value && !has_stack); /* such as a histogram */
}

static void open_entry(struct parser *parser, const char *line, const char *keys, uint64_t position)
{
	size_t start = parser->harvest->frames.count;
	parser->entry = (struct bt_entry){
		ut_pool_put(&parser->harvest->strings, line, (size_t)(keys - line - 1))->text,
		.position = position, .numbers = {CG_NONE, CG_NONE}, .starts = {start, start, start}};
	parser->is_sound = true;
}

/* Whatever stands outside an entry is the script's own output. */
static void read_block(struct tx_worker *worker, struct tx_lines *lines)
{
	struct bt_harvest *harvests = worker->reader->state;
	struct parser parser = {&harvests[worker->shard - worker->reader->loader->profile->shards]};
	for (char *line; (line = tx_next_line(lines));) {
		char *keys = after_name(line), *text = keys ? keys : skip_blanks(line);
		if (keys && parser.entry.map && !close_entry(&parser, nullptr))
			tx_reject_line(lines);
		if (keys)
			open_entry(&parser, line, keys, lines->position + lines->number);
		if (!parser.entry.map || (!keys && !*text))
			continue;
		char *end = find_end(text);
		if (end)
			*end = 0;
		if (keys || end || *text == ',')
			add_keys(&parser, text);
		else
			add_frame(&parser, text);
		if (end && !close_entry(&parser, end + 2))
			tx_reject_line(lines);
	}
	if (parser.entry.map && !close_entry(&parser, nullptr))
		tx_reject_line(lines);
}

static bool read_bpftrace(struct cg_loader *loader, struct ut_error *error)
{
	struct sym_catalog *catalog = cg_profile_catalog(loader->profile, nullptr, error);
	if (!catalog)
		return false;
	unsigned jobs = loader->profile->options.jobs;
	UT_AUTO struct bt_harvest *harvests = ut_alloc_lines(jobs, sizeof(*harvests));
	loader->input->format = ut_strdup("bpftrace's maps");
	loader->input->has_call_chains = true;
	bool ok = tx_read(&(struct tx_reader){loader, catalog, starts_entry, read_block, .state = harvests},
			  error) &&
		  bt_add_stacks(loader, catalog, harvests, error);
	for (unsigned i = 0; i < jobs; i++) {
		ut_pool_free(&harvests[i].strings);
		free(harvests[i].entries.at);
		free(harvests[i].frames.at);
	}
	return ok;
}

const struct cg_format cg_bpftrace_format = {recognises, read_bpftrace};
