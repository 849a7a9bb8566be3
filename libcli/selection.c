#include "libcli/selection.h"

#include "libutil/text.h"

const char *const cli_number_tags[CG_NUMBER_TAGS] = {[CG_CPU] = "cpu",
						     [CG_TID] = "tid",
						     [CG_TGID] = "tgid",
						     [CG_PERIOD] = "count",
						     [CG_UNIT_MASK] = "unit-mask"};

static const char *const word_tags[CG_WORD_TAGS] = {
	[CG_EVENTS] = "event",
	[CG_COMMS] = "comm",
	[CG_APPS] = "image",
	[CG_LIB_IMAGES] = "lib-image",
	[CG_EXCLUDED_IMAGES] = "image-exclude",
	[CG_SESSIONS] = "session",
	[CG_EXCLUDED_SESSIONS] = "session-exclude",
};

/* What follows `TAG:` in WORD, or nullptr. */
static const char *value_of(const char *word, const char *tag)
{
	return tag && ut_starts_with(word, tag) && word[strlen(tag)] == ':' ? word + strlen(tag) + 1
									    : nullptr;
}

static bool add_numbers(ut_u32s *numbers, const char *word, const char *list, struct ut_error *error)
{
	UT_AUTO char *copy = ut_strdup(list);
	for (char *rest = copy, *item; (item = strsep(&rest, ","));) {
		uint64_t number = CG_NONE;
		if (strcmp(item, "all") != 0 &&
		    (!ut_parse_number(item, ut_starts_with(item, "0x") ? 16 : 10, &number) ||
		     number >= CG_NONE))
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

static bool set_time(struct cg_selection *selection, const char *word, const char *range,
		     struct ut_error *error)
{
	selection->has_time = true;
	selection->from = 0;
	selection->to = UINT64_MAX;
	const char *dash = scan_seconds(range, &selection->from);
	if (*dash != '-' || *scan_seconds(dash + 1, &selection->to) || selection->from >= selection->to)
		return ut_fail_usage(
			error, "%s: write time:FROM-TO in seconds from the start, such as time:0.5-2", word);
	return true;
}

bool cli_selection_add(struct cli_selection *own, const char *word, struct ut_pool *pool,
		       struct ut_error *error)
{
	struct cg_selection *selection = &own->is;
	const char *value = value_of(word, "archive");
	if (value || cg_is_profile(word)) {
		ut_push(&selection->inputs, {value ? value : word, CG_NONE});
		return true;
	}
	ut_append(&own->typed, "%s%s", own->typed ? " " : "", word);
	if ((value = value_of(word, "time")))
		return set_time(selection, word, value, error);
	if ((value = value_of(word, "domain")))
		return add_numbers(&selection->domains, word, value, error);
	for (size_t tag = 0; tag < CG_NUMBER_TAGS; tag++)
		if ((value = value_of(word, cli_number_tags[tag])))
			return add_numbers(&selection->numbers[tag], word, value, error);
	for (size_t tag = 0; tag < CG_WORD_TAGS; tag++) {
		if (!(value = value_of(word, word_tags[tag])))
			continue;
		/* The name of an event may hold commas. */
		if (tag == CG_EVENTS)
			ut_push(&selection->words[tag], value);
		ut_split_list(value, pool, &selection->words[tag]);
		return *value || ut_fail_usage(error, "%s needs a value after the colon", word);
	}
	ut_push(&selection->words[CG_IMAGES], word);
	return true;
}

void cli_selection_free(struct cli_selection *own)
{
	for (size_t tag = 0; tag < CG_NUMBER_TAGS; tag++)
		free(own->is.numbers[tag].at);
	for (size_t tag = 0; tag < CG_WORD_TAGS; tag++)
		free(own->is.words[tag].at);
	free(own->is.domains.at);
	free(own->is.inputs.at);
	free(own->typed);
}
