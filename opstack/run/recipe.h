/* The perf command that records what a query needs. */
#ifndef OPSTACK_RUN_RECIPE_H
#define OPSTACK_RUN_RECIPE_H

#include "libcg/cg.h"

#define RECIPE_OUTPUT "perf.data"

/* Adds the words up to the program's, which POOL keeps. */
bool recipe_write(const struct cg_query *query, ut_words *words, struct ut_pool *pool,
		  struct ut_error *error);

#endif
