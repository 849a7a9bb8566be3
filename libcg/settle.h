/* What a reader cannot decide about a frame until the kernel's symbols are known. */
#ifndef CG_SETTLE_H
#define CG_SETTLE_H

#include "libcg/profile.h"

/* Moves kernel frames to the modules and the hypervisor that they lie in. No stack can be added
 * afterwards. */
void cg_settle_images(struct cg_profile *profile);
/* Tells interrupted pcs from return addresses. It changes no frame of a program. */
void cg_settle_kernel_calls(struct cg_profile *profile);

#endif
