#include "libcg/spec.h"

#include "libcg/read/loader.h"
#include "libutil/text.h"

const char *const cg_number_tag_names[CG_NUMBER_TAGS] = {"cpu",	  "tid",       "tgid",
							 "count", "unit-mask", "domain"};

static const char *const word_tag_names[CG_IMAGES] = {
	"event", "comm", "image", "lib-image", "image-exclude", "session", "session-exclude",
};

/* What follows `TAG:` in WORD, or NULL. */
static const char *value_of(const char *word, const char *tag)
{
	return ut_starts_with(word, tag) && word[strlen(tag)] == ':' ? word + strlen(tag) + 1 : NULL;
}

static bool add_numbers(ut_u32s *numbers, const char *word, const char *list, struct ut_error *error)
{
	UT_AUTO char *copy = ut_strdup(list);
	for (char *rest = copy, *item; (item = strsep(&rest, ","));) {
		uint64_t number = CG_ALL;
		if (strcmp(item, "all") != 0 &&
		    (!ut_parse_number(item, ut_starts_with(item, "0x") ? 16 : 10, &number) ||
		     number >= CG_ALL))
			return ut_fail_usage(error, "%s: '%s' is neither a number nor 'all'", word, item);
		ut_push(numbers, (uint32_t)number);
	}
	return true;
}

/* Reads seconds, if there are any, as nanoseconds. */
static const char *scan_seconds(const char *text, uint64_t *time)
{
	if (!*text || !strchr("0123456789.", *text))
		return text;
	char *end;
	double seconds = strtod(text, &end);
	*time = (uint64_t)(UT_MIN(seconds, 1e10) * 1e9 + 0.5);
	return end;
}

static bool set_time(struct cg_spec *spec, const char *word, const char *range, struct ut_error *error)
{
	spec->has_time = true;
	spec->from = 0;
	spec->to = UINT64_MAX;
	const char *dash = scan_seconds(range, &spec->from);
	if (*dash != '-' || *scan_seconds(dash + 1, &spec->to) || spec->from >= spec->to)
		return ut_fail_usage(
			error, "%s: write time:FROM-TO in seconds from the start, such as time:0.5-2", word);
	return true;
}

bool cg_spec_add(struct cg_spec *spec, const char *word, struct ut_pool *pool, struct ut_error *error)
{
	const char *value = value_of(word, "archive");
	if (value || cg_is_profile(word)) {
		ut_push(&spec->inputs, {value ? value : word, CG_ALL});
		return true;
	}
	ut_append(&spec->text, "%s%s", spec->text ? " " : "", word);
	if ((value = value_of(word, "time")))
		return set_time(spec, word, value, error);
	for (size_t tag = 0; tag < CG_NUMBER_TAGS; tag++)
		if ((value = value_of(word, cg_number_tag_names[tag])))
			return add_numbers(&spec->numbers[tag], word, value, error);
	for (size_t tag = 0; tag < UT_COUNT(word_tag_names); tag++) {
		if (!(value = value_of(word, word_tag_names[tag])))
			continue;
		/* The name of a perf event may hold commas. */
		if (tag == CG_EVENTS)
			ut_push(&spec->words[tag], value);
		ut_split_list(value, pool, &spec->words[tag]);
		return *value || ut_fail_usage(error, "%s needs a value after the colon", word);
	}
	ut_push(&spec->words[CG_IMAGES], word);
	return true;
}

void cg_spec_free(struct cg_spec *spec)
{
	for (size_t tag = 0; tag < CG_NUMBER_TAGS; tag++)
		free(spec->numbers[tag].at);
	for (size_t tag = 0; tag < CG_WORD_TAGS; tag++)
		free(spec->words[tag].at);
	free(spec->inputs.at);
	free(spec->text);
}

bool cg_spec_allows(const struct cg_spec *spec, enum cg_number_tag tag, uint32_t value)
{
	ut_each (number, &spec->numbers[tag])
		if (*number == value)
			return true;
	return !spec->numbers[tag].count;
}

bool cg_spec_tests_images(const struct cg_spec *spec)
{
	return spec->words[CG_APPS].count || spec->words[CG_LIB_IMAGES].count ||
	       spec->words[CG_EXCLUDED_IMAGES].count || spec->words[CG_IMAGES].count ||
	       spec->numbers[CG_DOMAIN].count;
}
