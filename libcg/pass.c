#include "libcg/pass.h"

#include "libcg/filter.h"
#include "libutil/parallel.h"

struct task {
	const struct cg_block *block;
	const struct cg_shard *shard; /* NULL for an estimate */
	const uint32_t *step_of_frame;
};

struct run {
	const struct cg_pass *pass;
	UT_VECTOR(struct task) tasks;
};

/* With -x, a stack ends where it leaves the program. */
static uint32_t depth_in_program(const struct cg_shard *shard, const struct cg_stack *stack)
{
	uint32_t depth = 1;
	while (depth < stack->depth && shard->frames.at[stack->frames[depth]].key.image ==
					       shard->frames.at[stack->frames[0]].key.image)
		depth++;
	return depth;
}

static size_t expand(const struct cg_naming *naming, const struct task *task, const struct cg_stack *stack,
		     ut_u32s *steps)
{
	const struct cg_request *request = naming->profile->request;
	steps->count = 0;
	if (!task->shard) {
		ut_extend(steps, stack->frames, stack->depth);
		return stack->depth;
	}
	uint32_t depth = request->excludes_dependent ? depth_in_program(task->shard, stack) : stack->depth;
	if (request->expands_inlines) {
		for (uint32_t i = 0; i < depth; i++)
			for (uint32_t step = task->step_of_frame[stack->frames[i]]; step;
			     step = naming->steps.at[step].key.outer)
				ut_push(steps, step);
		return steps->count;
	}
	ut_reserve(steps, depth);
	for (uint32_t i = 0; i < depth; i++)
		steps->at[i] = task->step_of_frame[stack->frames[i]];
	return depth;
}

static size_t to_nodes(const struct cg_pass *pass, uint32_t *steps, size_t depth)
{
	for (size_t i = 0; i < depth; i++)
		steps[i] = pass->node_of_step[steps[i]];
	if (!pass->joins_repeats)
		return depth;
	size_t kept = 1;
	for (size_t i = 1; i < depth; i++) {
		steps[kept] = steps[i];
		kept += steps[i] != steps[kept - 1];
	}
	return kept;
}

static bool is_wanted(const struct cg_pass *pass, uint32_t step)
{
	return !pass->wanted_leaves || pass->wanted_leaves[pass->node_of_step[step]];
}

static void run_block(void *context, size_t number, unsigned worker)
{
	const struct cg_pass *pass = ((struct run *)context)->pass;
	const struct task *task = &((struct run *)context)->tasks.at[number];
	ut_u32s steps = {0};
	cg_each_in_block (stack, task->block) {
		if (!stack->count.samples ||
		    (task->shard && task->shard->contexts.at[stack->context].key.side != pass->side))
			continue;
		if (task->shard && !pass->is_filtered &&
		    !is_wanted(pass, task->step_of_frame[stack->frames[0]]))
			continue;
		size_t depth = expand(pass->naming, task, stack, &steps);
		if (pass->is_filtered)
			depth = cg_filter_stack(pass->naming, steps.at, depth);
		if (depth && is_wanted(pass, steps.at[0]))
			pass->visit(pass->context, worker, steps.at, to_nodes(pass, steps.at, depth),
				    stack->count);
	}
	free(steps.at);
}

void cg_pass_run(const struct cg_pass *pass)
{
	const struct cg_profile *profile = pass->naming->profile;
	struct run run = {.pass = pass};
	if (pass->estimate) {
		ut_each (block, &pass->estimate->blocks)
			ut_push(&run.tasks, {.block = block});
	} else {
		cg_each_shard (shard, profile) {
			ut_each (block, &shard->stacks.blocks)
				ut_push(&run.tasks,
					{block, shard, pass->naming->shards[shard - profile->shards].steps});
		}
	}
	ut_parallel(profile->request->jobs, run.tasks.count, run_block, &run);
	free(run.tasks.at);
}
