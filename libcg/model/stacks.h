/* A table of distinct stacks with their counts. Stacks lie end to end in large blocks, so that a
 * pass over all of them reads memory in order, and blocks can be handed to threads. */
#ifndef CG_STACKS_H
#define CG_STACKS_H

#include "libcg/cg.h"

enum { CG_DEPTH_LIMIT = 1'000'000 };
#define CG_TOO_DEEP "a stack is deeper than the limit of 1,000,000 frames"

/* False if the sum passes 2^63 - 1, which is the most that every output can hold. */
static inline bool cg_add_checked(struct cg_count *sum, struct cg_count count)
{
	cg_add(sum, count);
	return !((sum->samples | sum->weight | count.samples | count.weight) >> 63);
}

struct cg_stack {
	struct cg_count count;
	uint32_t tag; /* equal frames with different tags are different stacks */
	uint32_t depth;
	uint32_t frames[];
};

struct cg_block {
	char *start, *end;
};

/* An addition waits for two more: while its slot is fetched into the cache, and then the stack there. */
enum { CG_MOST_WAITING = 2 };

struct cg_waiting_stack {
	struct cg_stack *stack;
	size_t room;
	uint32_t hash;
};

/* A zeroed table is empty. */
struct cg_stacks {
	UT_VECTOR(struct cg_block) blocks;
	size_t count;
	struct ut_index index;
	struct cg_waiting_stack waiting[CG_MOST_WAITING];
	size_t added, settled; /* numbers of additions */
	uint32_t last_id;      /* of the last that was settled */
};

void cg_stacks_add(struct cg_stacks *stacks, uint32_t tag, const uint32_t *frames, size_t depth,
		   struct cg_count count);
/* Completes the oldest addition that waits. False if none does. */
bool cg_stacks_settle_one(struct cg_stacks *stacks);
/* Completes all additions, and returns the id of the last. */
uint32_t cg_stacks_settle(struct cg_stacks *stacks);
/* Ends the adding. Only then may the stacks be visited. */
void cg_stacks_freeze(struct cg_stacks *stacks);
void cg_stacks_free(struct cg_stacks *stacks);

/* A stack's id is its block and its place there, in units of 8 bytes. It never changes. */
enum { CG_PLACE_BITS = 17 };

static inline struct cg_stack *cg_stack_at(const struct cg_stacks *stacks, uint32_t id)
{
	return (void *)(stacks->blocks.at[id >> CG_PLACE_BITS].start +
			(size_t)(id % (1 << CG_PLACE_BITS)) * 8);
}

static inline uint32_t cg_stack_id(const struct cg_stacks *stacks, const struct cg_block *block,
				   const void *stack)
{
	return (uint32_t)((size_t)(block - stacks->blocks.at) << CG_PLACE_BITS |
			  (size_t)((const char *)stack - block->start) / 8);
}

static inline size_t cg_stack_size(size_t depth)
{
	return sizeof(struct cg_stack) + (depth + 1) / 2 * 8;
}

static inline struct cg_stack *cg_next_stack(struct cg_stack *stack)
{
	/* Each address depends on the last, so the processor cannot run ahead by itself. */
	__builtin_prefetch((char *)stack + 1024);
	__builtin_prefetch((char *)stack + 1088);
	return (void *)((char *)stack + cg_stack_size(stack->depth));
}

#define cg_each_in_block(stack, block) \
	for (struct cg_stack *stack = (void *)(block)->start; (char *)stack < (block)->end; \
	     stack = cg_next_stack(stack))

#define cg_each_stack(stack, table) \
	ut_each (block_, &(table)->blocks) \
		cg_each_in_block (stack, block_)

#endif
