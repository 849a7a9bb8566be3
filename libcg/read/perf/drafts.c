#include "libcg/read/perf/drafts.h"

#include "libutil/sort.h"

struct pf_draft {
	struct pf_trial trial;
	struct pf_decoder *decoder; /* nullptr once it is accepted or withdrawn */
	ut_u64s samples;	    /* for each attr */
};

static void close_draft(struct pf_draft *draft)
{
	free(draft->trial.runs.at);
	free(draft->samples.at);
	*draft = (struct pf_draft){{draft->trial.extent}};
}

static void withdraw(struct pf_draft *draft)
{
	ut_each (run, &draft->trial.runs)
		free(*run);
	close_draft(draft);
}

void pf_drafts_plan(struct pf_drafts *drafts, size_t count, uint64_t passed)
{
	size_t kept = 0;
	ut_each (draft, &drafts->all) {
		if (draft->trial.extent.position < passed)
			withdraw(draft);
		else if (draft->decoder)
			drafts->all.at[kept++] = *draft;
	}
	drafts->first_planned = drafts->all.count = kept;
	if (drafts->pause)
		drafts->pause--;
	else
		ut_cover(&drafts->all, kept + count);
}

void pf_drafts_survey(struct pf_drafts *drafts, struct pf_scanner *scanner, size_t number,
		      struct pf_decoder *decoder)
{
	struct pf_sieve *sieve =
		drafts->first_planned + number < drafts->all.count ? &decoder->sieve : nullptr;
	struct pf_draft draft = {{pf_make_survey(scanner, number, pf_decoder_buffer(decoder), sieve)},
				 decoder};
	if (!sieve)
		return;
	ut_extend(&draft.samples, sieve->samples.at, sieve->samples.count);
	if (!pf_decode_picks(decoder, &draft.trial))
		withdraw(&draft);
	drafts->all.at[drafts->first_planned + number] = draft;
}

bool pf_drafts_accept(struct pf_drafts *drafts, const struct pf_chunk *chunk)
{
	struct pf_draft *draft = ut_floor(&drafts->all, chunk->position);
	if (!draft || !draft->decoder || draft->trial.extent.position != chunk->position ||
	    draft->trial.extent.size != chunk->size)
		return false;
	ut_extend(&draft->decoder->runs, draft->trial.runs.at, draft->trial.runs.count);
	ut_u64s *unwanted = &draft->decoder->unwanted;
	ut_cover(unwanted, draft->samples.count);
	for (size_t attr = 0; attr < draft->samples.count; attr++)
		unwanted->at[attr] += draft->samples.at[attr];
	close_draft(draft);
	return true;
}

void pf_drafts_revise(struct pf_drafts *drafts, const struct pf_process_set *remapped)
{
	size_t spoilt = 0;
	ut_each (draft, &drafts->all) {
		if (pf_may_share_a_process(&draft->trial.processes, remapped)) {
			withdraw(draft);
			spoilt++;
		}
	}
	/* Longer each time, so that processes that keep changing waste little. */
	if (spoilt > drafts->all.count / 2)
		drafts->pause = drafts->last_pause = 2 * drafts->last_pause + 1;
}

void pf_drafts_clear(struct pf_drafts *drafts)
{
	ut_each (draft, &drafts->all)
		withdraw(draft);
	free(drafts->all.at);
	*drafts = (struct pf_drafts){};
}
