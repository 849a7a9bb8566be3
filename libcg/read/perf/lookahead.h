/* The surveys of a file that are made ahead of its scanner. In each turn the scanner takes those that are
 * ready, while other threads make those that are planned. */
#ifndef CG_PERF_LOOKAHEAD_H
#define CG_PERF_LOOKAHEAD_H

#include "libcg/read/perf/survey.h"

/* Zero all but `end`. Positions are in the stream. */
struct pf_lookahead {
	uint64_t end; /* of what can be read ahead */
	UT_VECTOR(struct pf_survey) ready, planned;
	size_t passed; /* of the ready ones */
	uint64_t plan_start, plan_end;
};

/* The planned surveys become ready, and up to MOST new ones are planned beyond them and beyond POSITION.
 * Returns how many. */
size_t pf_lookahead_plan(struct pf_lookahead *ahead, uint64_t position, struct pf_survey_terms terms,
			 size_t most);
/* The first ready survey from POSITION on that was made on these TERMS, or nullptr. */
const struct pf_survey *pf_lookahead_next(struct pf_lookahead *ahead, uint64_t position,
					  struct pf_survey_terms terms);
void pf_lookahead_free(struct pf_lookahead *ahead);

static inline bool pf_lookahead_is_busy_at(const struct pf_lookahead *ahead, uint64_t position)
{
	return ahead->planned.count && position >= ahead->plan_start;
}

#endif
