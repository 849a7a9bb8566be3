/* Writing the chosen view of a graph, and saying what it cannot say itself. */
#ifndef OPSTACK_WRITE_H
#define OPSTACK_WRITE_H

#include "opstack/options.h"

bool write_report(const struct options *options, const struct cg_graph *graph, struct ut_error *error);

#endif
