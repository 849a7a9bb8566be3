#include "libcli/options.h"

#include <errno.h>
#include <getopt.h>

#include "libutil/text.h"

static bool apply_to_rest(const struct cli_option_group *group, const struct cli_option *option, char **argv,
			  struct ut_error *error)
{
	optind += !ut_compare_text(argv[optind], "--");
	bool ok = argv[optind] ||
		  ut_fail_usage(error, "option --%s needs a %s", option->name, option->argument);
	for (; ok && argv[optind]; optind++)
		ok = group->apply(group->target, option->id, argv[optind], error);
	return ok;
}

static bool apply(const struct cli_option_group *groups, size_t count, int id, char **argv,
		  cli_arguments *all, struct ut_error *error)
{
	const char *word = argv[optind - 1];
	if (id == ':')
		return ut_fail_usage(error, "option %s needs a value", word);
	/* getopt answers '?' both to -? and to what it does not know. */
	bool known = id != '?' || !strcmp(word, "-?") || !strcmp(word, "--help") || !strcmp(word, "--usage");
	for (size_t i = 0; known && i < count; i++) {
		for (const struct cli_option *option = groups[i].options; option->name; option++) {
			if (option->id != id)
				continue;
			if (option->traits & CLI_TAKES_THE_REST)
				return apply_to_rest(&groups[i], option, argv, error);
			ut_push(all, {option, option->argument ? optarg : nullptr});
			return groups[i].apply(groups[i].target, id, optarg, error);
		}
	}
	char letter[] = {'-', (char)optopt, 0};
	return ut_fail_usage(error, "unknown or ambiguous option %s; see %s --help",
			     optopt && !ut_starts_with(word, "--") ? letter : word,
			     program_invocation_short_name);
}

bool cli_options_parse(int argc, char **argv, const struct cli_option_group *groups, size_t count,
		       ut_words *words, cli_arguments *all, struct ut_error *error)
{
	UT_VECTOR(struct option) names = {};
	UT_AUTO char *letters = ut_strdup("-:");
	for (size_t i = 0; i < count; i++) {
		for (const struct cli_option *option = groups[i].options; option->name; option++) {
			ut_push(&names,
				{option->name, option->argument && !(option->traits & CLI_TAKES_THE_REST),
				 nullptr, option->id});
			if (option->id < CLI_LONG_OPTION)
				ut_append(&letters, "%c%s", option->id, option->argument ? ":" : "");
		}
	}
	ut_push(&names, {});
	bool ok = true;
	optind = 0;
	for (int id; ok && (id = getopt_long(argc, argv, letters, names.at, nullptr)) != -1;) {
		if (id == 1)
			ut_push(words, optarg);
		else
			ok = apply(groups, count, id, argv, all, error);
	}
	while (optind < argc)
		ut_push(words, argv[optind++]);
	ut_each (word, words)
		ut_push(all, {nullptr, *word});
	free(names.at);
	return ok;
}

char *cli_argument_word(const struct cli_argument *argument)
{
	const char *value = argument->value ? argument->value : "";
	return argument->option
		       ? ut_format("--%s%s%s", argument->option->name, argument->value ? "=" : "", value)
		       : ut_strdup(value);
}

static void put_option(struct ut_output *out, const struct cli_option *option)
{
	enum { HELP_COLUMN = 30 };
	UT_AUTO char *usage =
		option->id < CLI_LONG_OPTION ? ut_format("  -%c, ", option->id) : ut_strdup("      ");
	ut_append(&usage, "--%s ", option->name);
	if (option->argument) {
		strchr(usage, 0)[-1] = option->traits & CLI_TAKES_THE_REST ? ' ' : '=';
		ut_append(&usage, "%s ", option->argument);
	}
	ut_put_padded(out, usage, HELP_COLUMN);
	for (const char *at = option->help; *at; at++) {
		ut_putc(out, *at);
		ut_put_repeated(out, ' ', *at == '\n' ? HELP_COLUMN : 0);
	}
	ut_putc(out, '\n');
}

void cli_options_help(struct ut_output *out, const struct cli_option_group *groups, size_t count,
		      enum cli_section section)
{
	static const char *const titles[CLI_SECTIONS] = {[CLI_EVERYDAY] = "Everyday options",
							 [CLI_ON_VIEWS] = "More about views",
							 [CLI_ON_SAMPLES] = "Choosing samples",
							 [CLI_ON_COMPARING] = "Comparing",
							 [CLI_ON_FILES] = "Finding binaries and sources",
							 [CLI_GENERAL] = "General",
							 [CLI_ON_OPROFILE] = "OProfile",
							 [CLI_ON_XEN] = "Xen"};
	size_t shown = 0;
	for (size_t i = 0; i < count; i++) {
		for (const struct cli_option *option = groups[i].options; option->name; option++) {
			if (!option->help || option->section != section)
				continue;
			if (!shown++)
				ut_printf(out, "\n%s:\n", titles[section]);
			put_option(out, option);
		}
	}
}

bool cli_option_choice(const char *option, const char *word, const char *const *choices, unsigned *choice,
		       struct ut_error *error)
{
	UT_AUTO char *known = nullptr;
	for (unsigned i = 0; choices[i]; i++) {
		if (!strcmp(word, choices[i])) {
			*choice = i;
			return true;
		}
		ut_append_item(&known, choices[i]);
	}
	return ut_fail_usage(error, "%s: '%s' is not one of %s", option, word, known);
}

bool cli_option_choices(const char *option, const char *list, const char *const *choices, unsigned *mask,
			struct ut_error *error)
{
	UT_AUTO char *copy = ut_strdup(list);
	for (char *rest = copy, *word; (word = strsep(&rest, ","));) {
		unsigned choice;
		if (!cli_option_choice(option, word, choices, &choice, error))
			return false;
		*mask |= 1U << choice;
	}
	return true;
}

bool cli_option_number(const char *option, const char *word, unsigned least, unsigned most, unsigned *number,
		       struct ut_error *error)
{
	uint64_t value;
	if (!ut_parse_number(word, 10, &value) || value < least || value > most)
		return ut_fail_usage(error, "%s: '%s' is not a number from %u to %u", option, word, least,
				     most);
	*number = (unsigned)value;
	return true;
}

bool cli_option_percent(const char *option, const char *word, unsigned most, double *percent,
			struct ut_error *error)
{
	char *end;
	*percent = strtod(word, &end);
	if (end == word || (*end && strcmp(end, "%") != 0) || !(*percent >= 0 && *percent <= most))
		return ut_fail_usage(error, "%s: '%s' is not a percentage from 0 to %u", option, word, most);
	return true;
}
