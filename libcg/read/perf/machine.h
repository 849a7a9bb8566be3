/* The recorded machine over time: its processes, their names and mappings, and its kernel. */
#ifndef CG_PERF_MACHINE_H
#define CG_PERF_MACHINE_H

#include "libcg/read/perf/machine_state.h"

/* What a thread saw at some moment, and for how long that holds. */
struct pf_view {
	struct pf_moment since, until;
	uint32_t code, data, modules, generator;
	const char *comm;
	struct sym_image *app;
};

void pf_machine_init(struct pf_machine *machine, struct pf_header *header, struct cg_loader *loader,
		     struct sym_catalog *catalog);
void pf_machine_free(struct pf_machine *machine);

static inline bool pf_changes_machine(uint32_t type)
{
	return type == PF_MMAP || type == PF_MMAP2 || type == PF_COMM || type == PF_FORK ||
	       type == PF_KSYMBOL;
}
/* Records must come in order. False if this one is too short. */
bool pf_machine_apply(struct pf_machine *machine, struct pf_record record, struct pf_moment moment);
/* Call after a run of records, before looking anything up. */
void pf_machine_ready(struct pf_machine *machine);

/* These two may be called from several threads, while no record is applied. */
struct pf_view pf_machine_view(const struct pf_machine *machine, uint32_t pid, uint32_t tid,
			       struct pf_moment moment);
struct sym_image *pf_machine_guest(const struct pf_machine *machine, uint32_t pid, enum pf_mode mode);

#endif
