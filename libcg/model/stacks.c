#include "libcg/model/stacks.h"

enum { BLOCK_SIZE = 8 << CG_PLACE_BITS, BLOCK_LIMIT = (1 << (32 - CG_PLACE_BITS)) - 1 };

static inline bool is_same(const struct cg_stack *a, const struct cg_stack *b)
{
	return a->tag == b->tag && a->depth == b->depth &&
	       !memcmp(a->frames, b->frames, a->depth * sizeof(*a->frames));
}

static void add_waiting(struct cg_stacks *stacks)
{
	const struct cg_waiting_stack *waiting = &stacks->waiting[stacks->settled++ % CG_MOST_WAITING];
	const struct cg_stack *stack = waiting->stack;
	uint32_t hash = waiting->hash;
	struct ut_slot *slot =
		ut_index_find(&stacks->index, hash, id, is_same(cg_stack_at(stacks, id), stack));
	if (slot->id) {
		stacks->last_id = slot->id - 1;
		cg_add(&cg_stack_at(stacks, stacks->last_id)->count, stack->count);
		return;
	}
	size_t size = cg_stack_size(stack->depth);
	if (!stacks->blocks.count ||
	    (size_t)(ut_last(&stacks->blocks).end - ut_last(&stacks->blocks).start) + size > BLOCK_SIZE) {
		if (stacks->blocks.count == BLOCK_LIMIT)
			ut_out_of_memory();
		char *start = ut_resize(nullptr, UT_MAX(size, BLOCK_SIZE), 1);
		if (stacks->blocks.count) /* a table that has filled one block is likely to fill the next */
			ut_prefault(start, BLOCK_SIZE);
		ut_push(&stacks->blocks, {start, start});
	}
	struct cg_block *block = &ut_last(&stacks->blocks);
	stacks->last_id = cg_stack_id(stacks, block, block->end);
	ut_index_claim(&stacks->index, slot, hash, stacks->last_id);
	memcpy(block->end, stack, size);
	block->end += size;
	stacks->count++;
}

static inline void prefetch_likely_match(struct cg_stacks *stacks, const struct cg_waiting_stack *waiting)
{
	const struct ut_slot *slot = ut_index_find(&stacks->index, waiting->hash, id, id != CG_NONE);
	if (!slot->id)
		return;
	const char *match = (const char *)cg_stack_at(stacks, slot->id - 1);
	size_t size = cg_stack_size(waiting->stack->depth);
	__builtin_prefetch(match);
	__builtin_prefetch(match + size / 2);
	__builtin_prefetch(match + size - 1);
}

void cg_stacks_add(struct cg_stacks *stacks, uint32_t tag, const uint32_t *frames, size_t depth,
		   struct cg_count count)
{
	uint32_t hash = (uint32_t)ut_hash(frames, depth * sizeof(*frames), (uint64_t)tag << 32);
	ut_index_prefetch(&stacks->index, hash);
	if (stacks->added - stacks->settled == CG_MOST_WAITING)
		add_waiting(stacks);
	if (stacks->added > stacks->settled)
		prefetch_likely_match(stacks, &stacks->waiting[stacks->settled % CG_MOST_WAITING]);
	struct cg_waiting_stack *waiting = &stacks->waiting[stacks->added++ % CG_MOST_WAITING];
	waiting->stack = ut_vector_grow(waiting->stack, &waiting->room, cg_stack_size(depth), 1);
	waiting->hash = hash;
	*waiting->stack = (struct cg_stack){count, tag, (uint32_t)depth};
	memcpy(waiting->stack->frames, frames, depth * sizeof(*frames));
}

bool cg_stacks_settle_one(struct cg_stacks *stacks)
{
	if (stacks->settled == stacks->added)
		return false;
	add_waiting(stacks);
	return true;
}

uint32_t cg_stacks_settle(struct cg_stacks *stacks)
{
	while (cg_stacks_settle_one(stacks))
		continue;
	return stacks->last_id;
}

void cg_stacks_freeze(struct cg_stacks *stacks)
{
	cg_stacks_settle(stacks);
	for (size_t i = 0; i < CG_MOST_WAITING; i++)
		free(stacks->waiting[i].stack);
	memset(stacks->waiting, 0, sizeof(stacks->waiting));
	free(stacks->index.slots);
	stacks->index = (struct ut_index){};
}

void cg_stacks_free(struct cg_stacks *stacks)
{
	cg_stacks_freeze(stacks);
	ut_each (block, &stacks->blocks)
		free(block->start);
	free(stacks->blocks.at);
	*stacks = (struct cg_stacks){};
}
