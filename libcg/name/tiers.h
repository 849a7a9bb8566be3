/* A runtime compiles a function several times, and may mark the name of each result. */
#ifndef CG_TIERS_H
#define CG_TIERS_H

#include "libcg/name/address.h"

/* LISTS are the levels of all images of generated code. A function that has several names in them gets the
 * one without a mark, which is kept in STRINGS. */
void cg_merge_tiers(cg_inline_levels *const *lists, size_t count, struct ut_pool *strings);

#endif
