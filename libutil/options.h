/* Command-line options as tables, from which both the parser and --help are made. */
#ifndef UT_OPTIONS_H
#define UT_OPTIONS_H

#include "libutil/error.h"
#include "libutil/output.h"

struct ut_option {
	const char *name;     /* NULL ends a table */
	int id;		      /* its letter, or from UT_LONG_OPTION up */
	const char *argument; /* what --help calls it; NULL if there is none */
	const char *help;     /* NULL for another name of the option before */
};

enum { UT_LONG_OPTION = 256 };

struct ut_option_group {
	const char *title;
	const struct ut_option *options;
	bool (*apply)(void *target, int id, const char *argument, struct ut_error *error);
	void *target;
};

/* Applies the options and adds all other words to WORDS. */
bool ut_options_parse(int argc, char **argv, const struct ut_option_group *groups, size_t count,
		      ut_words *words, struct ut_error *error);
void ut_options_help(struct ut_output *out, const struct ut_option_group *groups, size_t count);

/* Finds WORD in the NULL-terminated CHOICES; the error lists them. */
bool ut_option_choice(const char *option, const char *word, const char *const *choices, unsigned *choice,
		      struct ut_error *error);
/* The same for a comma-separated LIST: sets bit N of *MASK for choice N. */
bool ut_option_choices(const char *option, const char *list, const char *const *choices, unsigned *mask,
		       struct ut_error *error);
bool ut_option_number(const char *option, const char *word, unsigned least, unsigned most, unsigned *number,
		      struct ut_error *error);

#endif
