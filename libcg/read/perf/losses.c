#include "libcg/read/perf/losses.h"

#include "libcg/read/facts.h"
#include "libcg/read/perf/fields.h"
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

void pf_losses_note(struct pf_losses *losses, const struct pf_header *header, struct pf_record record)
{
	if (record.type == PF_LOST) {
		ut_push(&losses->records,
			{pf_parse_trailer(header, record.body), ut_u64_at(record.body, 8), OVERFLOW});
	} else if (record.type == PF_LOST_SAMPLES && !(record.misc & PF_MISC_FILTERED)) {
		struct pf_trailer trailer = pf_parse_trailer(header, record.body);
		ut_push(&losses->records,
			{trailer, ut_u64_at(record.body, 0), trailer.time ? HARDWARE : SUMMARY});
	} else if (record.type == PF_THROTTLE) {
		losses->throttled++;
	} else if (!record.type || (record.type > PF_LAST_KERNEL_TYPE && record.type < PF_HEADER_ATTR) ||
		   record.type > PF_LAST_USER_TYPE) {
		losses->unknown_records++;
	}
}

void pf_losses_report(const struct pf_losses *losses, const struct pf_header *header,
		      const struct cg_loader *loader, uint64_t first_time)
{
	uint64_t sums[CAUSES] = {0};
	ut_each (loss, &losses->records)
		sums[loss->cause] = ut_add_up_to_most(sums[loss->cause], loss->count);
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
			trailer->id && loss->cause != OVERFLOW ? pf_attr_of_id(header, trailer->id) : NULL;
		/* A group's leader samples for all its members. */
		bool is_of_one_event = attr && !(attr->read_format & PF_READ_GROUP);
		cg_loader_loss(loader, scopes, is_of_one_event ? attr->event : CG_NONE, loss->count,
			       loss->cause == HARDWARE ? "the hardware dropped them" : CG_BUFFER_OVERFLOWED);
	}
}
