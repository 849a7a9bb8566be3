/* --run: records a command with perf, for the report that follows. */
#ifndef OPSTACK_RUN_RUN_H
#define OPSTACK_RUN_RUN_H

#include "opstack/options.h"

/* Makes the recording the request's input. A command that fails is no error: its recording still counts. */
bool run_command(struct options *options, struct ut_error *error);

/* Has perf keep the programs that are likely to be rebuilt, as it would if it had listed their build ids. */
void run_keep_binaries(const struct cg_graph *graph);

#endif
