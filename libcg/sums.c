#include "libcg/sums.h"

#include "libutil/text.h"

/* WEIGHT, which has FROM decimals, with TO; past 2^63 if it does not fit. */
static uint64_t rescale(uint64_t weight, uint32_t from, uint32_t to)
{
	for (; from < to; from++)
		weight = weight > INT64_MAX / 10 ? UINT64_MAX : weight * 10;
	for (; from > to; from--)
		weight = UT_MAX((weight + 5) / 10, 1);
	return weight;
}

static bool sums_fit(const struct cg_profile *profile)
{
	UT_AUTO struct cg_count *selfs = ut_alloc(profile->events.count, sizeof(*selfs));
	UT_AUTO struct cg_count *arcs = ut_alloc(profile->events.count, sizeof(*arcs));
	bool fits = true;
	cg_each_shard (shard, profile) {
		fits &= !shard->has_overflowed;
		ut_each (tally, &shard->contexts) {
			const struct cg_context *context = &tally->key;
			fits &= cg_add_checked(
				&selfs[context->event],
				(struct cg_count){tally->sum.samples,
						  rescale(tally->sum.weight, context->decimals,
							  profile->events.at[context->event].decimals)});
		}
		ut_each (arc, &shard->arcs)
			fits &= cg_add_checked(&arcs[shard->contexts.at[arc->key.context].key.event],
					       arc->count);
	}
	return fits;
}

static bool drop_a_decimal(struct cg_profile *profile)
{
	bool had_any = false;
	ut_each (event, &profile->events) {
		had_any |= event->decimals;
		event->decimals -= event->decimals > 0;
	}
	return had_any;
}

bool cg_check_sums(struct cg_profile *profile, struct ut_error *error)
{
	bool has_fractions = false;
	cg_each_shard (shard, profile) {
		ut_each (tally, &shard->contexts) {
			struct cg_event *event = &profile->events.at[tally->key.event];
			event->decimals = UT_MAX(event->decimals, tally->key.decimals);
			has_fractions |= event->decimals;
		}
	}
	while (!sums_fit(profile))
		if (!drop_a_decimal(profile))
			return ut_fail(error,
				       "%s: the counts add up to more than the limit of 2^63 - 1; give fewer "
				       "profiles, or smaller counts",
				       ut_last(&profile->inputs).path);
	cg_each_shard (shard, profile) {
		cg_stacks_freeze(&shard->stacks);
		if (!has_fractions)
			continue;
		cg_each_stack (stack, &shard->stacks) {
			const struct cg_context *context = &shard->contexts.at[stack->context].key;
			stack->count.weight = rescale(stack->count.weight, context->decimals,
						      profile->events.at[context->event].decimals);
		}
	}
	return true;
}
