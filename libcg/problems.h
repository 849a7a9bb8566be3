/* How far a report can be trusted: what was lost, damaged, cut short or left unnamed. */
#ifndef CG_PROBLEMS_H
#define CG_PROBLEMS_H

#include "libcg/resolve.h"

typedef UT_VECTOR(char *) cg_notes;

struct cg_summary {
	uint64_t selected; /* samples, before --focus and the like */
	uint64_t lost;
	size_t processes; /* 0 if the profile does not tell them apart */
	bool has_call_chains, is_damaged;
	cg_notes notes; /* a line for each kind of problem, with its count and its cure */
};

/* Adds the problems of images and stacks to PROFILE, sorts them all, and sums them up. */
void cg_summarise(struct cg_summary *summary, struct cg_profile *profile, struct cg_naming *naming);
void cg_notes_free(cg_notes *notes);

#endif
