/* Finds the functions that are one, in builds whose addresses differ and in inputs that have only names. */
#ifndef CG_NAME_MATCH_FUNCTIONS_H
#define CG_NAME_MATCH_FUNCTIONS_H

#include "libcg/model/profile.h"
#include "libcg/name/match/build.h"

/* Rewrites the builds' levels, so that each such function has the name and the image of one of its versions.
 */
void cg_match_functions(cg_builds *builds, struct cg_name_table *table, const struct cg_profile *profile);

#endif
