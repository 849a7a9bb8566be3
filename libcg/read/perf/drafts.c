#include "libcg/read/perf/drafts.h"

#include "libutil/sort.h"

struct pf_draft {
	uint64_t position;
	size_t size;
	struct pf_decoder *decoder; /* nullptr once it is accepted or withdrawn */
	pf_runs runs;
	ut_u32s contexts; /* of its samples, which are counted already */
};

static void close_draft(struct pf_draft *draft)
{
	free(draft->runs.at);
	free(draft->contexts.at);
	*draft = (struct pf_draft){draft->position};
}

static void withdraw(struct pf_draft *draft)
{
	ut_each (context, &draft->contexts)
		draft->decoder->shard->contexts.at[*context].samples--;
	ut_each (run, &draft->runs)
		free(*run);
	close_draft(draft);
}

void pf_drafts_plan(struct pf_drafts *drafts, size_t count, uint64_t passed)
{
	size_t kept = 0;
	ut_each (draft, &drafts->all) {
		if (draft->position < passed)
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

void pf_drafts_make(struct pf_drafts *drafts, size_t number, struct pf_decoder *decoder,
		    struct ut_cursor records, uint64_t position)
{
	enum { USUAL_SAMPLE_SIZE = 256 };
	if (drafts->first_planned + number >= drafts->all.count)
		return;
	struct pf_draft draft = {position, ut_left(&records), decoder};
	ut_reserve(&draft.contexts, draft.size / USUAL_SAMPLE_SIZE);
	if (!pf_decode_on_trial(decoder, records, position, &draft.runs, &draft.contexts))
		withdraw(&draft);
	drafts->all.at[drafts->first_planned + number] = draft;
}

bool pf_drafts_accept(struct pf_drafts *drafts, const struct pf_chunk *chunk)
{
	struct pf_draft *draft = ut_floor(&drafts->all, chunk->position);
	if (!draft || !draft->decoder || draft->position != chunk->position || draft->size != chunk->size)
		return false;
	ut_extend(&draft->decoder->runs, draft->runs.at, draft->runs.count);
	close_draft(draft);
	return true;
}

void pf_drafts_withdraw(struct pf_drafts *drafts)
{
	/* Longer each time, so that a machine that keeps changing wastes little. */
	drafts->last_pause += drafts->all.count ? drafts->last_pause + 1 : 0;
	drafts->pause = UT_MAX(drafts->last_pause, 1);
	ut_each (draft, &drafts->all)
		withdraw(draft);
	drafts->all.count = 0;
}

void pf_drafts_free(struct pf_drafts *drafts)
{
	pf_drafts_withdraw(drafts);
	free(drafts->all.at);
}
