/* opstack's own options. */
#ifndef OPSTACK_OPTIONS_H
#define OPSTACK_OPTIONS_H

#include "libcg/request.h"

enum sort_key { SORT_SAMPLE, SORT_IMAGE, SORT_APP, SORT_SYMBOL, SORT_LOCATION, SORT_ADDRESS };

struct options {
	struct cg_request request;
	const struct view *view;
	const char *classes;
	unsigned nodes;
	bool has_nodes;
	ut_u32s sort_keys;
	/* -i and -e, in the views where they choose entries; elsewhere they are in the request. */
	ut_words kept_entries, dropped_entries;
	bool is_inverted, is_reversed, shows_addresses, omits_header, accumulates, has_global_percent;
};

/* OPTIONS starts zeroed, and is to be freed on failure too. *IS_DONE: help was printed. */
bool options_parse(struct options *options, int argc, char **argv, bool *is_done, struct ut_error *error);
void options_free(struct options *options);

#endif
