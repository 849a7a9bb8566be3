/* What a mapping in a process holds: a file, the vDSO or generated code. */
#ifndef CG_PERF_MAPPINGS_H
#define CG_PERF_MAPPINGS_H

#include "libcg/read/perf/machine_state.h"

struct pf_mapped {
	uint32_t pid;
	uint64_t start, size, offset;
	struct sym_record record;
	const char *comm; /* of the process */
};

void pf_map_in_process(struct pf_machine *machine, struct pf_state *process, struct pf_mapped *mapped,
		       bool is_data, struct pf_moment moment);

/* Call once all mappings are known, while no other thread names anything. */
void pf_machine_compare_files(struct pf_machine *machine);

#endif
