#include "libcg/model/shard.h"

void cg_shard_free(struct cg_shard *shard)
{
	ut_map_free(&shard->frames);
	ut_map_free(&shard->contexts);
	ut_map_free(&shard->buckets);
	cg_stacks_free(&shard->stacks);
	cg_stacks_free(&shard->span_stacks);
	free(shard->arcs.at);
	free(shard->log.at);
	free(shard->frame_roles.at);
}

uint32_t cg_shard_special_bucket(struct cg_shard *shard, uint32_t context, struct cg_faults faults,
				 enum cg_activity activity)
{
	struct cg_known_context *known = &shard->contexts.at[context];
	const struct cg_bucket_key *last =
		known->last_special ? &shard->buckets.at[known->last_special - 1].key : nullptr;
	/* Without frame pointers, nearly every stack has the same fault. */
	if (last && last->faults.kinds == faults.kinds && last->faults.chain_length == faults.chain_length &&
	    last->activity == activity)
		return known->last_special - 1;
	struct cg_bucket_key special = shard->buckets.at[known->bucket].key;
	special.sound = known->bucket + 1;
	special.faults = faults;
	special.activity = activity;
	special.context.input = known->key.input;
	known->last_special = ut_map_id(&shard->buckets, special) + 1;
	return known->last_special - 1;
}

/* The log has an entry for each addition, but a stack gets its id only when it is settled. */
static void complete_log(struct cg_shard *shard)
{
	if (shard->log.count && shard->stacks.settled)
		shard->log.at[shard->stacks.settled - 1].stack = shard->stacks.last_id;
}

void cg_shard_log(struct cg_shard *shard, struct cg_logged_sample sample)
{
	complete_log(shard);
	ut_push(&shard->log, sample);
}

void cg_shard_settle(struct cg_shard *shard)
{
	while (cg_stacks_settle_one(&shard->stacks))
		complete_log(shard);
}

void cg_shard_merge_arcs(struct cg_shard *shard)
{
	if (shard->arcs.count <= 2 * shard->merged_arcs)
		return;
	UT_MAP(struct cg_stored_arc) merged = {};
	ut_each (arc, &shard->arcs)
		shard->has_overflowed |= !cg_add_checked(&ut_map_put(&merged, arc->key)->count, arc->count);
	shard->arcs.count = 0;
	ut_extend(&shard->arcs, merged.at, merged.count);
	shard->merged_arcs = merged.count;
	ut_map_free(&merged);
}
