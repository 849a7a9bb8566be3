#include "libcg/read/perf/decode.h"

#include "libcg/read/facts.h"
#include "libcg/read/perf/stack.h"
#include "libcg/read/perf/waits/steps.h"
#include "libsym/unwind/unwind.h"
#include "libutil/file.h"

void pf_decoder_init(struct pf_decoder *decoder, const struct pf_recording *recording, struct cg_shard *shard)
{
	*decoder = (struct pf_decoder){.recording = recording,
				       .shard = shard,
				       .prefetches = recording->machine.loader->shows_all_images,
				       .has_time_ranges = recording->machine.loader->has_time_ranges,
				       .unknown_frame = CG_NONE};
	decoder->sampler = decoder->samplers;
	decoder->stack = &decoder->built;
	pf_frame_cache_resize(&decoder->cache, 4);
}

void pf_decoder_free(struct pf_decoder *decoder)
{
	sym_unwinder_destroy(decoder->unwinder);
	pf_chain_cache_free(&decoder->chains);
	free(decoder->cache.lines);
	free(decoder->buffer);
	free(decoder->waiting.at);
	free(decoder->frames.at);
	free(decoder->steps.at);
	free(decoder->runs.at);
	free(decoder->rules.at);
}

static uint32_t context_of(struct pf_decoder *decoder, const struct pf_attr *attr)
{
	enum { RAW_EVENT = 4 };
	const struct cg_loader *loader = decoder->recording->machine.loader;
	struct cg_context context = cg_loader_context(loader, attr->event);
	context.missed_scopes = decoder->sampler->missed_scopes;
	context.app = decoder->sampler->view.app;
	context.comm = decoder->sampler->view.comm;
	context.numbers[CG_CPU] = decoder->sampler->cpu;
	context.numbers[CG_TID] = decoder->sampler->tid;
	context.numbers[CG_TGID] = decoder->sampler->pid;
	context.numbers[CG_PERIOD] = pf_has_flag(attr, PF_FREQUENCY) ? CG_NONE : (uint32_t)attr->period;
	context.numbers[CG_UNIT_MASK] = attr->type == RAW_EVENT ? (uint8_t)(attr->config >> 8) : 0;
	return cg_loader_find_context(loader, decoder->shard, &context);
}

static uint32_t missed_scopes(const struct pf_decoder *decoder, const struct pf_sample *sample)
{
	const struct pf_recording *recording = decoder->recording;
	return cg_loader_missed_scopes(recording->machine.loader,
				       cg_elapsed(recording->first_time, sample->time));
}

[[gnu::noinline]] static void renew_sampler(struct pf_decoder *decoder, struct pf_sampler *sampler,
					    const struct pf_sample *sample, struct pf_moment moment)
{
	const struct pf_recording *recording = decoder->recording;
	const struct pf_attr *attr = sample->attr;
	*sampler = (struct pf_sampler){
		attr,
		sample->pid,
		sample->tid,
		sample->cpu,
		recording->machine.generation,
		.view = pf_machine_view(&recording->machine, sample->pid, sample->tid, moment),
		.missed_scopes = missed_scopes(decoder, sample)};
	sampler->context = context_of(decoder, attr);
	sampler->is_kept = decoder->shard->contexts.at[sampler->context].scopes;
	sampler->gives_step = pf_gives_steps(&recording->wait_plan, attr);
	sampler->step_has_stack =
		sampler->gives_step && pf_step_has_stack(&recording->wait_plan, attr, sample->tid);
	sampler->is_only_counted = !sampler->is_kept && !sampler->gives_step && !(attr->fields & PF_READ);
}

/* Fibonacci hashing spreads neighbouring ids more evenly than chance would. */
static inline struct pf_sampler *place_of_sampler(struct pf_decoder *decoder, const struct pf_sample *sample)
{
	enum { USUAL_EVENTS = 8, CPU_STRIDE = 0x10001 };
	uint32_t number = sample->cpu * CPU_STRIDE + sample->tid * USUAL_EVENTS + sample->attr->event;
	return &decoder->samplers[number * 0x9e3779b9 >> (32 - PF_SAMPLER_BITS)];
}

[[gnu::always_inline]] static inline bool still_holds(const struct pf_decoder *decoder,
						      const struct pf_sampler *sampler,
						      const struct pf_sample *sample, struct pf_moment moment)
{
	return sampler->attr == sample->attr && sampler->tid == sample->tid && sampler->pid == sample->pid &&
	       sampler->cpu == sample->cpu && sampler->generation == decoder->recording->machine.generation &&
	       !pf_is_before(moment, sampler->view.since) && pf_is_before(moment, sampler->view.until) &&
	       (!decoder->has_time_ranges || sampler->missed_scopes == missed_scopes(decoder, sample));
}

[[gnu::always_inline]] static inline const struct pf_sampler *
enter_thread(struct pf_decoder *decoder, const struct pf_sample *sample, struct pf_moment moment)
{
	struct pf_sampler *sampler = place_of_sampler(decoder, sample);
	decoder->sampler = sampler;
	if (PF_SELDOM(!still_holds(decoder, sampler, sample, moment)))
		renew_sampler(decoder, sampler, sample, moment);
	return sampler;
}

static inline bool admit(struct pf_decoder *decoder, uint32_t context)
{
	if (decoder->counted)
		ut_push(decoder->counted, context);
	return cg_shard_admit(decoder->shard, context, 1);
}

static void add_stack(struct pf_decoder *decoder, uint32_t context, uint64_t weight, uint64_t time)
{
	const struct pf_stack *stack = decoder->stack;
	uint64_t elapsed = cg_elapsed(decoder->recording->first_time, time);
	cg_shard_add(decoder->shard,
		     (struct cg_sample){context, {1, weight ? weight : 1}, stack->faults, elapsed},
		     stack->frames, stack->depth);
}

static void postpone(struct pf_decoder *decoder, struct pf_record record, struct pf_moment moment,
		     const uint64_t *increments, size_t count)
{
	struct pf_waiting waiting = {
		.record = pf_copy_record(record), .time = moment.time, .position = moment.position};
	if (increments)
		ut_extend(&waiting.increments, increments, count);
	ut_push(&decoder->waiting, waiting);
}

/* Takes the increments of the sample's counters from the front of INCREMENTS. */
[[gnu::noinline]] static void use_counters(struct pf_decoder *decoder, struct pf_sample *sample,
					   ut_u64s *increments, bool must_wait)
{
	const struct pf_attr *attr = sample->attr;
	for (uint64_t id, value; increments->count && pf_next_counter(attr, &sample->counters, &id, &value);
	     increments->at++, increments->count--) {
		const struct pf_attr *member = attr->read_format & PF_READ_GROUP
						       ? pf_attr_of_id(&decoder->recording->header, id)
						       : attr;
		if (!member || !*increments->at || must_wait)
			continue;
		uint32_t context = context_of(decoder, member);
		if (admit(decoder, context))
			add_stack(decoder, context, *increments->at, sample->time);
	}
}

static bool may_keep_a_member(const struct pf_recording *recording, const struct pf_sample *sample)
{
	return cg_loader_scopes_at(recording->machine.loader, cg_elapsed(recording->first_time, sample->time),
				   sample->cpu);
}

/* False if it must wait. */
[[gnu::always_inline]] static inline bool use_sample(struct pf_decoder *decoder,
						     const struct pf_sampler *sampler,
						     struct pf_sample *sample, enum pf_mode mode,
						     ut_u64s *increments)
{
	const struct pf_attr *attr = sample->attr;
	bool is_group = PF_SELDOM(attr->fields & PF_READ) && ut_left(&sample->counters);
	bool is_summed = PF_SELDOM(attr->role == PF_SUMS_WAITS);
	bool step_has_stack = sampler->step_has_stack && (!is_summed || sample->ip);
	bool is_wanted = sampler->is_kept || step_has_stack ||
			 (is_group && may_keep_a_member(decoder->recording, sample));
	bool must_wait = is_wanted && !pf_find_stack(decoder, sample, is_summed ? PF_USER : mode);
	if (sampler->gives_step && !must_wait)
		pf_add_sample_step(decoder, sample, step_has_stack);
	if (is_group)
		use_counters(decoder, sample, increments, must_wait);
	else if (!must_wait && admit(decoder, sampler->context))
		add_stack(decoder, sampler->context, sample->period, sample->time);
	return !must_wait;
}

/* False if it is damaged. */
[[gnu::always_inline]] static inline bool decode_sample(struct pf_decoder *decoder,
							const struct pf_record *record, uint64_t position,
							ut_u64s *increments)
{
	const struct pf_recording *recording = decoder->recording;
	const struct pf_attr *attr = pf_attr_of_sample(&recording->header, &record->body);
	struct pf_sample sample;
	if (PF_SELDOM(!attr || !pf_parse_head(attr, &record->body, &sample)))
		return false;
	bool is_packed = PF_SELDOM(attr->role == PF_SUMS_WAITS) && attr->fields & PF_RAW;
	if (is_packed && !pf_unpack_summed_wait(&recording->machine, record->body, &sample))
		return false;
	struct pf_moment moment = {recording->is_timed ? sample.time : 0, position};
	const struct pf_sampler *sampler = enter_thread(decoder, &sample, moment);
	if (sampler->is_only_counted) {
		admit(decoder, sampler->context);
		return true;
	}
	if (PF_SELDOM(!is_packed && !pf_parse_rest(&record->body, &sample)))
		return false;
	const ut_u64s own = *increments;
	if (PF_SELDOM(!use_sample(decoder, sampler, &sample, record->misc & PF_MISC_MODE, increments)))
		postpone(decoder, *record, moment, own.at, own.count - increments->count);
	return true;
}

/* Returns how many of the chunk's BYTES are whole records. */
[[gnu::always_inline]] static inline size_t decode_records(struct pf_decoder *decoder,
							   const struct pf_chunk *chunk, const uint8_t *bytes,
							   size_t size, bool swap)
{
	ut_u64s increments = chunk->increments;
	struct ut_cursor in = {bytes, bytes + size, swap};
	for (struct pf_record record; pf_next_record(&in, &record);) {
		if (PF_SELDOM(record.type != PF_SAMPLE)) {
			if (decoder->recording->wait_plan.source && pf_is_of_thread_life(record.type))
				pf_add_record_step(decoder, record);
			continue;
		}
		if (decoder->stack == &decoder->built) /* so the next is likely to be built too */
			pf_prefetch_frames(decoder, in.at, in.end);
		if (!decode_sample(decoder, &record, chunk->position + (uint64_t)(record.body.at - bytes),
				   &increments))
			decoder->damaged_samples++;
	}
	return (size_t)(in.at - bytes);
}

uint8_t *pf_decoder_buffer(struct pf_decoder *decoder)
{
	if (!decoder->buffer)
		decoder->buffer = ut_resize(nullptr, PF_CHUNK_SIZE, 1);
	return decoder->buffer;
}

static size_t decode_bytes(struct pf_decoder *decoder, const struct pf_chunk *chunk, const uint8_t *bytes,
			   size_t size)
{
	/* As a constant, the byte order is not tested for each field. */
	size_t decoded = decoder->recording->header.swap ? decode_records(decoder, chunk, bytes, size, true)
							 : decode_records(decoder, chunk, bytes, size, false);
	pf_end_runs(decoder, chunk->position);
	return decoded;
}

void pf_decode_chunk(struct pf_decoder *decoder, const struct pf_chunk *chunk)
{
	const uint8_t *bytes = chunk->bytes;
	size_t size = chunk->size;
	if (!bytes) {
		bytes = pf_decoder_buffer(decoder);
		size = ut_read(chunk->fd, decoder->buffer, size, (int64_t)chunk->offset);
	}
	decoder->unread_bytes += chunk->size - decode_bytes(decoder, chunk, bytes, size);
}

static void free_waiting(struct pf_waiting *sample)
{
	free((void *)sample->record.body.at);
	free(sample->increments.at);
}

bool pf_decode_on_trial(struct pf_decoder *decoder, struct ut_cursor records, uint64_t position,
			pf_runs *runs, ut_u32s *contexts)
{
	const pf_runs own_runs = decoder->runs;
	const size_t waiting = decoder->waiting.count;
	const uint64_t damaged = decoder->damaged_samples;
	decoder->runs = *runs;
	decoder->counted = contexts;
	decode_bytes(decoder, &(struct pf_chunk){.position = position}, records.at, ut_left(&records));
	bool is_all = decoder->waiting.count == waiting && decoder->damaged_samples == damaged;
	*runs = decoder->runs;
	decoder->runs = own_runs;
	decoder->counted = nullptr;
	decoder->damaged_samples = damaged;
	while (decoder->waiting.count > waiting)
		free_waiting(&decoder->waiting.at[--decoder->waiting.count]);
	return is_all;
}

void pf_decode_waiting(struct pf_decoder *decoder)
{
	auto waiting = decoder->waiting;
	memset(&decoder->waiting, 0, sizeof(decoder->waiting));
	ut_each (sample, &waiting) {
		ut_u64s increments = sample->increments;
		decode_sample(decoder, &sample->record, sample->position, &increments);
		pf_end_runs(decoder, sample->position);
		free_waiting(sample);
	}
	free(waiting.at);
}
