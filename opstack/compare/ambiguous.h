/* A name without an image that could mean several functions matches none. It and they only seem to change. */
#ifndef OPSTACK_COMPARE_AMBIGUOUS_H
#define OPSTACK_COMPARE_AMBIGUOUS_H

#include "opstack/report.h"

/* For each node of a comparison, whether it is one of those; allocated. */
bool *ambiguous_nodes(const struct report *report);

#endif
