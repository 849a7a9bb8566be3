/* Writing the chosen view of a graph, and saying what it cannot say itself. */
#ifndef OPSTACK_WRITE_H
#define OPSTACK_WRITE_H

#include "opstack/compare/gate.h"

bool write_report(const struct options *options, const struct cg_graph *graph, const struct gate *gate,
		  struct ut_error *error);

#endif
