/* What opstack's command line asks for. */
#ifndef OPSTACK_OPTIONS_H
#define OPSTACK_OPTIONS_H

#include "libcli/request.h"
#include "opstack/view.h"

enum sort_key {
	SORT_SELF,
	SORT_TOTAL,
	SORT_SAMPLE,
	SORT_IMAGE,
	SORT_APP,
	SORT_SYMBOL,
	SORT_LOCATION,
	SORT_ADDRESS
};

struct options {
	struct cli_request request;
	const struct view *view;
	const char *classes_path;
	struct cg_classes *classes;
	ut_words command; /* to run and record first */
	double gate_percent;
	ut_words symbol_arguments[2]; /* of -i and of -e, as they were typed */
	unsigned nodes;
	bool has_nodes, has_gate, has_command_failed, allows_misses;
	ut_u32s sort_keys;
	/* -i and -e, in the views where they choose entries; elsewhere they are in the request. */
	ut_words kept_entries, dropped_entries;
	bool is_inverted, folds_recursion, is_reversed, shows_addresses, omits_header, omits_source,
		accumulates, has_global_percent, shows_whole_names;
};

#endif
