#include "libcg/read/perf/link_register.h"

#include "libcg/read/perf/rules.h"
#include "libsym/unwind/unwind.h"

void pf_add_link_register(struct pf_decoder *decoder, size_t pc, uint32_t link)
{
	ut_u32s *frames = &decoder->frames;
	const struct sym_rule *rule = pf_rule_of(decoder, frames->at[pc]);
	if (!rule || !sym_rule_is_frameless(rule) || (pc + 1 < frames->count && frames->at[pc + 1] == link))
		return;
	ut_push(frames, 0);
	memmove(frames->at + pc + 2, frames->at + pc + 1, (frames->count - pc - 2) * sizeof(*frames->at));
	frames->at[pc + 1] = link;
}

static void drop(ut_u32s *frames, size_t position)
{
	memmove(frames->at + position, frames->at + position + 1,
		(--frames->count - position) * sizeof(*frames->at));
}

/* Code that nothing delimits counts as one function. */
static bool are_in_one_function(const struct cg_shard *shard, const uint32_t *frames)
{
	const struct cg_frame_key *a = &shard->frames.at[frames[0]].key,
				  *b = &shard->frames.at[frames[1]].key;
	return a->image == b->image &&
	       sym_image_lookup(a->image, a->address).start == sym_image_lookup(b->image, b->address).start;
}

void pf_sift_link_register(struct pf_decoder *decoder, size_t pc, struct ut_cursor entries)
{
	ut_u32s *frames = &decoder->frames;
	if (frames->count < pc + 2)
		return;
	/* The third entry is read from the slot where the function saves the register, if it does. */
	uint64_t link = ut_u64_at(entries, 8), slot = ut_u64_at(entries, 16);
	bool is_stale = !link || are_in_one_function(decoder->shard, frames->at + pc);
	const struct sym_rule *rule = is_stale ? nullptr : pf_rule_of(decoder, frames->at[pc]);
	if (frames->count > pc + 2 && (!slot || slot == link || (rule && sym_rule_has_bare_frame(rule))))
		drop(frames, pc + 2);
	/* It was returned to from a call; but a slot that repeats it shows a recursion. */
	if (is_stale && (!link || slot != link))
		drop(frames, pc + 1);
}
