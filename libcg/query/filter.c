#include "libcg/query/filter.h"

#include "libcg/model/needs.h"
#include "libcg/name/spellings.h"

const char *const cg_filter_options[CG_FILTERS] = {[CG_FOCUS] = "--focus",   [CG_IGNORE] = "--ignore",
						   [CG_HIDE] = "--hide",     [CG_SHOW] = "--show",
						   [CG_KEPT_SYMBOLS] = "-i", [CG_DROPPED_SYMBOLS] = "-e"};

enum mark {
	FOCUSED = 1 << CG_FOCUS,
	IGNORED = 1 << CG_IGNORE,
	HIDDEN = 1 << CG_HIDE,
	/* Hidden, along with the samples that were taken in it; a wait stays with its callers. */
	EXCLUDED = 1 << CG_DROPPED_SYMBOLS,
};

/* What a word may mean. The first that finds a name is what it does mean. */
enum meaning { FUNCTION_BY_NAME, GROUP_BY_NAME, FUNCTIONS_BY_PATTERN, GROUPS_BY_PATTERN, MEANINGS };

struct word {
	const char *text;
	unsigned filter;
	bool is_pattern;
	regex_t regex;
	ut_u32s found[MEANINGS];
};
typedef UT_VECTOR(struct word) word_list;

enum { REGEX_FLAGS = REG_EXTENDED | REG_NOSUB };

bool cg_check_pattern(enum cg_pattern kind, const char *text, struct ut_error *error)
{
	regex_t regex;
	int status = regcomp(&regex, text, REGEX_FLAGS);
	if (!status) {
		regfree(&regex);
		return true;
	}
	char reason[128];
	regerror(status, &regex, reason, sizeof(reason));
	return ut_fail_usage(error, "%s: '%s' is not a regular expression: %s", cg_filter_options[kind], text,
			     reason);
}

/* As `operator[]` and `main.(*T).f` are. */
static bool is_like_name(const char *text)
{
	int depth = 0;
	for (const char *at = text; *at; at++)
		depth += !!strchr("([{", *at) - !!strchr(")]}", *at);
	return !depth && strpbrk(text + (*text != 0), "([{*+");
}

bool cg_check_patterns(const struct cg_query *query, struct ut_error *error)
{
	for (enum cg_pattern kind = 0; kind < CG_PATTERNS; kind++) {
		ut_each (text, &query->patterns[kind])
			if (!is_like_name(*text) && !cg_check_pattern(kind, *text, error))
				return false;
	}
	return true;
}

static word_list words_of(const struct cg_query *query)
{
	word_list words = {};
	for (unsigned filter = 0; filter < CG_FILTERS; filter++) {
		ut_each (text, cg_filter_words(query, filter))
			ut_push(&words, {*text, filter});
	}
	ut_each (word, &words)
		word->is_pattern =
			word->filter < CG_PATTERNS && !regcomp(&word->regex, word->text, REGEX_FLAGS);
	return words;
}

static void test_name(word_list *words, const struct cg_name_table *table, uint32_t number, bool is_group)
{
	struct cg_spellings spellings = {table->names.at[number], table->query};
	ut_each (word, words) {
		if (is_group && word->found[FUNCTION_BY_NAME].count)
			continue;
		if (cg_is_called(&spellings, word->text))
			ut_push(&word->found[is_group ? GROUP_BY_NAME : FUNCTION_BY_NAME], number);
		else if (word->is_pattern && !(is_group && word->found[FUNCTIONS_BY_PATTERN].count) &&
			 cg_is_matched(&spellings, word->text, &word->regex))
			ut_push(&word->found[is_group ? GROUPS_BY_PATTERN : FUNCTIONS_BY_PATTERN], number);
	}
	cg_spellings_free(&spellings);
}

static void test_names(word_list *words, const struct cg_name_table *table)
{
	UT_AUTO bool *is_tested = ut_alloc(table->names.count, sizeof(*is_tested));
	for (unsigned is_group = 0; words->count && is_group <= table->query->filters_groups; is_group++) {
		for (size_t i = CG_HIDDEN_LOCATION + 1; i < table->locations.count; i++) {
			struct cg_location_key key = table->locations.at[i].key;
			uint32_t number = is_group ? key.name : key.function;
			if (!is_tested[number])
				test_name(words, table, number, is_group);
			is_tested[number] = true;
		}
	}
}

/* Sets its filter's bit in the HITS of the names that WORD means, and frees it. False if there are none. */
static bool settle(struct word *word, uint8_t *hits)
{
	/* `parse` is a function's name, and yet a pattern for parse_body too. `[unknown]` is only a name. */
	bool is_also_pattern = word->found[FUNCTION_BY_NAME].count && !strpbrk(word->text, "[](){}*+?|^$\\");
	bool is_settled = false;
	for (enum meaning meaning = 0; meaning < MEANINGS; meaning++) {
		if (!is_settled || (is_also_pattern && meaning == FUNCTIONS_BY_PATTERN)) {
			ut_each (number, &word->found[meaning])
				hits[*number] |= 1U << word->filter;
		}
		is_settled |= word->found[meaning].count > 0;
		free(word->found[meaning].at);
	}
	if (word->is_pattern)
		regfree(&word->regex);
	return is_settled;
}

static uint8_t marks_of(const struct cg_query *query, const struct cg_name *function, unsigned hits)
{
	unsigned marks = hits & (FOCUSED | IGNORED | HIDDEN | EXCLUDED);
	/* Without this frame, a waker would seem to be called by what it woke. */
	bool is_waker = cg_name_is_waker(function);
	if (query->patterns[CG_SHOW].count && !(hits >> CG_SHOW & 1) && !is_waker)
		marks |= HIDDEN;
	if ((query->layers && !(query->layers >> function->image->layer & 1) && !is_waker) ||
	    (query->kept_symbols.count && !(hits >> CG_KEPT_SYMBOLS & 1)))
		marks |= EXCLUDED;
	return (uint8_t)marks;
}

uint8_t *cg_mark_locations(const struct cg_name_table *table)
{
	if (!cg_has_filters(table->query))
		return nullptr;
	word_list words = words_of(table->query);
	test_names(&words, table);
	uint8_t *marks = ut_alloc(table->locations.count + words.count, 1);
	UT_AUTO uint8_t *hits = ut_alloc(table->names.count, 1);
	for (size_t i = 0; i < words.count; i++)
		marks[table->locations.count + i] = settle(&words.at[i], hits);
	for (size_t i = CG_HIDDEN_LOCATION + 1; i < table->locations.count; i++) {
		struct cg_location_key key = table->locations.at[i].key;
		marks[i] = marks_of(table->query, table->names.at[key.function],
				    hits[key.function] | hits[key.name]);
	}
	free(words.at);
	return marks;
}

void cg_list_misses(const struct cg_name_table *table, const uint8_t *marks, ut_words *misses)
{
	size_t place = table->locations.count;
	for (unsigned filter = 0; filter < CG_FILTERS; filter++) {
		ut_each (text, cg_filter_words(table->query, filter))
			if (!marks[place++])
				ut_push(&misses[filter], *text);
	}
}

size_t cg_filter_stack(const struct cg_query *query, const uint8_t *marks, const struct cg_visit *visit)
{
	uint32_t *locations = visit->nodes;
	size_t depth = visit->depth;
	if (visit->activity == CG_RUNNING && marks[locations[0]] & EXCLUDED)
		return 0;
	unsigned in_any = 0, in_all = EXCLUDED;
	for (size_t i = 0; i < depth; i++) {
		in_any |= marks[locations[i]];
		in_all &= marks[locations[i]];
	}
	if (in_all || in_any & IGNORED || (query->patterns[CG_FOCUS].count && !(in_any & FOCUSED)))
		return 0;
	if (!(in_any & (HIDDEN | EXCLUDED)))
		return depth;
	size_t kept = 0;
	for (size_t i = 0; i < depth; i++) {
		uint32_t location = locations[i];
		locations[kept] = location;
		kept += !(marks[location] & (HIDDEN | EXCLUDED));
	}
	if (!kept)
		locations[kept++] = CG_HIDDEN_LOCATION;
	return kept;
}
