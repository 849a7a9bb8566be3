/* Commands for the user to copy. */
#ifndef CLI_SHELL_H
#define CLI_SHELL_H

#include "libutil/output.h"

/* A blank, and WORD as a shell would have to be given it. */
void cli_put_shell_word(struct ut_output *out, const char *word);

#endif
