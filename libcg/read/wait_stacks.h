/* What the names in a wait's stack say: why it waits, and which frames are only the scheduler's. */
#ifndef CG_READ_WAIT_STACKS_H
#define CG_READ_WAIT_STACKS_H

#include "libcg/model/spans.h"

/* A zeroed one with its shard is ready. Free `meanings.at`. */
struct cg_stack_reader {
	const struct cg_shard *shard;
	ut_u32s meanings; /* for each frame; 0 until it is looked at */
};

/* The frames of a stack from `first` to before `end`. */
struct cg_stack_part {
	size_t first, end;
};

/* Sets the activity of KIND, whose stack this is, as closely as can be told. */
struct cg_stack_part cg_read_wait(struct cg_stack_reader *reader, const struct cg_stack *stack,
				  struct cg_span_kind *kind);
/* For KIND's `waker_stack`. Sets CG_WOKEN_IN_INTERRUPT unless the thread that ran is to blame. */
struct cg_stack_part cg_read_wake_up(struct cg_stack_reader *reader, const struct cg_stack *stack,
				     struct cg_span_kind *kind);

#endif
