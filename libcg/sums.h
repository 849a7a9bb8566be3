/* The sums of a profile that has been read: one unit for each event, and no overflow. */
#ifndef CG_SUMS_H
#define CG_SUMS_H

#include "libcg/profile.h"

/* Gives the weights of each event the most decimals that any has. Fails if a sum would not fit. */
bool cg_check_sums(struct cg_profile *profile, struct ut_error *error);

#endif
