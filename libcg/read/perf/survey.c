#include "libcg/read/perf/survey.h"

#include "libutil/file.h"

static inline void pass_time(struct pf_times *times, uint64_t time)
{
	pf_widen(times, (struct pf_times){time, time});
}

/* Says that the buffer of CPU was whole up to TIME. The more often, the narrower the gaps. */
static inline void pass_cpu(struct pf_survey *survey, uint32_t cpu, uint64_t time)
{
	if (PF_SELDOM(!time || cpu >= survey->last_times.count)) {
		if (cpu >= PF_MOST_CPUS || !time)
			return;
		ut_cover(&survey->last_times, cpu + 1);
	}
	survey->last_times.at[cpu] = time;
}

/* Returns whether the scanner has to see it: a sample's counters weigh by those of the one before. */
[[gnu::always_inline]] static inline bool pass_sample(struct pf_survey *survey, const struct pf_attr *attr,
						      const struct pf_record *record,
						      struct pf_times *real_times)
{
	uint64_t time = PF_USUALLY(attr) ? ut_u64_or(&record->body, attr->head.time, 0) : 0;
	if (PF_USUALLY(pf_is_real_time(time)))
		pass_time(real_times, time);
	else
		pass_time(&survey->contents, survey->terms.is_timed ? time : 0);
	if (PF_SELDOM(!attr))
		return false;
	if (PF_USUALLY(survey->terms.follows_threads))
		pass_cpu(survey, ut_u32_or(&record->body, attr->head.cpu, CG_NONE), time);
	return attr->fields & PF_READ;
}

[[gnu::always_inline]] static inline void pass_other(struct pf_survey *survey, const struct pf_header *header,
						     const struct pf_record *record)
{
	if (!survey->terms.is_timed || !record->type || record->type > PF_LAST_KERNEL_TYPE)
		return;
	struct pf_trailer trailer = pf_parse_trailer(header, &record->body);
	survey->has_switch_records |= pf_is_switch(record->type);
	if (!pf_is_real_time(trailer.time))
		return;
	pass_time(&survey->records, trailer.time);
	if (!(survey->terms.follows_threads || survey->has_switch_records) ||
	    !pf_is_of_thread_life(record->type))
		return;
	pass_cpu(survey, pf_buffer_of(header, trailer), trailer.time);
	pass_time(&survey->contents, trailer.time);
}

static void add_sample_times(struct pf_survey *survey, struct pf_times times)
{
	survey->samples = times;
	pf_widen(&survey->records, times);
	if (times.latest)
		pf_widen(&survey->contents, survey->terms.is_timed ? times : (struct pf_times){});
}

[[gnu::noinline]] static void add_note(struct pf_survey *survey, struct pf_times sample_times, size_t offset,
				       const uint8_t *record, size_t size)
{
	add_sample_times(survey, sample_times);
	ut_push(&survey->notes, {(uint32_t)offset, survey->contents.latest});
	ut_extend(&survey->noted, record, size);
}

/* Samples and switches are nearly all records, so what they tell stays in registers. */
[[gnu::always_inline]] static inline void walk(struct pf_survey *survey, const struct pf_header *header,
					       const struct ut_cursor *bytes, size_t limit,
					       struct pf_sieve *sieve, bool swap)
{
	struct ut_cursor in = {bytes->at, bytes->end, swap};
	const uint8_t *start = in.at, *walked = start, *last = start + UT_MIN(limit, ut_left(&in));
	struct pf_times sample_times = PF_NO_TIMES;
	bool has_kernel_samples = false;
	struct pf_pick *pick = sieve ? sieve->picks.at : nullptr;
	for (struct pf_record record; walked < last && pf_next_record(&in, &record); walked = in.at) {
		const struct pf_attr *attr = nullptr;
		bool is_noted;
		if (PF_USUALLY(record.type == PF_SAMPLE)) {
			has_kernel_samples |= (record.misc & PF_MISC_MODE) == PF_KERNEL;
			attr = pf_attr_of_sample(header, &record.body);
			is_noted = pass_sample(survey, attr, &record, &sample_times);
		} else {
			pass_other(survey, header, &record);
			is_noted = !pf_is_switch(record.type);
			if (is_noted && pf_ends_survey(record.type))
				break;
		}
		if (sieve) {
			/* Without a branch, which the mix of events would defeat. */
			*pick = (struct pf_pick){walked, attr};
			pick += attr ? attr->gives_steps : 1;
			if (attr)
				sieve->samples.at[attr - header->attrs.at]++;
		}
		if (PF_SELDOM(is_noted))
			add_note(survey, sample_times, (size_t)(walked - start), walked,
				 (size_t)(in.at - walked));
	}
	add_sample_times(survey, sample_times);
	survey->has_kernel_samples = has_kernel_samples;
	survey->size = (size_t)(walked - start);
	if (sieve)
		sieve->picks.count = (size_t)(pick - sieve->picks.at);
}

void pf_survey(struct pf_survey *survey, const struct pf_header *header, struct ut_cursor in, size_t limit,
	       struct pf_sieve *sieve)
{
	survey->records = survey->contents = PF_NO_TIMES;
	survey->has_switch_records = false;
	survey->last_times.count = survey->notes.count = survey->noted.count = 0;
	if (sieve) {
		sieve->start = in.at;
		sieve->samples.count = 0;
		ut_cover(&sieve->samples, header->attrs.count);
		ut_reserve(&sieve->picks, ut_left(&in) / PF_RECORD_HEADER_SIZE);
	}
	/* What is constant is not tested for each record. */
	if (header->swap)
		walk(survey, header, &in, limit, sieve, true);
	else if (sieve)
		walk(survey, header, &in, limit, sieve, false);
	else
		walk(survey, header, &in, limit, nullptr, false);
}

static bool seems_a_record(const struct pf_header *header, const struct pf_record *record)
{
	if (record->type == PF_SAMPLE)
		return pf_attr_of_sample(header, &record->body);
	return record->type && record->type <= PF_LAST_USER_TYPE && ut_left(&record->body) % 8 == 0;
}

static bool seems_to_start_records(const struct pf_header *header, struct ut_cursor in)
{
	enum { CONVINCING = 4 };
	struct pf_record record;
	for (unsigned count = 0; count < CONVINCING && ut_left(&in); count++)
		if (!pf_next_record(&in, &record) || !seems_a_record(header, &record))
			return false;
	return true;
}

static size_t longest_usual_record(const struct pf_header *header)
{
	enum { WITHOUT_DUMP = 2048 };
	size_t dump = 0;
	ut_each (attr, &header->attrs)
		dump = UT_MAX(dump, attr->fields & PF_STACK_USER ? attr->dump_size : 0);
	return UT_MIN(dump + WITHOUT_DUMP, UINT16_MAX);
}

void pf_survey_piece(struct pf_survey *survey, const struct pf_header *header, int fd, uint64_t stream_offset,
		     uint64_t stream_size, uint8_t *buffer, struct pf_sieve *sieve)
{
	/* If the last record is longer, it is left to the scanner. */
	size_t wanted =
		(size_t)UT_MIN(stream_size - survey->start, PF_PIECE_SIZE + longest_usual_record(header));
	struct ut_cursor in = ut_cursor(
		buffer, ut_read(fd, buffer, wanted, (int64_t)((stream_offset + survey->start) & INT64_MAX)),
		header->swap);
	size_t skipped = 0;
	while (skipped < UINT16_MAX && !seems_to_start_records(header, ut_ahead(in, skipped)))
		skipped += 8;
	survey->start += skipped;
	/* On a copy, since the neighbours of SURVEY are other threads'. */
	struct pf_survey own = *survey;
	ut_take(&in, skipped, 1);
	pf_survey(&own, header, in, PF_PIECE_SIZE - skipped, sieve);
	*survey = own;
}

void pf_survey_free(struct pf_survey *survey)
{
	free(survey->last_times.at);
	free(survey->notes.at);
	free(survey->noted.at);
}
