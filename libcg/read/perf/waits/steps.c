#include "libcg/read/perf/waits/steps.h"

#include "libcg/read/perf/losses.h"

bool pf_unpack_summed_wait(const struct pf_machine *machine, struct ut_cursor body, struct pf_sample *sample)
{
	if (!pf_parse_rest(&body, sample))
		return false;
	struct ut_cursor in = sample->raw;
	uint32_t first = ut_u32(&in), second = ut_u32(&in);
	/* Some releases swap the two in the samples that BPF writes itself. */
	bool is_swapped = !ut_map_get(&machine->processes, first) && ut_map_get(&machine->processes, second);
	sample->pid = is_swapped ? second : first;
	sample->tid = is_swapped ? first : second;
	sample->period = ut_u64(&in);
	uint64_t length = ut_u64(&in);
	sample->chain = ut_slice(&in, UT_MIN(length, UINT16_MAX) * 8);
	sample->ip = ut_u64_at(sample->chain, 8); /* after the marker */
	return !in.overrun;
}

/* Each number that is needed lies in the low 32 bits of its field. */
static inline uint32_t raw_number(const struct pf_sample *sample, enum pf_raw_meaning meaning)
{
	struct pf_raw_field field = sample->attr->raw[meaning];
	return ut_u32_or(&sample->raw, field.offset, 0) >> field.shift & field.mask;
}

/* These bits have kept their meaning in every kernel; a higher one marks a preemption. */
static unsigned flags_of_state(uint64_t state)
{
	enum { ANY_SLEEP = 0xff, DEAD_OR_ZOMBIE = 0x30 };
	return PF_HAS_STATE | (state & ANY_SLEEP ? 0 : PF_IS_RUNNABLE) |
	       (state & DEAD_OR_ZOMBIE ? PF_IS_DEAD : 0);
}

static unsigned flags_of_context(uint64_t flags)
{
	enum { HARD_OR_NMI = 0x48, SOFT = 0x10 };
	return (flags & HARD_OR_NMI ? PF_IN_INTERRUPT : 0) | (flags & SOFT ? PF_IN_SOFT_INTERRUPT : 0);
}

/* To be filled in where it stays: a copy would stall on the narrow stores. */
static inline struct pf_step *new_step(struct pf_decoder *decoder, uint64_t time, uint32_t cpu)
{
	ut_reserve(&decoder->steps, decoder->steps.count + 1);
	struct pf_step *step = &decoder->steps.at[decoder->steps.count++];
	*step = (struct pf_step){time, .stack = CG_NONE,
				 .cpu = cpu < PF_MOST_CPUS ? (uint16_t)cpu : PF_NO_CPU};
	return step;
}

static inline uint32_t span_stack_of(struct cg_shard *shard, struct pf_stack *stack)
{
	if (stack->span_stack == CG_NONE) {
		cg_stacks_add(&shard->span_stacks, cg_tag_of_faults(stack->faults), stack->frames,
			      stack->depth, (struct cg_count){});
		stack->span_stack = cg_stacks_settle(&shard->span_stacks);
	}
	return stack->span_stack;
}

void pf_add_sample_step(struct pf_decoder *decoder, const struct pf_sample *sample, bool has_stack)
{
	static const enum pf_step_kind kinds[] = {[PF_SAMPLES_CPU] = PF_IS_SAMPLED,
						  [PF_SAMPLES_SWITCHES] = PF_IS_SWITCHED,
						  [PF_TRACES_SWITCHES] = PF_IS_SWITCHED,
						  [PF_TRACES_WAKE_UPS] = PF_WAKES,
						  [PF_SUMS_WAITS] = PF_HAS_WAITED};
	enum pf_role role = sample->attr->role;
	struct pf_step *step = new_step(decoder, sample->time, sample->cpu);
	step->kind = kinds[role];
	step->pid = sample->pid;
	step->tid = sample->tid;
	step->period = sample->period;
	if (role == PF_TRACES_SWITCHES || role == PF_TRACES_WAKE_UPS) {
		step->task_ids.own = raw_number(sample, PF_OWN_TASK);
		step->task_ids.other = raw_number(sample, PF_OTHER_TASK);
		step->flags = (uint8_t)(PF_HAS_TASK_IDS |
					(role == PF_TRACES_SWITCHES
						 ? flags_of_state(raw_number(sample, PF_TASK_STATE))
						 : flags_of_context(raw_number(sample, PF_INTERRUPT_FLAGS))));
	}
	if (has_stack)
		step->stack = span_stack_of(decoder->shard, decoder->stack);
}

void pf_add_record_step(struct pf_decoder *decoder, struct pf_record record)
{
	struct pf_trailer trailer = pf_parse_trailer(&decoder->recording->header, &record.body);
	if (!pf_is_real_time(trailer.time))
		return;
	struct pf_step *step = new_step(decoder, trailer.time, trailer.cpu);
	if (pf_is_switch(record.type)) {
		step->kind = record.misc & PF_MISC_SWITCH_OUT ? PF_GOES_OUT : PF_COMES_IN;
		step->flags = record.misc & PF_MISC_PREEMPTED ? PF_IS_RUNNABLE : 0;
		step->pid = trailer.pid;
		step->tid = trailer.tid;
	} else if (record.type == PF_COMM) {
		step->kind = record.misc & PF_MISC_EXEC ? PF_EXECS : PF_IS_RENAMED;
		step->pid = ut_u32_at(record.body, 0);
		step->tid = ut_u32_at(record.body, 4);
	} else {
		step->kind = record.type == PF_FORK ? PF_IS_FORKED : PF_EXITS;
		step->pid = ut_u32_at(record.body, 0);
		step->tid = ut_u32_at(record.body, 8);
	}
}

static struct pf_run *copy_run(const struct pf_decoder *decoder, uint64_t position, uint32_t first,
			       uint32_t count)
{
	const struct cg_shard *shards = decoder->recording->machine.loader->profile->shards;
	struct pf_run *run = ut_resize(nullptr, sizeof(*run) + count * sizeof(*run->steps), 1);
	*run = (struct pf_run){position, first, (uint32_t)(decoder->shard - shards), .count = count};
	memcpy(run->steps, decoder->steps.at + first, count * sizeof(*run->steps));
	return run;
}

void pf_end_runs(struct pf_decoder *decoder, uint64_t position, pf_runs *runs)
{
	const struct pf_step *steps = decoder->steps.at;
	for (uint32_t first = 0, end = 1; end <= decoder->steps.count; end++) {
		if (end == decoder->steps.count || steps[end].time < steps[end - 1].time) {
			ut_push(runs, copy_run(decoder, position, first, end - first));
			first = end;
		}
	}
	decoder->steps.count = 0;
}
