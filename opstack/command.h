/* opstack's command line. */
#ifndef OPSTACK_COMMAND_H
#define OPSTACK_COMMAND_H

#include "opstack/options.h"

/* OPTIONS starts zeroed, and is to be freed on failure too. *IS_DONE: help was printed. */
bool command_parse(struct options *options, int argc, char **argv, bool *is_done, struct ut_error *error);
void command_free(struct options *options);

#endif
