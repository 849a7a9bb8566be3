#include "libcg/query/pass.h"

#include "libcg/query/filter.h"
#include "libutil/parallel.h"

struct task {
	const struct cg_block *block;
	const struct cg_shard *shard; /* nullptr for an estimate */
	const uint32_t *location_of_frame;
	uint32_t *tokens;
	size_t first_sample; /* in the log, in place of a block */
};

struct run {
	const struct cg_pass *pass;
	UT_VECTOR(struct task) tasks;
};

uint32_t cg_first_frame(const struct cg_query *query, const struct cg_shard *shard,
			const struct cg_stack *stack)
{
	if (query->own_code_only)
		return cg_first_own_frame(shard, stack);
	for (uint32_t i = 0; query->waits_end_in &&
			     shard->buckets.at[stack->tag].key.activity != CG_RUNNING && i < stack->depth;
	     i++)
		if (!strcmp(sym_image_record(shard->frames.at[stack->frames[i]].key.image)->path,
			    query->waits_end_in))
			return i;
	return 0;
}

/* With only the program's own code, a stack ends where it leaves that. */
static uint32_t depth_in_program(const struct cg_shard *shard, const uint32_t *frames, uint32_t whole)
{
	uint32_t depth = 1;
	while (depth < whole &&
	       shard->frames.at[frames[depth]].key.image == shard->frames.at[frames[0]].key.image)
		depth++;
	return depth;
}

static size_t expand(const struct cg_prepared *prepared, const struct task *task, const uint32_t *frames,
		     uint32_t depth, ut_u32s *locations)
{
	locations->count = 0;
	if (!task->shard) {
		ut_extend(locations, frames, depth);
		return depth;
	}
	depth = prepared->query.own_code_only ? depth_in_program(task->shard, frames, depth) : depth;
	if (prepared->query.expands_inlines || prepared->naming.table.is_listing) {
		for (uint32_t i = 0; i < depth; i++)
			for (uint32_t location = task->location_of_frame[frames[i]]; location;
			     location = prepared->naming.table.locations.at[location].key.outer)
				ut_push(locations, location);
		return locations->count;
	}
	ut_reserve(locations, depth);
	for (uint32_t i = 0; i < depth; i++)
		locations->at[i] = task->location_of_frame[frames[i]];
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

/* VISIT has its count, and STACK lies in BLOCK. */
static inline void visit_stack(const struct cg_pass *pass, const struct task *task,
			       const struct cg_block *block, const struct cg_stack *stack,
			       struct cg_visit *visit, ut_u32s *locations)
{
	const struct cg_prepared *prepared = pass->prepared;
	visit->owner = stack->tag;
	uint32_t first = 0;
	if (task->shard) {
		const struct cg_measured *measured = &prepared->measuring.measures.at[pass->measure];
		size_t shard = (size_t)(task->shard - prepared->profile->shards);
		visit->owner = cg_owner_of_bucket(&prepared->owners, shard, stack->tag);
		const struct cg_bucket *bucket = &task->shard->buckets.at[stack->tag];
		if (!cg_measures_stack(measured, shard, block, stack) ||
		    (pass->only_input &&
		     bucket->key.context.input != pass->only_input - prepared->profile->inputs.at))
			return;
		first = cg_first_frame(&prepared->query, task->shard, stack);
		if (!pass->is_filtered &&
		    !is_wanted(pass, task->location_of_frame[stack->frames[first]], visit->owner))
			return;
		visit->count = cg_rescale(measured, bucket, visit->count);
		visit->activity = bucket->key.activity;
		if (!pass->is_of_log && prepared->profile->spans.sums.count)
			visit->thread = prepared->owners.threads_of_buckets.at[shard][stack->tag];
	}
	visit->depth = expand(prepared, task, stack->frames + first, stack->depth - first, locations);
	visit->nodes = locations->at;
	if (pass->is_filtered)
		visit->depth = cg_filter_stack(&prepared->query, prepared->marks, visit);
	if (!visit->depth || !is_wanted(pass, visit->nodes[0], visit->owner))
		return;
	to_nodes(pass, visit);
	pass->visit(pass->context, visit);
}

enum { SAMPLES_A_TASK = 16384 };

uint32_t *cg_make_tokens(const struct cg_shard *shard)
{
	return ut_alloc((shard->stacks.blocks.count << CG_PLACE_BITS) / CG_IDS_A_BIT, sizeof(uint32_t));
}

static void visit_token(const struct cg_pass *pass, const struct cg_shard *shard,
			const struct cg_logged_sample *sample, struct cg_visit *visit)
{
	visit->count =
		cg_rescale(&pass->prepared->measuring.measures.at[pass->measure],
			   &shard->buckets.at[shard->contexts.at[sample->context].bucket], visit->count);
	if (visit->token)
		pass->visit(pass->context, visit);
}

static void visit_log(const struct cg_pass *pass, const struct task *task, unsigned worker,
		      ut_u32s *locations)
{
	enum { AHEAD = 8 };
	const struct cg_shard *shard = task->shard;
	const uint32_t *threads =
		pass->prepared->owners.of_contexts.numbers.at[shard - pass->prepared->profile->shards];
	const struct cg_logged_sample *end =
		shard->log.at + UT_MIN(task->first_sample + SAMPLES_A_TASK, shard->log.count);
	for (const struct cg_logged_sample *sample = shard->log.at + task->first_sample; sample < end;
	     sample++) {
		uint32_t later = sample[end - sample > AHEAD ? AHEAD : 0].stack;
		if (sample->time == CG_UNTIMED && pass->prepared->query.needs_times)
			continue;
		if (pass->thinning > 1 && ut_mix(sample->time, 0) % pass->thinning)
			continue;
		struct cg_visit visit = {worker,
					 pass->measure,
					 .count = {1, sample->weight * UT_MAX(pass->thinning, 1)},
					 .time = cg_start_of(sample->time),
					 .early = cg_early_part(sample->time),
					 .thread = threads[sample->context]};
		if (task->tokens) {
			__builtin_prefetch(&task->tokens[later / CG_IDS_A_BIT]);
			visit.token = task->tokens[sample->stack / CG_IDS_A_BIT];
			visit_token(pass, shard, sample, &visit);
			continue;
		}
		__builtin_prefetch(cg_stack_at(&shard->stacks, later));
		__builtin_prefetch((char *)cg_stack_at(&shard->stacks, later) + 64);
		visit_stack(pass, task, &shard->stacks.blocks.at[sample->stack >> CG_PLACE_BITS],
			    cg_stack_at(&shard->stacks, sample->stack), &visit, locations);
	}
}

static void visit_block(const struct cg_pass *pass, const struct task *task, unsigned worker,
			ut_u32s *locations)
{
	cg_each_in_block (stack, task->block) {
		struct cg_visit visit = {worker, pass->measure, .count = stack->count};
		visit_stack(pass, task, task->block, stack, &visit, locations);
		if (task->tokens)
			task->tokens[cg_stack_id(&task->shard->stacks, task->block, stack) / CG_IDS_A_BIT] =
				visit.token;
	}
}

static void run_task(void *context, size_t number, unsigned worker)
{
	const struct cg_pass *pass = ((struct run *)context)->pass;
	const struct task *task = &((struct run *)context)->tasks.at[number];
	ut_u32s locations = {};
	if (task->block)
		visit_block(pass, task, worker, &locations);
	else
		visit_log(pass, task, worker, &locations);
	free(locations.at);
}

static void add_tasks(struct run *run, const struct cg_shard *shard)
{
	const struct cg_prepared *prepared = run->pass->prepared;
	const uint32_t *locations = prepared->naming.shards.at[shard - prepared->profile->shards].locations;
	uint32_t *tokens = run->pass->tokens ? run->pass->tokens[shard - prepared->profile->shards] : nullptr;
	for (size_t first = 0; run->pass->is_of_log && first < shard->log.count; first += SAMPLES_A_TASK)
		ut_push(&run->tasks, {nullptr, shard, locations, tokens, first});
	for (size_t i = 0; !run->pass->is_of_log && i < shard->stacks.blocks.count; i++)
		ut_push(&run->tasks, {&shard->stacks.blocks.at[i], shard, locations, tokens});
}

void cg_pass_run(const struct cg_pass *pass)
{
	const struct cg_profile *profile = pass->prepared->profile;
	struct run run = {.pass = pass};
	if (pass->estimate) {
		ut_each (block, &pass->estimate->blocks)
			ut_push(&run.tasks, {.block = block});
	} else {
		cg_each_shard (shard, profile)
			add_tasks(&run, shard);
	}
	ut_parallel(profile->options.jobs, run.tasks.count, run_task, &run);
	free(run.tasks.at);
}
