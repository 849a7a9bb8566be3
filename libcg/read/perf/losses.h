/* What the kernel and perf say that they lost. */
#ifndef CG_PERF_LOSSES_H
#define CG_PERF_LOSSES_H

#include "libcg/read/perf/fields.h"

/* Records may be missing between these two times. */
struct pf_gap {
	uint64_t from, to;
};
typedef UT_VECTOR(struct pf_gap) pf_gaps;

struct pf_losses {
	ut_u64s last_times; /* for each cpu: of a record in its buffer */
	pf_gaps gaps;
	UT_VECTOR(struct pf_loss) records;
	uint64_t throttled, unknown_records;
};

/* Says up to which time, or 0, the buffer of each cpu was whole. */
void pf_losses_pass(struct pf_losses *losses, const ut_u64s *last_times);

/* For any record that nothing else takes. No buffer had a gap before WHOLE_UNTIL that is yet to be told. */
void pf_losses_note(struct pf_losses *losses, const struct pf_header *header, struct pf_record record,
		    uint64_t whole_until);
/* Was anything lost after a buffer's last record, so that no record could tell when? */
bool pf_losses_reach_the_end(const struct pf_losses *losses);
void pf_losses_free(struct pf_losses *losses);
/* Reports those of the selected cpus and times. The events must have been named. */
void pf_losses_report(const struct pf_losses *losses, const struct pf_header *header,
		      const struct cg_loader *loader, uint64_t first_time);

#endif
