#include "libcg/query/select.h"

#include "libcg/model/needs.h"
#include "libutil/text.h"

/* Bit N says that an image matches the words of tag N. */
enum { IN_DOMAIN = 1 << CG_WORD_TAGS, IS_CHECKED = IN_DOMAIN << 1 };

struct verdict {
	struct sym_image *key;
	unsigned matches;
};

struct selector {
	struct cg_sample_set *set;
	const struct cg_query *query;
	UT_MAP(struct verdict) verdicts;
};

static unsigned matches_of(struct selector *selector, struct sym_image *image)
{
	static const enum cg_word_tag tags[] = {CG_APPS, CG_LIB_IMAGES, CG_EXCLUDED_IMAGES, CG_IMAGES};
	if (!image)
		return 0;
	struct verdict *verdict = ut_map_put(&selector->verdicts, image);
	if (verdict->matches)
		return verdict->matches;
	uint32_t domain = sym_image_record(image)->domain;
	bool is_in_domain = cg_list_allows(&selector->set->selection->domains, domain) &&
			    (!selector->query->has_one_domain || domain == selector->query->one_domain);
	verdict->matches = IS_CHECKED | (is_in_domain ? IN_DOMAIN : 0);
	for (size_t i = 0; i < UT_COUNT(tags); i++) {
		const ut_words *words = &selector->set->selection->words[tags[i]];
		for (size_t n = 0; n < words->count; n++) {
			if (!sym_image_matches(image, words->at[n]))
				continue;
			verdict->matches |= 1U << tags[i];
			if (tags[i] == CG_IMAGES)
				selector->set->is_word_used[n] = true;
		}
	}
	return verdict->matches;
}

/* OWN is of the image that a sample was taken in, or of an arc's caller; ANY is of all frames. */
static bool passes(const struct cg_selection *selection, unsigned app, unsigned own, unsigned any)
{
	return own & IN_DOMAIN && !((app | own) >> CG_EXCLUDED_IMAGES & 1) &&
	       (!selection->words[CG_APPS].count || app >> CG_APPS & 1) &&
	       (!selection->words[CG_LIB_IMAGES].count || own >> CG_LIB_IMAGES & 1) &&
	       (!selection->words[CG_IMAGES].count || (app | any) >> CG_IMAGES & 1);
}

static bool is_in_app(const struct cg_shard *shard, uint32_t bucket, uint32_t frame)
{
	struct sym_image *app = shard->buckets.at[bucket].key.context.app;
	return app &&
	       sym_image_record(app)->path == sym_image_record(shard->frames.at[frame].key.image)->path;
}

uint32_t cg_first_own_frame(const struct cg_shard *shard, const struct cg_stack *stack)
{
	uint32_t tried = shard->buckets.at[stack->tag].key.activity == CG_RUNNING ? 1 : stack->depth;
	for (uint32_t i = 0; i < tried; i++)
		if (is_in_app(shard, stack->tag, stack->frames[i]))
			return i;
	return stack->depth;
}

static void drop(uint64_t *bits, size_t number)
{
	bits[number / 64] |= (uint64_t)1 << number % 64;
}

static void test_images(struct selector *selector, const struct cg_shard *shard,
			struct cg_shard_verdicts *verdicts)
{
	const struct cg_sample_set *set = selector->set;
	UT_AUTO unsigned *of_frame = ut_alloc(shard->frames.count, sizeof(*of_frame));
	UT_AUTO unsigned *of_app = ut_alloc(shard->buckets.count, sizeof(*of_app));
	for (size_t i = 0; i < shard->frames.count; i++)
		of_frame[i] = matches_of(selector, shard->frames.at[i].key.image);
	for (size_t i = 0; i < shard->buckets.count; i++)
		of_app[i] = matches_of(selector, shard->buckets.at[i].key.context.app);
	verdicts->dropped_stacks =
		ut_alloc((shard->stacks.blocks.count << CG_PLACE_BITS) / CG_IDS_A_BIT / 64, sizeof(uint64_t));
	ut_each (block, &shard->stacks.blocks) {
		cg_each_in_block (stack, block) {
			if (!cg_set_has_bucket(set, &shard->buckets.at[stack->tag]))
				continue;
			unsigned any = 0;
			for (uint32_t i = 0; i < stack->depth; i++)
				any |= of_frame[stack->frames[i]];
			if (passes(set->selection, of_app[stack->tag], of_frame[stack->frames[0]], any) &&
			    (!selector->query->own_code_only ||
			     cg_first_own_frame(shard, stack) < stack->depth))
				continue;
			drop(verdicts->dropped_stacks,
			     cg_stack_id(&shard->stacks, block, stack) / CG_IDS_A_BIT);
			verdicts->left[stack->tag].samples -= stack->count.samples;
			verdicts->left[stack->tag].weight -= stack->count.weight;
		}
	}
	verdicts->dropped_arcs = ut_alloc(shard->arcs.count / 64 + 1, sizeof(uint64_t));
	ut_each (arc, &shard->arcs)
		if (!passes(set->selection, of_app[arc->key.bucket], of_frame[arc->key.caller],
			    of_frame[arc->key.caller] | of_frame[arc->key.callee]) ||
		    (selector->query->own_code_only && !(is_in_app(shard, arc->key.bucket, arc->key.caller) &&
							 is_in_app(shard, arc->key.bucket, arc->key.callee))))
			drop(verdicts->dropped_arcs, (size_t)(arc - shard->arcs.at));
}

static void select_spans(struct selector *selector, bool tests_images)
{
	struct cg_sample_set *set = selector->set;
	auto sums = &set->profile->spans.sums;
	set->has_spans = ut_alloc(sums->count, sizeof(bool));
	for (size_t i = 0; i < sums->count; i++) {
		unsigned app = tests_images ? matches_of(selector,
							 cg_context_of_span(set->profile, &sums->at[i])->app)
					    : 0;
		set->has_spans[i] = sums->at[i].scopes & set->scope_bit &&
				    (!tests_images || passes(set->selection, app, app ? app : IN_DOMAIN, 0));
	}
}

static const struct cg_scope *find_scope(const struct cg_profile *profile, const struct cg_query *query,
					 const struct cg_selection *selection)
{
	const struct cg_scope *wider = nullptr;
	ut_each (scope, &profile->scopes) {
		if (scope->selection != selection || scope->wants_wakers != query->wants_wakers)
			continue;
		if (!ut_compare_text(scope->event, query->event))
			return scope;
		wider = !wider && !scope->event ? scope : wider;
	}
	return query->wants_all_events ? wider : nullptr;
}

bool cg_select(struct cg_sample_set *set, const struct cg_profile *profile, const struct cg_query *query,
	       const struct cg_selection *selection, bool is_base, struct ut_error *error)
{
	const struct cg_scope *scope = find_scope(profile, query, selection);
	if (!scope || cg_keeps_for(query) & ~profile->keeps)
		return ut_fail(error, "the profile was loaded without what this query needs");
	*set = (struct cg_sample_set){profile,
				      selection,
				      scope,
				      1U << (scope - profile->scopes.at),
				      is_base,
				      .input_places = ut_alloc(profile->inputs.count, sizeof(uint32_t)),
				      .is_word_used =
					      ut_alloc(selection->words[CG_IMAGES].count, sizeof(bool))};
	for (uint32_t i = 0; i < scope->inputs.count; i++)
		if (!is_base || profile->inputs.at[scope->inputs.at[i]].has_base)
			set->input_places[scope->inputs.at[i]] = i + 1;
	struct selector selector = {set, query};
	bool tests_images = cg_tests_images(query, selection) || query->has_one_domain;
	cg_each_shard (shard, profile) {
		struct cg_shard_verdicts verdicts = {
			.left = ut_alloc(shard->buckets.count, sizeof(struct cg_count))};
		for (size_t i = 0; i < shard->buckets.count; i++)
			if (cg_set_has_bucket(set, &shard->buckets.at[i]))
				verdicts.left[i] = shard->buckets.at[i].sum;
		if (tests_images)
			test_images(&selector, shard, &verdicts);
		ut_push(&set->shards, verdicts);
	}
	select_spans(&selector, tests_images);
	ut_map_free(&selector.verdicts);
	return true;
}

void cg_sample_set_free(struct cg_sample_set *set)
{
	ut_each (verdicts, &set->shards) {
		free(verdicts->dropped_stacks);
		free(verdicts->dropped_arcs);
		free(verdicts->left);
	}
	free(set->shards.at);
	free(set->input_places);
	free(set->is_word_used);
	free(set->has_spans);
}
