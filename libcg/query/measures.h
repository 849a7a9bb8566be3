/* What a query counts: for each measure, one event in one set of samples. */
#ifndef CG_QUERY_MEASURES_H
#define CG_QUERY_MEASURES_H

#include "libcg/query/select.h"

struct cg_measured {
	const struct cg_sample_set *set;
	uint32_t event;	   /* CG_NONE if no sample is selected */
	uint32_t decimals; /* the most that any of its weights has, as far as the sum allows */
	const char *title;
};

struct cg_measuring {
	struct cg_sample_set sets[CG_COMPARED];
	bool is_comparison, is_difference;
	bool omits_events;
	UT_VECTOR(struct cg_measured) measures;
	struct ut_pool titles;
};

/* MEASURING starts zeroed, and is to be freed on failure too. */
bool cg_choose_measures(struct cg_measuring *measuring, const struct cg_profile *profile,
			const struct cg_query *query, struct ut_error *error);
void cg_measuring_free(struct cg_measuring *measuring);

static inline bool cg_measures_bucket(const struct cg_measured *measured, const struct cg_bucket *bucket)
{
	return bucket->key.context.event == measured->event && cg_set_has_bucket(measured->set, bucket);
}

/* BLOCK is one of the stacks of shard NUMBER. */
static inline bool cg_measures_stack(const struct cg_measured *measured, size_t number,
				     const struct cg_block *block, const struct cg_stack *stack)
{
	const struct cg_shard *shard = &measured->set->profile->shards[number];
	const uint64_t *dropped = measured->set->shards.at[number].dropped_stacks;
	return cg_measures_bucket(measured, &shard->buckets.at[stack->tag]) &&
	       !(dropped && cg_is_dropped(dropped, cg_stack_id(&shard->stacks, block, stack) / CG_IDS_A_BIT));
}

static inline bool cg_measures_arc(const struct cg_measured *measured, size_t number,
				   const struct cg_stored_arc *arc)
{
	const struct cg_shard *shard = &measured->set->profile->shards[number];
	return arc->count.samples && cg_measures_bucket(measured, &shard->buckets.at[arc->key.bucket]) &&
	       !cg_is_dropped(measured->set->shards.at[number].dropped_arcs, (size_t)(arc - shard->arcs.at));
}

/* COUNT, which is of BUCKET, with the measure's decimals; past 2^63 if it does not fit. */
static inline struct cg_count cg_rescale(const struct cg_measured *measured, const struct cg_bucket *bucket,
					 struct cg_count count)
{
	uint32_t decimals = bucket->key.context.decimals;
	for (; decimals < measured->decimals; decimals++)
		count.weight = count.weight > INT64_MAX / 10 ? UINT64_MAX : count.weight * 10;
	/* Only the last place that is dropped rounds. */
	for (; decimals > measured->decimals; decimals--)
		count.weight = UT_MAX((count.weight + (decimals == measured->decimals + 1 ? 5 : 0)) / 10, 1);
	return count;
}

/* For each shard, the allocated cg_frame_use of each frame; nullptr if some measure needs all of them. */
uint8_t **cg_find_used_frames(const struct cg_measuring *measuring);

#endif
