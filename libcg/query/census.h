/* Who took the samples of the inputs, and how many of those a query counts. */
#ifndef CG_QUERY_CENSUS_H
#define CG_QUERY_CENSUS_H

#include "libcg/query/measures.h"

/* See cg_graph_census(). */
cg_census cg_take_census(const struct cg_measuring *measuring, unsigned measure);

#endif
