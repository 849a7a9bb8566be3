#include "libcg/query/census.h"

/* What is selected of each bucket together with its faulty variants. */
static uint64_t *selected_by_bucket(const struct cg_shard *shard, const struct cg_shard_verdicts *verdicts)
{
	uint64_t *selected = ut_alloc(shard->buckets.count, sizeof(*selected));
	for (size_t i = 0; i < shard->buckets.count; i++)
		selected[shard->buckets.at[i].key.sound ? shard->buckets.at[i].key.sound - 1 : i] +=
			verdicts->left[i].samples;
	return selected;
}

cg_census cg_take_census(const struct cg_measuring *measuring, unsigned measure)
{
	const struct cg_measured *measured = &measuring->measures.at[measure];
	const struct cg_profile *profile = measured->set->profile;
	cg_census census = {};
	cg_each_shard (shard, profile) {
		UT_AUTO uint64_t *selected =
			selected_by_bucket(shard, &measured->set->shards.at[shard - profile->shards]);
		ut_each (known, &shard->contexts) {
			const struct cg_context *context = &known->key;
			if (!known->samples || !cg_set_spans(measured->set, context))
				continue;
			bool is_counted = false;
			ut_each (other, &measuring->measures)
				is_counted |= other->set == measured->set &&
					      cg_measures_bucket(other, &shard->buckets.at[known->bucket]);
			struct cg_census_row row = {
				&profile->inputs.at[context->input],
				profile->events.at[context->event],
				ut_map_get(&profile->input_events, {context->input, context->event})->note,
				context->app,
				context->comm,
				.samples = known->samples,
				.selected = is_counted ? UT_MIN(known->samples, selected[known->bucket]) : 0};
			memcpy(row.numbers, context->numbers, sizeof(row.numbers));
			ut_push(&census, row);
		}
	}
	return census;
}
