/* What a reader cannot decide about a frame until the kernel's symbols are known. */
#ifndef CG_READ_KERNEL_FRAMES_H
#define CG_READ_KERNEL_FRAMES_H

#include "libcg/model/profile.h"

/* Moves kernel frames to the modules and the hypervisor that they lie in. The shards' frames lose their
 * index. */
void cg_place_kernel_frames(struct cg_profile *profile);
/* Then tells interrupted pcs from return addresses, in frozen stacks. */
void cg_find_interrupted_frames(struct cg_profile *profile);

#endif
