/* Telling the user why a query found no samples. */
#ifndef CLI_NO_SAMPLES_H
#define CLI_NO_SAMPLES_H

#include "libcli/request.h"

/* Fails, with what the inputs hold and what was asked of them, unless the graph has samples. */
bool cli_check_samples(const struct cg_graph *graph, const struct cli_request *request,
		       struct ut_error *error);

#endif
