/* The first screen of off-cpu and wall: what the program is waiting for. */
#ifndef OPSTACK_WAITS_SCREEN_H
#define OPSTACK_WAITS_SCREEN_H

#include "opstack/report.h"

extern const char *const wait_reasons[CG_ACTIVITIES];

/* For a report that has wait sites. */
void put_waits(struct report *report);

#endif
