/* What the user asks for, and the part of the command line that both tools share. */
#ifndef CLI_REQUEST_H
#define CLI_REQUEST_H

#include "libcli/options.h"
#include "libcli/selection.h"

/* Its query points into it, so it must not move. */
struct cli_request {
	struct cg_load_options load;
	struct cg_query query;
	struct cli_selection selections[CG_COMPARED];
	ut_words bases; /* a tool may add to these from options of its own */
	cli_arguments arguments;
	const char *output;
	double threshold; /* percent; negative if none was given */
	bool wants_help, wants_version, is_verbose, omits_pager;
	struct ut_pool strings;
};

struct cli_tool {
	const char *usage;		 /* opens --help */
	const char *notes[CLI_SECTIONS]; /* follow the options of each section there */
	struct cli_option_group options;
};

/* Parses the command line. If that asks for help or the version, prints it and sets *IS_DONE. */
bool cli_request_parse(struct cli_request *request, const struct cli_tool *tool, int argc, char **argv,
		       bool *is_done, struct ut_error *error);
void cli_request_free(struct cli_request *request);

#endif
