/* The samples of one of a query's selections. Loading has applied the tags that need no stack. */
#ifndef CG_QUERY_SELECT_H
#define CG_QUERY_SELECT_H

#include "libcg/model/profile.h"

/* What the tags on images leave of a shard. */
struct cg_shard_verdicts {
	uint64_t *dropped_stacks, *dropped_arcs; /* a bit for each; nullptr if images are not tested */
	struct cg_count *left;			 /* in each bucket */
};

struct cg_sample_set {
	const struct cg_profile *profile;
	const struct cg_selection *selection;
	const struct cg_scope *scope;
	uint32_t scope_bit;
	bool is_base;		/* it is that side of the inputs that are comparisons in themselves */
	uint32_t *input_places; /* for each input of the profile: its place in the set + 1, or 0 */
	UT_VECTOR(struct cg_shard_verdicts) shards;
	bool *is_word_used; /* for each IMAGE */
	bool *has_spans;    /* for each of the profile's sums; the tags on images test their programs */
};

/* SET is to be freed on failure too. */
bool cg_select(struct cg_sample_set *set, const struct cg_profile *profile, const struct cg_query *query,
	       const struct cg_selection *selection, bool is_base, struct ut_error *error);
void cg_sample_set_free(struct cg_sample_set *set);

/* Where a stack begins if only its program's own code counts; its depth if it does not count. A wait is in
 * the kernel, so it belongs to the code that called for it. */
uint32_t cg_first_own_frame(const struct cg_shard *shard, const struct cg_stack *stack);

/* Is the context of the set's inputs, whether it is selected or not? */
static inline bool cg_set_spans(const struct cg_sample_set *set, const struct cg_context *context)
{
	return set->input_places[context->input] && context->is_base == set->is_base;
}

static inline bool cg_set_has_bucket(const struct cg_sample_set *set, const struct cg_bucket *bucket)
{
	return bucket->key.scopes & set->scope_bit && bucket->key.context.is_base == set->is_base;
}

/* No stack is smaller than this many steps of an id. */
enum { CG_IDS_A_BIT = 4 };

static inline bool cg_is_dropped(const uint64_t *bits, size_t number)
{
	return bits && bits[number / 64] >> number % 64 & 1;
}

#endif
