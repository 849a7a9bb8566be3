/* What a user may have meant by a word that names nothing. */
#ifndef OPSTACK_NEAR_NAMES_H
#define OPSTACK_NEAR_NAMES_H

#include "libcg/cg.h"

/* An allocated line that says so of a FILTER's WORD, and gives the names that are most like it. */
char *near_names_describe(const struct cg_graph *graph, const struct cg_query *query, unsigned filter,
			  const char *word);

#endif
