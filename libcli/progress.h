/* A progress line on standard error, shown only on a terminal and only after a second. */
#ifndef CLI_PROGRESS_H
#define CLI_PROGRESS_H

#include <stdint.h>

void cli_progress_start(void);
/* ACTIVITY must be a constant string. These two may be called from any thread. */
void cli_progress_step(const char *activity);
void cli_progress_read(uint64_t bytes);
/* Wipes the line for good. */
void cli_progress_stop(void);

#endif
