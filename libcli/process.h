/* How either tool starts, speaks and ends. */
#ifndef CLI_PROCESS_H
#define CLI_PROCESS_H

#include "libutil/output.h"

/* Sets up memory, signals and the progress line. */
void cli_start(void);

/* Prints the error, if any, and ends the process, without one with STATUS. It returns the exit status instead
 * only for a leak checker or coverage: freeing everything would add a tenth to the time of a small report. */
int cli_finish(struct ut_error *error, int status);

/* One line on standard error, after the program's name, with unprintable bytes escaped. */
UT_PRINTF(1, 2) void cli_say(const char *format, ...);

/* ut_output_open(), so that the progress line is wiped before anything goes to standard output. */
bool cli_output_open(struct ut_output *out, const char *path, bool may_page, struct ut_error *error);
/* ut_output_close(), and then the wait for any pager. */
bool cli_output_close(struct ut_output *out, bool keep, struct ut_error *error);

/* Leak checkers and coverage report when main() returns. Without them, nothing is freed for the exit. */
bool cli_is_watched(void);

#endif
