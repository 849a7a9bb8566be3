/* What the name of an output file promises of its content. */
#ifndef CLI_ENDINGS_H
#define CLI_ENDINGS_H

#include "libutil/error.h"

/* The format that PATH asks for, as --format calls it; nullptr if it asks for none that is written here. */
const char *cli_format_of_ending(const char *path);
/* Fails if a file of this FORMAT would not be what PATH says. PATH may be nullptr. */
bool cli_check_ending(const char *path, const char *format, bool is_binary, struct ut_error *error);

#endif
