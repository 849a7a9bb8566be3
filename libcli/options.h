/* Command-line options as tables, from which both the parser and --help are made. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "libutil/output.h"

enum cli_option_trait {
	CLI_TAKES_THE_REST = 1, /* it is applied to each word that follows */
	CLI_OF_ONE_REPORT =
		2, /* it neither chooses samples nor finds files, so a further command does without */
};

/* Of --help, in its order. The first is to fit on one screen, with the examples. */
enum cli_section {
	CLI_EVERYDAY,
	CLI_ON_VIEWS,
	CLI_ON_SAMPLES,
	CLI_ON_COMPARING,
	CLI_ON_FILES,
	CLI_GENERAL,
	CLI_ON_OPROFILE,
	CLI_ON_XEN,
	CLI_SECTIONS
};

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the tables give the fields in this order. */
struct cli_option {
	const char *name;     /* nullptr ends a table */
	int id;		      /* its letter, or from CLI_LONG_OPTION up */
	const char *argument; /* what --help calls it; nullptr if there is none */
	const char *help;     /* nullptr for another name of the option before */
	enum cli_section section;
	unsigned traits;
};

enum { CLI_LONG_OPTION = 256 };

struct cli_option_group {
	const struct cli_option *options;
	bool (*apply)(void *target, int id, const char *argument, struct ut_error *error);
	void *target;
};

/* An option as it was given, or another word. */
struct cli_argument {
	const struct cli_option *option; /* nullptr for a word */
	const char *value;		 /* nullptr if it takes none */
};
typedef UT_VECTOR(struct cli_argument) cli_arguments;

/* Allocated: one word that gives it again. */
char *cli_argument_word(const struct cli_argument *argument);

/* Applies the options and adds all other words to WORDS. ALL gets both. */
bool cli_options_parse(int argc, char **argv, const struct cli_option_group *groups, size_t count,
		       ut_words *words, cli_arguments *all, struct ut_error *error);
void cli_options_help(struct ut_output *out, const struct cli_option_group *groups, size_t count,
		      enum cli_section section);

/* Finds WORD in the nullptr-terminated CHOICES; the error lists them. */
bool cli_option_choice(const char *option, const char *word, const char *const *choices, unsigned *choice,
		       struct ut_error *error);
/* The same for a comma-separated LIST: sets bit N of *MASK for choice N. */
bool cli_option_choices(const char *option, const char *list, const char *const *choices, unsigned *mask,
			struct ut_error *error);
bool cli_option_number(const char *option, const char *word, unsigned least, unsigned most, unsigned *number,
		       struct ut_error *error);

bool cli_option_percent(const char *option, const char *word, unsigned most, double *percent,
			struct ut_error *error);

#endif
