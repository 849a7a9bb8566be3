/* What the kernel and perf say that they lost. */
#ifndef CG_PERF_LOSSES_H
#define CG_PERF_LOSSES_H

#include "libcg/read/perf/header.h"

struct pf_losses {
	UT_VECTOR(struct pf_loss) records;
	uint64_t throttled, unknown_records;
};

/* For any record that nothing else takes. */
void pf_losses_note(struct pf_losses *losses, const struct pf_header *header, struct pf_record record);
/* Reports those of the selected cpus and times. The events must have been named. */
void pf_losses_report(const struct pf_losses *losses, const struct pf_header *header,
		      const struct cg_loader *loader, uint64_t first_time);

#endif
