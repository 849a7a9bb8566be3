/* A progress line on standard error, shown only on a terminal and only after a second. */
#ifndef UT_PROGRESS_H
#define UT_PROGRESS_H

#include <stdint.h>

void ut_progress_start(void);
/* ACTIVITY must be a constant string. These two may be called from any thread. */
void ut_progress_step(const char *activity);
void ut_progress_read(uint64_t bytes);
/* Wipes the line for good. */
void ut_progress_stop(void);

#endif
