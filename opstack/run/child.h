/* Other programs, started without a shell. WORDS ends with NULL. */
#ifndef OPSTACK_RUN_CHILD_H
#define OPSTACK_RUN_CHILD_H

#include <stdbool.h>

#include "libutil/vector.h"

/* Would NAME be found as a command? Otherwise it sets errno. */
bool child_exists(const char *name);
/* The allocated output and messages of the command, however it ends. */
char *child_output(const ut_words *words);
/* Runs it on this terminal, and lets it have the signals that ask to stop. Returns its wait status, or -1 and
 * errno. *WAS_INTERRUPTED says whether one came. */
int child_run(const ut_words *words, bool *was_interrupted);

#endif
