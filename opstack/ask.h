/* From the options to a graph, with filters that all mean something. */
#ifndef OPSTACK_ASK_H
#define OPSTACK_ASK_H

#include "libcli/advice.h"
#include "libcli/analysis.h"
#include "opstack/options.h"

/* Like cli_analyse(), but fails if a filter matches nothing. If only some of its words do, WARNINGS gets a
 * line for each. */
bool ask(struct cli_analysis *analysis, struct options *options, cli_lines *warnings, struct ut_error *error);

#endif
