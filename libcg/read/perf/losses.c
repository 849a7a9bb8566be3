#include "libcg/read/perf/losses.h"

#include "libcg/read/facts.h"
#include "libutil/text.h"

enum cause {
	OVERFLOW, /* of a buffer that all events share */
	SUMMARY,  /* of the same, for each event, with which perf itself ends */
	HARDWARE,
	CAUSES
};

struct pf_loss {
	struct pf_trailer trailer;
	uint64_t count;
	enum cause cause;
};

void pf_losses_pass(struct pf_losses *losses, const ut_u64s *last_times)
{
	ut_cover(&losses->last_times, last_times->count);
	for (size_t cpu = 0; cpu < last_times->count; cpu++)
		if (last_times->at[cpu])
			losses->last_times.at[cpu] = last_times->at[cpu];
}

void pf_losses_note(struct pf_losses *losses, const struct pf_header *header, struct pf_record record,
		    uint64_t whole_until)
{
	if (record.type == PF_LOST) {
		struct pf_trailer trailer = pf_parse_trailer(header, &record.body);
		uint32_t cpu = pf_buffer_of(header, trailer);
		ut_push(&losses->records, {trailer, ut_u64_at(record.body, 8), OVERFLOW});
		ut_push(&losses->gaps,
			{cpu < losses->last_times.count ? losses->last_times.at[cpu] : whole_until,
			 trailer.time});
	} else if (record.type == PF_LOST_SAMPLES && !(record.misc & PF_MISC_FILTERED)) {
		struct pf_trailer trailer = pf_parse_trailer(header, &record.body);
		ut_push(&losses->records,
			{trailer, ut_u64_at(record.body, 0), trailer.time ? HARDWARE : SUMMARY});
	} else if (record.type == PF_THROTTLE) {
		losses->throttled++;
	} else if (!record.type || (record.type > PF_LAST_KERNEL_TYPE && record.type < PF_HEADER_ATTR) ||
		   record.type > PF_LAST_USER_TYPE) {
		losses->unknown_records++;
	}
}

static uint64_t sum_of(const struct pf_losses *losses, enum cause cause)
{
	uint64_t sum = 0;
	ut_each (loss, &losses->records)
		sum = ut_add_up_to_most(sum, loss->cause == cause ? loss->count : 0);
	return sum;
}

bool pf_losses_reach_the_end(const struct pf_losses *losses)
{
	return sum_of(losses, SUMMARY) > sum_of(losses, OVERFLOW);
}

void pf_losses_free(struct pf_losses *losses)
{
	free(losses->records.at);
	free(losses->last_times.at);
	free(losses->gaps.at);
}

void pf_losses_report(const struct pf_losses *losses, const struct pf_header *header,
		      const struct cg_loader *loader, uint64_t first_time)
{
	uint64_t sums[CAUSES] = {[OVERFLOW] = sum_of(losses, OVERFLOW), [SUMMARY] = sum_of(losses, SUMMARY)};
	/* The summary knows the events, and the kernel's own records know when and where. */
	uint32_t believers[CAUSES] = {[HARDWARE] = CG_ALL_SCOPES};
	ut_each (scope, &loader->scopes) {
		bool needs_places = sums[OVERFLOW] &&
				    (scope->selection->has_time || scope->selection->numbers[CG_CPU].count);
		believers[needs_places || sums[OVERFLOW] > sums[SUMMARY] ? OVERFLOW : SUMMARY] |= scope->bit;
	}
	ut_each (loss, &losses->records) {
		const struct pf_trailer *trailer = &loss->trailer;
		uint32_t scopes = believers[loss->cause];
		if (trailer->time)
			scopes &= cg_loader_scopes_at(loader, cg_elapsed(first_time, trailer->time),
						      trailer->cpu);
		const struct pf_attr *attr =
			trailer->id && loss->cause != OVERFLOW ? pf_attr_of_id(header, trailer->id) : nullptr;
		/* A group's leader samples for all its members. */
		bool is_of_one_event = attr && !(attr->read_format & PF_READ_GROUP);
		cg_loader_loss(loader, scopes, is_of_one_event ? attr->event : CG_NONE, loss->count,
			       loss->cause == HARDWARE ? "the hardware dropped them" : CG_BUFFER_OVERFLOWED);
	}
}
