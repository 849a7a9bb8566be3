/* The order of names. */
#ifndef CG_NAME_NAME_H
#define CG_NAME_NAME_H

#include "libcg/cg.h"

/* A total order that does not depend on how the profile was read. */
int cg_compare_names(const struct cg_name *a, const struct cg_name *b);

#endif
