/* Other programs, started without a shell. WORDS ends with nullptr. */
#ifndef CLI_CHILD_H
#define CLI_CHILD_H

#include <sys/types.h>

#include "libutil/vector.h"

/* Would NAME be found as a command? Otherwise it sets errno. */
bool cli_child_exists(const char *name);
/* The allocated output and messages of the command, however it ends. */
char *cli_child_output(const ut_words *words);
/* Runs it on this terminal, and lets it have the signals that ask to stop. Returns its wait status, or -1 and
 * errno. *WAS_INTERRUPTED says whether one came. */
int cli_child_run(const ut_words *words, bool *was_interrupted);
/* Starts it, and sets *INPUT to a pipe to its standard input; or returns -1. */
pid_t cli_child_feed(const ut_words *words, int *input);
/* Its wait status. Safe in a signal handler. */
int cli_child_wait(pid_t child);

#endif
