#include "libcg/select.h"

#include "libcg/event.h"
#include "libcg/explain.h"
#include "libutil/parallel.h"

/* Bit N says that an image matches the words of tag N. */
enum { IN_DOMAIN = 1 << CG_WORD_TAGS, IS_CHECKED = IN_DOMAIN << 1 };

struct verdict {
	struct sym_image *key;
	unsigned matches;
};

struct selector {
	struct cg_profile *profile;
	unsigned side;
	const struct cg_spec *spec;
	UT_MAP(struct verdict) verdicts;
	bool *word_is_used; /* for each IMAGE */
};

static unsigned matches_of(struct selector *selector, struct sym_image *image)
{
	static const enum cg_word_tag tags[] = {CG_APPS, CG_LIB_IMAGES, CG_EXCLUDED_IMAGES, CG_IMAGES};
	if (!image)
		return 0;
	struct verdict *verdict = ut_map_put(&selector->verdicts, image);
	if (verdict->matches)
		return verdict->matches;
	verdict->matches =
		IS_CHECKED |
		(cg_spec_allows(selector->spec, CG_DOMAIN, sym_image_record(image)->domain) ? IN_DOMAIN : 0);
	for (size_t i = 0; i < UT_COUNT(tags); i++) {
		const ut_words *words = &selector->spec->words[tags[i]];
		for (size_t n = 0; n < words->count; n++) {
			if (!sym_image_matches(image, words->at[n]))
				continue;
			verdict->matches |= 1U << tags[i];
			if (tags[i] == CG_IMAGES)
				selector->word_is_used[n] = true;
		}
	}
	return verdict->matches;
}

/* OWN is of the image that a sample was taken in, or of an arc's caller; ANY is of all frames. */
static bool passes(const struct cg_spec *spec, unsigned app, unsigned own, unsigned any)
{
	return own & IN_DOMAIN && !((app | own) >> CG_EXCLUDED_IMAGES & 1) &&
	       (!spec->words[CG_APPS].count || app >> CG_APPS & 1) &&
	       (!spec->words[CG_LIB_IMAGES].count || own >> CG_LIB_IMAGES & 1) &&
	       (!spec->words[CG_IMAGES].count || (app | any) >> CG_IMAGES & 1);
}

static bool is_in_app(const struct cg_shard *shard, uint32_t context, uint32_t frame)
{
	struct sym_image *app = shard->contexts.at[context].key.app;
	return app &&
	       sym_image_record(app)->path == sym_image_record(shard->frames.at[frame].key.image)->path;
}

static void select_by_image(struct selector *selector, struct cg_shard *shard)
{
	bool own_only = selector->profile->request->excludes_dependent;
	UT_AUTO unsigned *of_frame = ut_alloc(shard->frames.count, sizeof(*of_frame));
	UT_AUTO unsigned *of_app = ut_alloc(shard->contexts.count, sizeof(*of_app));
	for (size_t i = 0; i < shard->frames.count; i++)
		of_frame[i] = matches_of(selector, shard->frames.at[i].key.image);
	for (size_t i = 0; i < shard->contexts.count; i++)
		of_app[i] = matches_of(selector, shard->contexts.at[i].key.app);
	cg_each_stack (stack, &shard->stacks) {
		if (shard->contexts.at[stack->context].key.side != selector->side)
			continue;
		unsigned any = 0;
		for (uint32_t i = 0; i < stack->depth; i++)
			any |= of_frame[stack->frames[i]];
		if (!passes(selector->spec, of_app[stack->context], of_frame[stack->frames[0]], any) ||
		    (own_only && !is_in_app(shard, stack->context, stack->frames[0])))
			stack->count = (struct cg_count){0};
	}
	ut_each (arc, &shard->arcs) {
		if (shard->contexts.at[arc->key.context].key.side != selector->side)
			continue;
		if (!passes(selector->spec, of_app[arc->key.context], of_frame[arc->key.caller],
			    of_frame[arc->key.caller] | of_frame[arc->key.callee]) ||
		    (own_only && !(is_in_app(shard, arc->key.context, arc->key.caller) &&
				   is_in_app(shard, arc->key.context, arc->key.callee))))
			arc->count = (struct cg_count){0};
	}
}

static void select_side(struct cg_profile *profile, unsigned side)
{
	const struct cg_spec *spec = &profile->request->specs[side];
	const ut_words *images = &spec->words[CG_IMAGES];
	UT_AUTO bool *is_used = ut_alloc(images->count, sizeof(*is_used));
	struct selector selector = {.profile = profile, .side = side, .spec = spec, .word_is_used = is_used};
	cg_each_shard (shard, profile)
		select_by_image(&selector, shard);
	for (size_t i = 0; side < profile->request->side_count && i < images->count; i++)
		if (!is_used[i])
			cg_profile_problem(profile, "unused-word", images->at[i], 1, "%s",
					   cg_explain_word(images->at[i]));
	ut_map_free(&selector.verdicts);
}

/* Returns the samples that are left, for each side and event. */
static uint64_t *count_selected(struct cg_profile *profile, bool has_dropped_stacks)
{
	uint64_t *selected = ut_alloc(CG_SIDES * profile->events.count, sizeof(*selected));
	cg_each_shard (shard, profile) {
		if (has_dropped_stacks) {
			cg_each_stack (stack, &shard->stacks)
				shard->contexts.at[shard->contexts.at[stack->context].reduced].has_samples |=
					stack->count.samples > 0;
		}
		ut_each (tally, &shard->contexts) {
			if (!tally->kept_samples)
				continue;
			shard->contexts.at[tally->reduced].has_samples |= !has_dropped_stacks;
			if (shard->contexts.at[tally->reduced].has_samples)
				selected[tally->key.side * profile->events.count + tally->key.event] +=
					tally->kept_samples;
		}
	}
	return selected;
}

static bool is_chosen(const struct cg_shard *shard, uint32_t context)
{
	const struct cg_context *key = &shard->contexts.at[context].key;
	return key->event == shard->profile->chosen_event[key->side];
}

bool cg_is_reported(const struct cg_shard *shard, const struct cg_context_tally *tally)
{
	return tally->kept_samples && shard->contexts.at[tally->reduced].has_samples &&
	       is_chosen(shard, tally->reduced);
}

/* The number of each context's part, which is what --separate keeps of it. */
static uint32_t *number_parts(struct cg_profile *profile, const struct cg_shard *shard)
{
	unsigned separate = profile->request->separate;
	uint32_t *parts = ut_alloc(shard->contexts.count, sizeof(*parts));
	pthread_mutex_lock(&profile->lock);
	for (size_t i = 0; i < shard->contexts.count; i++) {
		const struct cg_context *context = &shard->contexts.at[i].key;
		struct cg_part_key part = {0};
		for (unsigned tag = 0; tag <= CG_TGID; tag++)
			part.numbers[tag] = separate >> tag & 1 ? context->numbers[tag] : CG_ALL;
		if (separate & CG_SEPARATE_APP && context->app)
			part.app = ut_intern(&profile->strings, sym_image_record(context->app)->name);
		parts[i] = ut_map_id(&profile->parts, part);
	}
	pthread_mutex_unlock(&profile->lock);
	return parts;
}

struct renumbering {
	const struct cg_frame *old;
	uint32_t *latest; /* for each old frame, the last new one + 1 */
	struct cg_shard *shard;
};

static inline void renumber(struct renumbering *work, uint32_t *frame, uint32_t part)
{
	uint32_t *latest = &work->latest[*frame];
	if (!*latest || work->shard->frames.at[*latest - 1].key.part != part) {
		struct cg_frame_key key = work->old[*frame].key;
		key.part = part;
		*latest = cg_shard_keyed_frame(work->shard, key) + 1;
	}
	*frame = *latest - 1;
}

/* Drops the other events, and leaves only the frames that are still in use, each within its part. */
static void rebuild_frames(void *context, size_t task, unsigned worker)
{
	(void)worker;
	struct cg_profile *profile = context;
	struct cg_shard *shard = &profile->shards[task];
	UT_AUTO uint32_t *parts = number_parts(profile, shard);
	UT_AUTO uint32_t *latest = ut_alloc(shard->frames.count, sizeof(*latest));
	__auto_type old = shard->frames;
	memset(&shard->frames, 0, sizeof(shard->frames));
	struct renumbering work = {old.at, latest, shard};
	cg_each_stack (stack, &shard->stacks) {
		if (!is_chosen(shard, stack->context))
			stack->count = (struct cg_count){0};
		for (uint32_t i = 0; stack->count.samples && i < stack->depth; i++)
			renumber(&work, &stack->frames[i], parts[stack->context]);
	}
	size_t kept = 0;
	ut_each (arc, &shard->arcs) {
		if (!arc->count.samples || !is_chosen(shard, arc->key.context))
			continue;
		renumber(&work, &arc->key.caller, parts[arc->key.context]);
		renumber(&work, &arc->key.callee, parts[arc->key.context]);
		shard->arcs.at[kept++] = *arc;
	}
	shard->arcs.count = kept;
	ut_map_free(&old);
}

bool cg_select(struct cg_profile *profile, struct ut_error *error)
{
	const struct cg_request *request = profile->request;
	bool has_dropped = false;
	for (unsigned side = 0; side < profile->side_count; side++) {
		if (cg_spec_tests_images(&request->specs[side]) || request->excludes_dependent) {
			select_side(profile, side);
			has_dropped = true;
		}
	}
	UT_AUTO uint64_t *selected = count_selected(profile, has_dropped);
	if (!cg_choose_events(profile, selected, error))
		return false;
	for (unsigned side = 0; side < profile->side_count; side++)
		if (profile->chosen_event[side] == CG_ALL &&
		    (profile->request->side_count > 1 || profile->side_count == 1 ||
		     profile->chosen_event[!side] == CG_ALL))
			return cg_explain_no_samples(profile, side, error);
	/* One side of an input that is a comparison in itself may be empty. */
	for (unsigned side = 0; side < profile->side_count; side++)
		if (profile->chosen_event[side] == CG_ALL)
			profile->chosen_event[side] = profile->chosen_event[!side];
	cg_explain_missing_guests(profile);
	cg_each_shard (shard, profile) {
		ut_each (tally, &shard->contexts)
			has_dropped |= tally->is_selected && !is_chosen(shard, tally->reduced);
	}
	if (has_dropped || request->separate)
		ut_parallel(request->jobs, request->jobs, rebuild_frames, profile);
	return true;
}
