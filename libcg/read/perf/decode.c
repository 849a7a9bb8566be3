#include "libcg/read/perf/decode.h"

#include "libcg/read/perf/samplers.h"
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
	free(decoder->unwanted.at);
	free(decoder->sieve.picks.at);
	free(decoder->sieve.samples.at);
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
		     ut_u64s increments)
{
	increments.at = ut_copy(increments.at, increments.count * sizeof(*increments.at));
	ut_push(&decoder->waiting, {pf_copy_record(record), moment.time, moment.position, increments});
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
		uint32_t context = pf_context_of(decoder, member);
		if (cg_shard_admit(decoder->shard, context, 1))
			add_stack(decoder, context, *increments->at, sample->time);
	}
}

static bool may_keep_a_member(const struct pf_recording *recording, const struct pf_sample *sample)
{
	return cg_loader_scopes_at(recording->machine.loader, cg_elapsed(recording->first_time, sample->time),
				   sample->cpu);
}

static inline bool is_packed(const struct pf_attr *attr)
{
	return PF_SELDOM(attr->role == PF_SUMS_WAITS) && attr->fields & PF_RAW;
}

/* Of a packed sample, it parses the rest too. False if the record is damaged. */
[[gnu::always_inline]] static inline bool parse_head(const struct pf_recording *recording,
						     const struct pf_attr *attr,
						     const struct pf_record *record, struct pf_sample *sample)
{
	return pf_parse_head(attr, &record->body, sample) &&
	       (!is_packed(attr) || pf_unpack_summed_wait(&recording->machine, record->body, sample));
}

[[gnu::always_inline]] static inline bool parse_whole(const struct pf_recording *recording,
						      const struct pf_attr *attr,
						      const struct pf_record *record,
						      struct pf_sample *sample)
{
	const bool has_rest = !is_packed(attr);
	return parse_head(recording, attr, record, sample) &&
	       (!has_rest || pf_parse_rest(&record->body, sample));
}

static inline struct pf_moment moment_of(const struct pf_recording *recording, const struct pf_sample *sample,
					 uint64_t position)
{
	return (struct pf_moment){recording->is_timed ? sample->time : 0, position};
}

static inline enum pf_mode mode_of(const struct pf_record *record, const struct pf_attr *attr)
{
	return PF_SELDOM(attr->role == PF_SUMS_WAITS) ? PF_USER : record->misc & PF_MISC_MODE;
}

/* Each of these two is false if the sample must wait. */
[[gnu::always_inline]] static inline bool use_sample(struct pf_decoder *decoder,
						     const struct pf_sampler *sampler,
						     struct pf_sample *sample, enum pf_mode mode,
						     ut_u64s *increments)
{
	const struct pf_attr *attr = sample->attr;
	bool is_group = PF_SELDOM(attr->fields & PF_READ) && ut_left(&sample->counters);
	bool step_has_stack = pf_step_has_stack(sample);
	bool is_wanted = sampler->is_kept || step_has_stack ||
			 (is_group && may_keep_a_member(decoder->recording, sample));
	bool must_wait = is_wanted && !pf_find_stack(decoder, sample, mode);
	if (attr->gives_steps && !must_wait)
		pf_add_sample_step(decoder, sample, step_has_stack);
	if (is_group)
		use_counters(decoder, sample, increments, must_wait);
	else if (!must_wait && cg_shard_admit(decoder->shard, sampler->context, 1))
		add_stack(decoder, sampler->context, sample->period, sample->time);
	return !must_wait;
}

[[gnu::always_inline]] static inline bool use_for_step(struct pf_decoder *decoder,
						       const struct pf_sample *sample, enum pf_mode mode,
						       struct pf_moment moment)
{
	bool has_stack = pf_step_has_stack(sample);
	if (has_stack) {
		pf_enter_thread(decoder, sample, moment);
		if (PF_SELDOM(!pf_find_stack(decoder, sample, mode)))
			return false;
	}
	pf_add_sample_step(decoder, sample, has_stack);
	return true;
}

/* Each of these two is false if the sample is damaged. */
[[gnu::always_inline]] static inline bool decode_wanted(struct pf_decoder *decoder,
							const struct pf_attr *attr,
							const struct pf_record *record, uint64_t position,
							ut_u64s *increments)
{
	struct pf_sample sample;
	const bool has_rest = !is_packed(attr);
	if (PF_SELDOM(!parse_head(decoder->recording, attr, record, &sample)))
		return false;
	struct pf_moment moment = moment_of(decoder->recording, &sample, position);
	const struct pf_sampler *sampler = pf_enter_thread(decoder, &sample, moment);
	if (!sampler->is_kept && !attr->gives_steps && !(attr->fields & PF_READ)) {
		cg_shard_admit(decoder->shard, sampler->context, 1);
		return true;
	}
	if (PF_SELDOM(has_rest && !pf_parse_rest(&record->body, &sample)))
		return false;
	const ut_u64s own = *increments;
	if (PF_SELDOM(!use_sample(decoder, sampler, &sample, mode_of(record, attr), increments)))
		postpone(decoder, *record, moment, (ut_u64s){own.at, own.count - increments->count});
	return true;
}

[[gnu::always_inline]] static inline bool decode_unwanted(struct pf_decoder *decoder,
							  const struct pf_attr *attr,
							  const struct pf_record *record, uint64_t position)
{
	const struct pf_recording *recording = decoder->recording;
	struct pf_sample sample;
	if (attr->gives_steps) {
		if (PF_SELDOM(!parse_whole(recording, attr, record, &sample)))
			return false;
		struct pf_moment moment = moment_of(recording, &sample, position);
		if (PF_SELDOM(!use_for_step(decoder, &sample, mode_of(record, attr), moment))) {
			postpone(decoder, *record, moment, (ut_u64s){});
			return true;
		}
	}
	decoder->unwanted.at[attr - recording->header.attrs.at]++;
	return true;
}

[[gnu::always_inline]] static inline void decode_sample(struct pf_decoder *decoder,
							const struct pf_record *record, uint64_t position,
							ut_u64s *increments)
{
	const struct pf_attr *attr = pf_attr_of_sample(&decoder->recording->header, &record->body);
	if (PF_SELDOM(!attr ||
		      !(attr->is_unwanted ? decode_unwanted(decoder, attr, record, position)
					  : decode_wanted(decoder, attr, record, position, increments))))
		decoder->damaged_samples++;
}

static inline void decode_other(struct pf_decoder *decoder, const struct pf_record *record)
{
	if (decoder->recording->wait_plan.source && pf_is_of_thread_life(record->type))
		pf_add_record_step(decoder, *record);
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
			decode_other(decoder, &record);
			continue;
		}
		if (decoder->stack == &decoder->built) /* so the next is likely to be built too */
			pf_prefetch_frames(decoder, in.at, in.end);
		decode_sample(decoder, &record, chunk->position + (uint64_t)(record.body.at - bytes),
			      &increments);
	}
	return (size_t)(in.at - bytes);
}

uint8_t *pf_decoder_buffer(struct pf_decoder *decoder)
{
	if (!decoder->buffer)
		decoder->buffer = ut_resize(nullptr, PF_CHUNK_SIZE, 1);
	return decoder->buffer;
}

void pf_decode_chunk(struct pf_decoder *decoder, const struct pf_chunk *chunk)
{
	const uint8_t *bytes = chunk->bytes;
	size_t size = chunk->size;
	if (!bytes) {
		bytes = pf_decoder_buffer(decoder);
		size = ut_read(chunk->fd, decoder->buffer, size, (int64_t)chunk->offset);
	}
	ut_cover(&decoder->unwanted, decoder->recording->header.attrs.count);
	/* As a constant, the byte order is not tested for each field. */
	size_t decoded = decoder->recording->header.swap ? decode_records(decoder, chunk, bytes, size, true)
							 : decode_records(decoder, chunk, bytes, size, false);
	decoder->unread_bytes += chunk->size - decoded;
	pf_end_runs(decoder, chunk->position, &decoder->runs);
}

[[gnu::always_inline]] static inline bool decode_picks(struct pf_decoder *decoder, struct pf_trial *trial,
						       bool swap)
{
	const struct pf_sieve *sieve = &decoder->sieve;
	for (const struct pf_pick *pick = sieve->picks.at, *end = pick + sieve->picks.count; pick < end;
	     pick++) {
		const struct pf_record record = pf_record_at(pick->record, swap);
		const struct pf_attr *attr = pick->attr;
		struct pf_sample sample;
		if (record.type != PF_SAMPLE) {
			decode_other(decoder, &record);
			continue;
		}
		/* Which process a packed sample is of depends on those that are known. */
		if (PF_SELDOM(!attr || is_packed(attr) ||
			      !parse_whole(decoder->recording, attr, &record, &sample)))
			return false;
		if (pf_step_has_stack(&sample))
			pf_add_process(&trial->processes, sample.pid);
		uint64_t position = trial->extent.position + (uint64_t)(record.body.at - sieve->start);
		if (!use_for_step(decoder, &sample, mode_of(&record, attr),
				  moment_of(decoder->recording, &sample, position)))
			return false;
	}
	return true;
}

bool pf_decode_picks(struct pf_decoder *decoder, struct pf_trial *trial)
{
	bool is_whole = decoder->recording->header.swap ? decode_picks(decoder, trial, true)
							: decode_picks(decoder, trial, false);
	pf_end_runs(decoder, trial->extent.position, &trial->runs);
	return is_whole;
}

void pf_decode_waiting(struct pf_decoder *decoder)
{
	auto waiting = decoder->waiting;
	memset(&decoder->waiting, 0, sizeof(decoder->waiting));
	ut_cover(&decoder->unwanted, decoder->recording->header.attrs.count);
	ut_each (sample, &waiting) {
		ut_u64s increments = sample->increments;
		decode_sample(decoder, &sample->record, sample->position, &increments);
		pf_end_runs(decoder, sample->position, &decoder->runs);
		free((void *)sample->record.body.at);
		free(sample->increments.at);
	}
	free(waiting.at);
}
