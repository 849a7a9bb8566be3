/* Loading: from queries to the inputs that they need, each read once. */
#include "libcg/model/needs.h"
#include "libcg/read/formats.h"
#include "libcg/read/kernel_frames.h"
#include "libcg/read/span_samples.h"
#include "libutil/parallel.h"

enum { QUERIES_FOR_ALL_EVENTS = 3 };

/* An input, and the scopes that have it. */
struct planned_input {
	struct cg_input_path file;
	const struct cg_selection *sessions;
	uint32_t scopes;
	bool shows_all_images;
};

struct plan {
	struct cg_profile *profile;
	UT_VECTOR(struct planned_input) inputs;
};

static bool chooses_sessions(const struct cg_selection *selection)
{
	return selection->words[CG_SESSIONS].count || selection->words[CG_EXCLUDED_SESSIONS].count;
}

static bool is_same_input(const struct planned_input *input, struct cg_input_path file,
			  const struct cg_selection *selection)
{
	return !strcmp(input->file.path, file.path) && input->file.domain == file.domain &&
	       (input->sessions == selection ||
		(!chooses_sessions(input->sessions) && !chooses_sessions(selection)));
}

static void add_scope(struct plan *plan, const struct cg_query *query, const struct cg_selection *selection)
{
	struct cg_profile *profile = plan->profile;
	struct cg_scope scope = {selection, query->event, query->wants_wakers};
	uint32_t bit = 1U << profile->scopes.count;
	size_t earlier = plan->inputs.count;
	ut_each (file, &selection->inputs) {
		/* One that a selection names twice counts twice. */
		size_t number = 0;
		while (number < earlier && (plan->inputs.at[number].scopes & bit ||
					    !is_same_input(&plan->inputs.at[number], *file, selection)))
			number++;
		if (number == earlier) {
			number = plan->inputs.count;
			ut_push(&plan->inputs, {*file, selection});
		}
		plan->inputs.at[number].scopes |= bit;
		plan->inputs.at[number].shows_all_images |= !cg_tests_images(query, selection);
		ut_push(&scope.inputs, (uint32_t)number);
	}
	ut_push(&profile->scopes, scope);
	ut_extend(&profile->options.symbols.named_files, selection->words[CG_IMAGES].at,
		  selection->words[CG_IMAGES].count);
}

static void add_sides(struct plan *plan, struct cg_query query, const char *event, bool wants_wakers)
{
	query.event = event;
	query.wants_wakers = wants_wakers;
	add_scope(plan, &query, query.selection);
	if (query.base)
		add_scope(plan, &query, query.base);
}

static void add_query(struct plan *plan, const struct cg_query *query)
{
	add_sides(plan, *query, query->event, query->wants_wakers);
	if (query->wants_all_events) {
		add_sides(plan, *query, nullptr, false);
		add_sides(plan, *query, CG_OFF_CPU, true);
	}
	plan->profile->keeps |= cg_keeps_for(query);
	plan->profile->options.symbols.wants_dwarf |= cg_needs_dwarf(query);
	plan->profile->options.symbols.wants_code |=
		cg_needs_dwarf(query) || query->wants_code || query->group_by == CG_BY_INSTRUCTION;
}

static bool load_input(struct cg_profile *profile, const struct planned_input *input, struct ut_error *error)
{
	struct cg_loader loader = {.path = input->file.path,
				   .fd = -1,
				   .is_named_as_profile = true,
				   .profile = profile,
				   .sessions = input->sessions,
				   .shows_all_images = input->shows_all_images,
				   .domain = input->file.domain == CG_NONE ? 0 : input->file.domain};
	for (uint32_t i = 0; i < profile->scopes.count; i++)
		if (input->scopes >> i & 1)
			ut_push(&loader.scopes,
				{1U << i, profile->scopes.at[i].selection, profile->scopes.at[i].event,
				 profile->scopes.at[i].wants_wakers});
	ut_each (scope, &loader.scopes)
		loader.has_time_ranges |= scope->selection->has_time;
	/* What this input says about an image must not race with its loading. */
	ut_stop_background();
	cg_shard_merge_arcs(profile->shards);
	bool ok = cg_loader_open(&loader, error);
	if (ok) {
		ut_push(&profile->inputs, {.path = loader.path,
					   .made_by = loader.modified,
					   .has_domains = input->file.domain != CG_NONE});
		loader.input = &ut_last(&profile->inputs);
		ok = cg_read_input(&loader, error);
	}
	cg_loader_close(&loader);
	free(loader.scopes.at);
	return ok;
}

/* The earlier the better, since it gives memory back. */
static void freeze(struct cg_profile *profile)
{
	cg_each_shard (shard, profile)
		cg_stacks_freeze(&shard->stacks);
}

struct cg_profile *cg_load(const struct cg_load_options *options, const struct cg_query *const *queries,
			   size_t count, struct ut_error *error)
{
	struct cg_load_options own = *options;
	own.symbols.named_files = (ut_words){};
	struct plan plan = {cg_profile_create(&own)};
	size_t cost = 0;
	for (size_t i = 0; i < count; i++)
		cost += queries[i]->wants_all_events ? QUERIES_FOR_ALL_EVENTS : 1;
	bool ok = cost <= CG_MOST_QUERIES ||
		  ut_fail(error, "one load serves at most %d queries", CG_MOST_QUERIES);
	for (size_t i = 0; ok && i < count; i++)
		add_query(&plan, queries[i]);
	cg_each_shard (shard, plan.profile)
		shard->keeps_log = plan.profile->keeps & CG_KEEP_TIMES;
	ut_each (input, &plan.inputs)
		ok = ok && load_input(plan.profile, input, error);
	free(plan.inputs.at);
	if (!ok) {
		cg_profile_destroy(plan.profile);
		return nullptr;
	}
	ut_each (rooted, &plan.profile->catalogs)
		sym_catalog_set_input(rooted->catalog, 0);
	cg_each_shard (shard, plan.profile)
		cg_shard_settle(shard);
	if (!plan.profile->spans.sums.count)
		freeze(plan.profile);
	/* The next step waits for the kernel's symbols, which are the slowest to come. */
	ut_help_background();
	cg_place_kernel_frames(plan.profile);
	cg_add_span_samples(plan.profile);
	freeze(plan.profile);
	cg_find_interrupted_frames(plan.profile);
	return plan.profile;
}
