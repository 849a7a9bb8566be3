#include "libcg/query/filter.h"

#include <regex.h>

#include "libcg/model/needs.h"

enum mark {
	FOCUSED = 1,
	IGNORED = 2,
	HIDDEN = 4,
	EXCLUDED =
		8, /* hidden, along with the samples that were taken in it; a wait stays with its callers */
	IS_KNOWN = 16,
};

static const struct {
	const char *option;
	enum mark mark;
} kinds[CG_PATTERNS] = {[CG_FOCUS] = {"--focus", FOCUSED},
			[CG_IGNORE] = {"--ignore", IGNORED},
			[CG_HIDE] = {"--hide", HIDDEN}};

struct pattern {
	regex_t compiled;
	enum mark mark;
};
typedef UT_VECTOR(struct pattern) pattern_list;

static bool compile(pattern_list *patterns, const struct cg_query *query, struct ut_error *error)
{
	for (size_t kind = 0; kind < CG_PATTERNS; kind++) {
		ut_each (text, &query->patterns[kind]) {
			struct pattern pattern = {.mark = kinds[kind].mark};
			int status = regcomp(&pattern.compiled, *text, REG_EXTENDED | REG_NOSUB);
			if (status) {
				char reason[128];
				regerror(status, &pattern.compiled, reason, sizeof(reason));
				return ut_fail_usage(error, "%s: '%s' is not a regular expression: %s",
						     kinds[kind].option, *text, reason);
			}
			ut_push(patterns, pattern);
		}
	}
	return true;
}

static void free_patterns(pattern_list *patterns)
{
	ut_each (pattern, patterns)
		regfree(&pattern->compiled);
	free(patterns->at);
}

bool cg_check_patterns(const struct cg_query *query, struct ut_error *error)
{
	pattern_list patterns = {0};
	bool ok = compile(&patterns, query, error);
	free_patterns(&patterns);
	return ok;
}

static unsigned marks_of(const pattern_list *patterns, const struct cg_query *query,
			 const struct cg_name *function)
{
	UT_AUTO char *text = patterns->count ? cg_name_text(function, query) : NULL;
	unsigned marks = 0;
	ut_each (pattern, patterns)
		if (!regexec(&pattern->compiled, text, 0, NULL, 0))
			marks |= pattern->mark;
	if ((query->layers && !(query->layers >> function->image->layer & 1) &&
	     !cg_name_is_waker(function)) ||
	    !cg_name_is_listed(function, query, &query->kept_symbols, &query->dropped_symbols))
		marks |= EXCLUDED;
	return marks;
}

uint8_t *cg_mark_locations(const struct cg_name_table *table)
{
	if (!cg_has_filters(table->query))
		return NULL;
	pattern_list patterns = {0};
	struct ut_error checked_before = {0};
	compile(&patterns, table->query, &checked_before);
	uint8_t *marks = ut_alloc(table->locations.count, 1);
	UT_AUTO uint8_t *of_name = ut_alloc(table->names.count, 1);
	for (size_t i = CG_HIDDEN_LOCATION + 1; i < table->locations.count; i++) {
		uint32_t function = table->locations.at[i].key.function;
		if (!of_name[function])
			of_name[function] = (uint8_t)(IS_KNOWN | marks_of(&patterns, table->query,
									  table->names.at[function]));
		marks[i] = of_name[function] & ~IS_KNOWN;
	}
	free(checked_before.message);
	free_patterns(&patterns);
	return marks;
}

size_t cg_filter_stack(const struct cg_query *query, const uint8_t *marks, const struct cg_visit *visit)
{
	uint32_t *locations = visit->nodes;
	size_t depth = visit->depth;
	if (visit->activity == CG_RUNNING && marks[locations[0]] & EXCLUDED)
		return 0;
	unsigned seen = 0;
	bool is_shown = false;
	size_t kept = 0;
	for (size_t i = 0; i < depth; i++) {
		unsigned own = marks[locations[i]];
		seen |= own;
		locations[kept] = locations[i];
		kept += !(own & (HIDDEN | EXCLUDED));
		is_shown |= !(own & EXCLUDED);
	}
	if (!is_shown || seen & IGNORED || (query->patterns[CG_FOCUS].count && !(seen & FOCUSED)))
		return 0;
	if (!kept)
		locations[kept++] = CG_HIDDEN_LOCATION;
	return kept;
}
