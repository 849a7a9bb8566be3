/* The first screen of a comparison. */
#ifndef OPSTACK_COMPARE_SCREEN_H
#define OPSTACK_COMPARE_SCREEN_H

#include "opstack/report.h"

void put_causes(struct report *report);

#endif
