#include "libcg/query/pass.h"
#include "libcg/query/filter.h"
#include "libutil/parallel.h"

struct task {
	const struct cg_block *block;
	const struct cg_shard *shard; /* NULL for an estimate */
	const uint32_t *location_of_frame;
};

struct run {
	const struct cg_pass *pass;
	UT_VECTOR(struct task) tasks;
};

/* With only the program's own code, a stack ends where it leaves that. */
static uint32_t depth_in_program(const struct cg_shard *shard, const struct cg_stack *stack)
{
	uint32_t depth = 1;
	while (depth < stack->depth && shard->frames.at[stack->frames[depth]].key.image ==
					       shard->frames.at[stack->frames[0]].key.image)
		depth++;
	return depth;
}

static size_t expand(const struct cg_prepared *prepared, const struct task *task,
		     const struct cg_stack *stack, ut_u32s *locations)
{
	locations->count = 0;
	if (!task->shard) {
		ut_extend(locations, stack->frames, stack->depth);
		return stack->depth;
	}
	uint32_t depth = prepared->query.own_code_only ? depth_in_program(task->shard, stack) : stack->depth;
	if (prepared->query.expands_inlines) {
		for (uint32_t i = 0; i < depth; i++)
			for (uint32_t location = task->location_of_frame[stack->frames[i]]; location;
			     location = prepared->naming.table.locations.at[location].key.outer)
				ut_push(locations, location);
		return locations->count;
	}
	ut_reserve(locations, depth);
	for (uint32_t i = 0; i < depth; i++)
		locations->at[i] = task->location_of_frame[stack->frames[i]];
	return depth;
}

static size_t join_repeats(uint32_t *nodes, size_t depth)
{
	size_t kept = 1;
	for (size_t i = 1; i < depth; i++) {
		nodes[kept] = nodes[i];
		kept += nodes[i] != nodes[kept - 1];
	}
	return kept;
}

static void to_nodes(const struct cg_pass *pass, struct cg_visit *visit)
{
	uint32_t *nodes = visit->nodes;
	for (size_t i = 0, depth = visit->depth; i < depth; i++)
		nodes[i] = pass->numbers[nodes[i]];
	if (!cg_groupings[pass->prepared->query.group_by].can_recur)
		visit->depth = join_repeats(nodes, visit->depth);
	if (!pass->owned)
		return;
	for (size_t i = 0; i < visit->depth; i++)
		ut_map_prefetch(pass->owned, {nodes[i], visit->owner});
	for (size_t i = 0; i < visit->depth; i++)
		nodes[i] = ut_map_get(pass->owned, {nodes[i], visit->owner})->node;
}

static bool is_wanted(const struct cg_pass *pass, uint32_t location, uint32_t owner)
{
	if (!pass->wanted_leaves)
		return true;
	uint32_t number = pass->numbers[location];
	return pass->wanted_leaves[pass->owned ? ut_map_get(pass->owned, {number, owner})->node : number];
}

static void run_block(void *context, size_t task_number, unsigned worker)
{
	const struct cg_pass *pass = ((struct run *)context)->pass;
	const struct task *task = &((struct run *)context)->tasks.at[task_number];
	const struct cg_prepared *prepared = pass->prepared;
	const struct cg_measured *measured = &prepared->measuring.measures.at[pass->measure];
	size_t shard = task->shard ? (size_t)(task->shard - prepared->profile->shards) : 0;
	ut_u32s locations = {0};
	cg_each_in_block (stack, task->block) {
		struct cg_visit visit = {worker, pass->measure, .count = stack->count, .owner = stack->tag};
		if (task->shard) {
			visit.owner = cg_owner_of_bucket(&prepared->owners, shard, stack->tag);
			if (!cg_measures_stack(measured, shard, task->block, stack) ||
			    (!pass->is_filtered &&
			     !is_wanted(pass, task->location_of_frame[stack->frames[0]], visit.owner)))
				continue;
			visit.count =
				cg_rescale(measured, &task->shard->buckets.at[stack->tag], stack->count);
		}
		visit.depth = expand(prepared, task, stack, &locations);
		visit.nodes = locations.at;
		if (pass->is_filtered)
			visit.depth =
				cg_filter_stack(&prepared->query, prepared->marks, visit.nodes, visit.depth);
		if (!visit.depth || !is_wanted(pass, visit.nodes[0], visit.owner))
			continue;
		to_nodes(pass, &visit);
		pass->visit(pass->context, &visit);
	}
	free(locations.at);
}

void cg_pass_run(const struct cg_pass *pass)
{
	const struct cg_profile *profile = pass->prepared->profile;
	struct run run = {.pass = pass};
	if (pass->estimate) {
		ut_each (block, &pass->estimate->blocks)
			ut_push(&run.tasks, {.block = block});
	} else {
		cg_each_shard (shard, profile) {
			ut_each (block, &shard->stacks.blocks)
				ut_push(&run.tasks, {block, shard,
						     pass->prepared->naming.shards.at[shard - profile->shards]
							     .locations});
		}
	}
	ut_parallel(profile->options.jobs, run.tasks.count, run_block, &run);
	free(run.tasks.at);
}
