#include "libcg/read/perf/lookahead.h"

size_t pf_lookahead_plan(struct pf_lookahead *ahead, uint64_t position, struct pf_survey_terms terms,
			 size_t most)
{
	ut_each (survey, &ahead->ready)
		pf_survey_free(survey);
	auto spare = ahead->ready;
	ahead->ready = ahead->planned;
	ahead->planned = spare;
	ahead->planned.count = ahead->passed = 0;
	ahead->plan_start = ahead->plan_end =
		ahead->ready.count ? UT_MAX(ahead->plan_end, position) : position;
	for (; ahead->planned.count < most && ahead->plan_end < ahead->end; ahead->plan_end += PF_PIECE_SIZE)
		ut_push(&ahead->planned, {terms, ahead->plan_end});
	return ahead->planned.count;
}

const struct pf_survey *pf_lookahead_next(struct pf_lookahead *ahead, uint64_t position,
					  struct pf_survey_terms terms)
{
	for (; ahead->passed < ahead->ready.count; ahead->passed++) {
		const struct pf_survey *survey = &ahead->ready.at[ahead->passed];
		if (survey->start >= position && survey->size &&
		    survey->terms.header_changes == terms.header_changes &&
		    survey->terms.follows_threads == terms.follows_threads)
			return survey;
	}
	return nullptr;
}

void pf_lookahead_free(struct pf_lookahead *ahead)
{
	ut_each (survey, &ahead->ready)
		pf_survey_free(survey);
	ut_each (survey, &ahead->planned)
		pf_survey_free(survey);
	free(ahead->ready.at);
	free(ahead->planned.at);
}
