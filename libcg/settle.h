/* What a reader cannot decide about a frame until the kernel's symbols are known. */
#ifndef CG_SETTLE_H
#define CG_SETTLE_H

#include "libcg/profile.h"

/* Moves kernel frames to the modules and the hypervisor that they lie in, and tells interrupted
 * pcs from return addresses. No stack can be added afterwards. */
void cg_settle(struct cg_profile *profile);

#endif
