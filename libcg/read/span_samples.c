#include "libcg/read/span_samples.h"

#include "libcg/read/wait_stacks.h"

/* A frame that a shard has been given, now that it has no index. */
struct added_frame {
	struct {
		struct sym_image *image;
		uint64_t address;
		uint32_t kind, shard;
	} key;
	uint32_t frame;
};

struct added_stacks {
	uint32_t off_cpu, wall; /* their ids; CG_NONE if no query wants them */
};

struct builder {
	struct cg_profile *profile;
	struct cg_stack_reader *readers; /* for each shard */
	struct sym_image *scheduler;
	UT_MAP(struct added_frame) added;

	/* Of the span in hand. */
	uint32_t shard;
	ut_u32s frames;
};

static void add_frame(struct builder *builder, struct cg_frame_key key)
{
	size_t known = builder->added.count;
	struct added_frame *added =
		ut_map_put(&builder->added, {key.image, key.address, key.kind, builder->shard});
	if (builder->added.count > known) {
		struct cg_shard *shard = &builder->profile->shards[builder->shard];
		added->frame = (uint32_t)shard->frames.count;
		ut_push(&shard->frames, {key});
	}
	ut_push(&builder->frames, added->frame);
}

static void add_marker(struct builder *builder, const char *text)
{
	add_frame(builder,
		  (struct cg_frame_key){sym_image_define(builder->scheduler, (struct sym_given){text}),
					builder->scheduler});
}

static const struct cg_stack *stack_of(const struct builder *builder, struct cg_span_stack stack)
{
	static const struct cg_stack none;
	return stack.id == CG_NONE
		       ? &none
		       : cg_stack_at(&builder->profile->shards[stack.shard].span_stacks, stack.id);
}

static void add_waker(struct builder *builder, struct cg_span_kind *kind)
{
	const struct cg_stack *stack = stack_of(builder, kind->waker_stack);
	struct cg_stack_part part = cg_read_wake_up(&builder->readers[kind->waker_stack.shard], stack, kind);
	const struct cg_shard *shard = &builder->profile->shards[kind->waker_stack.shard];
	/* The junk in which a chain of frame pointers ends would stand between the waker and its code. */
	while (part.end > part.first &&
	       sym_image_record(shard->frames.at[stack->frames[part.end - 1]].key.image)->kind == SYM_UNKNOWN)
		part.end--;
	for (size_t i = part.first; i < part.end; i++)
		add_frame(builder, shard->frames.at[stack->frames[i]].key);
	UT_AUTO char *text = ut_format(CG_WOKEN_BY "%s]",
				       kind->traits & CG_WOKEN_IN_INTERRUPT ? "an interrupt" : kind->waker);
	add_marker(builder, text);
}

static void build_stack(struct builder *builder, struct cg_span_kind *kind, struct cg_stack_part part)
{
	static const char *const states[] = {
		[CG_RUNNING] = "[running]", [CG_PREEMPTED] = "[preempted]", [CG_BLOCKED] = "[blocked]"};
	builder->frames.count = 0;
	if (kind->waker && kind->activity != CG_PREEMPTED)
		add_waker(builder, kind);
	if (kind->activity == CG_SINCE_BEFORE)
		add_marker(builder, "[blocked since before the recording]");
	else if (kind->activity == CG_PREEMPTED || part.first == part.end)
		add_marker(builder, states[cg_state_of(kind->activity)]);
	ut_extend(&builder->frames, stack_of(builder, kind->stack)->frames + part.first,
		  part.end - part.first);
}

static uint32_t add_sample(struct builder *builder, const struct cg_span_sum *sum, uint32_t context)
{
	struct cg_shard *shard = &builder->profile->shards[builder->shard];
	struct cg_sample sample = {context, sum->count,
				   cg_faults_of_tag(stack_of(builder, sum->kind.stack)->tag),
				   .activity = sum->kind.activity};
	cg_shard_add_unlogged(shard, &sample, builder->frames.at, builder->frames.count);
	return cg_stacks_settle(&shard->stacks);
}

static struct added_stacks add_samples(struct builder *builder, struct cg_span_sum *sum)
{
	builder->shard = sum->kind.stack.shard;
	const struct cg_stack *stack = stack_of(builder, sum->kind.stack);
	struct cg_stack_part part = {0, stack->depth};
	if (sum->kind.activity != CG_RUNNING)
		part = cg_read_wait(&builder->readers[builder->shard], stack, &sum->kind);
	bool is_of_off_cpu = cg_keeps_span(builder->profile, sum, CG_OF_OFF_CPU),
	     is_of_wall = cg_keeps_span(builder->profile, sum, CG_OF_WALL);
	if (is_of_off_cpu || is_of_wall)
		build_stack(builder, &sum->kind, part);
	return (struct added_stacks){is_of_off_cpu ? add_sample(builder, sum, sum->off_cpu_context) : CG_NONE,
				     is_of_wall ? add_sample(builder, sum, sum->wall_context) : CG_NONE};
}

static void log_sample(struct cg_profile *profile, const struct cg_span_sum *sum, struct added_stacks stacks,
		       uint64_t time, uint64_t length)
{
	struct cg_shard *shard = &profile->shards[sum->kind.stack.shard];
	if (stacks.off_cpu != CG_NONE)
		ut_push(&shard->log, {time, length, sum->off_cpu_context, stacks.off_cpu});
	if (stacks.wall != CG_NONE)
		ut_push(&shard->log, {time, length, sum->wall_context, stacks.wall});
}

static void log_samples(struct cg_profile *profile, const struct added_stacks *stacks)
{
	auto sums = &profile->spans.sums;
	UT_AUTO bool *has_times = ut_alloc(sums->count, sizeof(*has_times));
	ut_each (span, &profile->spans.log) {
		log_sample(profile, &sums->at[span->sum], stacks[span->sum], span->time, span->length);
		has_times[span->sum] = true;
	}
	for (size_t i = 0; profile->spans.log.count && i < sums->count; i++)
		if (!has_times[i])
			log_sample(profile, &sums->at[i], stacks[i], CG_UNTIMED, sums->at[i].count.weight);
}

void cg_add_span_samples(struct cg_profile *profile)
{
	auto sums = &profile->spans.sums;
	if (!sums->count)
		return;
	struct sym_record scheduler = {.path = CG_SCHEDULER_IMAGE, .kind = SYM_GIVEN, .layer = SYM_KERNEL};
	struct builder builder = {profile, ut_alloc(profile->options.jobs, sizeof(*builder.readers)),
				  sym_catalog_image(profile->catalogs.at->catalog, &scheduler)};
	cg_each_shard (shard, profile)
		builder.readers[shard - profile->shards].shard = shard;
	UT_AUTO struct added_stacks *stacks = ut_alloc(sums->count, sizeof(*stacks));
	for (size_t i = 0; i < sums->count; i++)
		stacks[i] = add_samples(&builder, &sums->at[i]);
	log_samples(profile, stacks);
	cg_each_shard (shard, profile) {
		free(builder.readers[shard - profile->shards].meanings.at);
		cg_stacks_free(&shard->span_stacks);
	}
	free(builder.readers);
	free(builder.frames.at);
	ut_map_free(&builder.added);
}
