/* Whether a stack reaches the start of its thread. */
#ifndef CG_READ_ROOTS_H
#define CG_READ_ROOTS_H

#include "libcg/model/shard.h"

/* Does a stack of user frames, leaf first, lose its way? It does if it runs into junk, or has no caller
 * at all, before it reaches the start of its thread; what lies beyond that is always junk. */
bool cg_is_broken(struct cg_shard *shard, const uint32_t *frames, size_t depth);

bool cg_has_thread_root(struct cg_shard *shard, const uint32_t *frames, size_t depth);
bool cg_is_thread_root(struct cg_shard *shard, uint32_t frame);

#endif
