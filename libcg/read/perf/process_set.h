/* A set of processes that is quick to fill and to compare. It may seem to hold some that it does not. */
#ifndef CG_PERF_PROCESS_SET_H
#define CG_PERF_PROCESS_SET_H

#include "libutil/vector.h"

/* A zeroed one is empty. */
struct pf_process_set {
	uint64_t words[16];
};

static inline void pf_add_process(struct pf_process_set *set, uint32_t pid)
{
	set->words[pid / 64 % UT_COUNT(set->words)] |= (uint64_t)1 << pid % 64;
}

static inline void pf_add_all_processes(struct pf_process_set *set)
{
	memset(set, UINT8_MAX, sizeof(*set));
}

static inline bool pf_may_share_a_process(const struct pf_process_set *a, const struct pf_process_set *b)
{
	for (size_t i = 0; i < UT_COUNT(a->words); i++)
		if (a->words[i] & b->words[i])
			return true;
	return false;
}

#endif
