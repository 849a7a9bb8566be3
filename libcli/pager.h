/* The user's pager, for output that does not fit on the terminal. */
#ifndef CLI_PAGER_H
#define CLI_PAGER_H

#include "libutil/output.h"

/* Call before OUT's first bytes go to standard output. If that is a terminal and they overflow it, OUT goes
 * on into the pager. Returns the pager's command if that cannot be run, and otherwise nullptr. */
const char *cli_pager_start(struct ut_output *out);
/* Ends the pager's input, and waits until the user leaves it. Safe in a signal handler. */
void cli_pager_wait(void);

#endif
