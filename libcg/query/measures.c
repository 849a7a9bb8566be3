#include "libcg/query/measures.h"

#include "libcg/model/event_names.h"
#include "libcg/name/naming.h"
#include "libcg/query/events.h"
#include "libutil/parallel.h"

/* How well two events, one of each side, can be compared. */
static unsigned kinship(const struct cg_measured *measures, uint32_t main, uint32_t base)
{
	const char *const *names = measures->set->profile->events.at;
	UT_AUTO char *main_kind = cg_event_kind(names[main]), *base_kind = cg_event_kind(names[base]);
	struct cg_scale a = cg_scale_of_event(measures[CG_MAIN].set, main),
			b = cg_scale_of_event(measures[CG_BASE].set, base);
	return (main == base) + !strcmp(main_kind, base_kind) * 2 + (a.is_cpu_time && b.is_cpu_time);
}

/* Takes the first two events that are most alike. */
static void pair_up(struct cg_measured *measures, const struct cg_query *query, const ut_u32s *choices)
{
	enum { MOST_TRIED = 64 };
	if (!query->base) { /* one side of an input that is a comparison in itself may be empty */
		measures[CG_MAIN].event = measures[CG_BASE].event =
			cg_earlier_event(measures->set, measures[CG_MAIN].event, measures[CG_BASE].event);
		return;
	}
	unsigned best = 0;
	for (size_t i = 0; i < UT_MIN(choices[CG_MAIN].count, MOST_TRIED) && best < 2; i++) {
		for (size_t n = 0; n < UT_MIN(choices[CG_BASE].count, MOST_TRIED); n++) {
			unsigned likeness = kinship(measures, choices[CG_MAIN].at[i], choices[CG_BASE].at[n]);
			if (likeness > best) {
				best = likeness;
				measures[CG_MAIN].event = choices[CG_MAIN].at[i];
				measures[CG_BASE].event = choices[CG_BASE].at[n];
			}
		}
	}
}

static bool choose_one_event(struct cg_measuring *measuring, const struct cg_query *query, const char *wanted,
			     struct ut_error *error)
{
	ut_u32s choices[CG_COMPARED] = {};
	bool ok = true;
	for (unsigned side = 0; ok && side <= measuring->is_comparison; side++) {
		ok = cg_match_events(&measuring->sets[side], wanted, &choices[side], error);
		ut_push(&measuring->measures,
			{&measuring->sets[side], choices[side].count ? choices[side].at[0] : CG_NONE});
	}
	if (ok && measuring->is_comparison)
		pair_up(measuring->measures.at, query, choices);
	free(choices[CG_MAIN].at);
	free(choices[CG_BASE].at);
	return ok;
}

/* An event that was recorded but never happened gets its column too, as long as another has samples. */
static bool choose_listed_events(struct cg_measuring *measuring, const struct cg_query *query,
				 const ut_words *names, struct ut_error *error)
{
	auto measures = &measuring->measures;
	bool has_samples = false, are_known = true;
	ut_each (name, names) {
		if (!choose_one_event(measuring, query, *name, error))
			return false;
		ut_last(measures).title = *name;
		uint32_t *event = &ut_last(measures).event;
		has_samples |= *event != CG_NONE;
		*event = *event == CG_NONE ? cg_find_idle_event(measuring->sets, *name) : *event;
		are_known &= *event != CG_NONE;
		bool is_repeated = false;
		for (size_t i = 0; i + 1 < measures->count; i++)
			is_repeated |= measures->at[i].event == *event;
		measures->count -= is_repeated;
	}
	if (!has_samples || !are_known) {
		measures->count = 1;
		measures->at->event = CG_NONE;
	}
	return true;
}

static bool choose_events(struct cg_measuring *measuring, const struct cg_query *query,
			  struct ut_error *error)
{
	if (!query->event || cg_find_idle_event(measuring->sets, query->event) != CG_NONE)
		return choose_one_event(measuring, query, query->event, error);
	ut_words names = {};
	cg_split_events(query->event, &measuring->titles, &names);
	bool shows_all = query->shows_several_events && !measuring->is_comparison;
	measuring->omits_events = !shows_all && names.count > 1 && !query->wants_all_events;
	bool ok = shows_all ? choose_listed_events(measuring, query, &names, error)
			    : choose_one_event(measuring, query, names.at[0], error);
	free(names.at);
	return ok;
}

static bool sums_fit(const struct cg_measured *measured)
{
	struct cg_count selfs = {}, arcs = {};
	bool fits = true;
	cg_each_shard (shard, measured->set->profile) {
		fits &= !shard->has_overflowed;
		ut_each (bucket, &shard->buckets)
			if (cg_measures_bucket(measured, bucket))
				fits &= cg_add_checked(&selfs, cg_rescale(measured, bucket, bucket->sum));
		ut_each (arc, &shard->arcs) {
			const struct cg_bucket *bucket = &shard->buckets.at[arc->key.bucket];
			if (cg_measures_bucket(measured, bucket))
				fits &= cg_add_checked(&arcs, cg_rescale(measured, bucket, arc->count));
		}
	}
	return fits;
}

static bool choose_decimals(struct cg_measured *measured, struct ut_error *error)
{
	const struct cg_profile *profile = measured->set->profile;
	cg_each_shard (shard, profile) {
		ut_each (bucket, &shard->buckets)
			if (cg_measures_bucket(measured, bucket))
				measured->decimals = UT_MAX(measured->decimals, bucket->key.context.decimals);
	}
	for (; !sums_fit(measured); measured->decimals--)
		if (!measured->decimals)
			return ut_fail(error,
				       "%s: the counts add up to more than the limit of 2^63 - 1; give fewer "
				       "profiles, or smaller counts",
				       ut_last(&profile->inputs).path);
	return true;
}

static void find_own_base(struct cg_measuring *measuring, const struct cg_query *query)
{
	const struct cg_sample_set *set = measuring->sets;
	ut_each (number, &set->scope->inputs) {
		const struct cg_input *input = &set->profile->inputs.at[*number];
		measuring->is_difference |= input->is_difference && query->shows_differences;
		measuring->is_comparison |=
			measuring->is_difference || (input->has_base && query->shows_comparisons);
	}
}

static bool has_buckets(const struct cg_measured *measured)
{
	cg_each_shard (shard, measured->set->profile) {
		ut_each (bucket, &shard->buckets)
			if (cg_measures_bucket(measured, bucket))
				return true;
	}
	return false;
}

bool cg_choose_measures(struct cg_measuring *measuring, const struct cg_profile *profile,
			const struct cg_query *query, struct ut_error *error)
{
	struct cg_sample_set *sets = measuring->sets;
	if (!cg_select(&sets[CG_MAIN], profile, query, query->selection, false, error))
		return false;
	measuring->is_comparison = query->base;
	if (!query->base)
		find_own_base(measuring, query);
	if (measuring->is_comparison &&
	    !cg_select(&sets[CG_BASE], profile, query, query->base ? query->base : query->selection,
		       !query->base, error))
		return false;
	bool ok = choose_events(measuring, query, error);
	if (ok && measuring->is_difference && !has_buckets(&measuring->measures.at[CG_BASE])) {
		/* Only other events have negative amounts. */
		measuring->is_comparison = measuring->is_difference = false;
		measuring->measures.count = 0;
		ok = choose_events(measuring, query, error);
	}
	ut_each (measured, &measuring->measures)
		ok = ok && choose_decimals(measured, error);
	return ok;
}

void cg_measuring_free(struct cg_measuring *measuring)
{
	for (size_t side = 0; side < CG_COMPARED; side++)
		cg_sample_set_free(&measuring->sets[side]);
	free(measuring->measures.at);
	ut_pool_free(&measuring->titles);
}

/* Or are the sides to be told apart? */
static bool leaves_stacks_out(const struct cg_measuring *measuring)
{
	ut_each (measured, &measuring->measures)
		if (measuring->is_comparison || measured->set->shards.at->dropped_stacks)
			return true;
	cg_each_shard (shard, measuring->sets->profile) {
		ut_each (bucket, &shard->buckets) {
			bool is_counted = !bucket->key.scopes;
			ut_each (measured, &measuring->measures)
				is_counted |= cg_measures_bucket(measured, bucket);
			if (!is_counted)
				return true;
		}
	}
	return false;
}

struct frame_search {
	const struct cg_measuring *measuring;
	uint8_t **uses;
};

static void mark_frames(void *context, size_t number, unsigned)
{
	const struct frame_search *search = context;
	const struct cg_shard *shard = &search->measuring->sets->profile->shards[number];
	uint8_t *uses = search->uses[number] = ut_alloc(shard->frames.count, 1);
	ut_each (measured, &search->measuring->measures) {
		uint8_t use = (uint8_t)(CG_BY_GROUPING |
					CG_OF_FIRST_SIDE << (measured->set - search->measuring->sets));
		ut_each (block, &shard->stacks.blocks) {
			cg_each_in_block (stack, block) {
				uint32_t depth =
					cg_measures_stack(measured, number, block, stack) ? stack->depth : 0;
				for (uint32_t i = 0; i < depth; i++)
					uses[stack->frames[i]] |= use;
			}
		}
		ut_each (arc, &shard->arcs) {
			uses[arc->key.caller] |= cg_measures_arc(measured, number, arc) ? use : 0;
			uses[arc->key.callee] |= cg_measures_arc(measured, number, arc) ? use : 0;
		}
	}
}

uint8_t **cg_find_used_frames(const struct cg_measuring *measuring)
{
	if (!leaves_stacks_out(measuring))
		return nullptr;
	unsigned jobs = measuring->sets->profile->options.jobs;
	struct frame_search search = {measuring, ut_alloc(jobs, sizeof(uint8_t *))};
	ut_parallel(jobs, jobs, mark_frames, &search);
	return search.uses;
}
