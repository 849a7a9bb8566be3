/* From a request to a graph that has samples. */
#ifndef CLI_ANALYSIS_H
#define CLI_ANALYSIS_H

#include "libcli/request.h"

struct cli_analysis {
	struct cg_profile *profile;
	struct cg_graph *graph;
};

/* Checks the query, and gives the default input to a selection that has none. */
bool cli_prepare(struct cli_request *request, struct ut_error *error);
/* Prepares, and loads the profile. ANALYSIS starts zeroed, and is to be freed on failure too, before REQUEST.
 */
bool cli_load(struct cli_analysis *analysis, struct cli_request *request, struct ut_error *error);
/* Fails, with the reason, if the request has found no samples. */
bool cli_accept(const struct cg_graph *graph, const struct cli_request *request, struct ut_error *error);

/* Loads, asks and accepts. */
bool cli_analyse(struct cli_analysis *analysis, struct cli_request *request, struct ut_error *error);
void cli_analysis_free(struct cli_analysis *analysis);

/* Prints all but the graph's slight problems on standard error. */
void cli_say_problems(const struct cg_graph *graph);

#endif
