#include "libcg/profile.h"

#include "libcg/event.h"
#include "libsym/names.h"
#include "libutil/text.h"

struct cg_profile *cg_profile_create(const struct cg_request *request)
{
	struct cg_profile *profile = ut_alloc(1, sizeof(*profile));
	profile->request = request;
	profile->side_count = request->side_count;
	profile->shards = ut_alloc_lines(request->jobs, sizeof(*profile->shards));
	cg_each_shard (shard, profile)
		shard->profile = profile;
	pthread_mutex_init(&profile->lock, NULL);
	return profile;
}

void cg_profile_destroy(struct cg_profile *profile)
{
	if (!profile)
		return;
	cg_each_shard (shard, profile) {
		ut_map_free(&shard->frames);
		ut_map_free(&shard->contexts);
		cg_stacks_free(&shard->stacks);
		free(shard->arcs.at);
		free(shard->frame_roles.at);
	}
	ut_each (input, &profile->inputs)
		free(input->format);
	ut_each (rooted, &profile->catalogs)
		sym_catalog_destroy(rooted->catalog);
	ut_map_free(&profile->problems);
	ut_map_free(&profile->parts);
	ut_pool_free(&profile->strings);
	free(profile->shards);
	free(profile->inputs.at);
	free(profile->catalogs.at);
	free(profile->events.at);
	free(profile);
}

const char *cg_profile_intern(struct cg_profile *profile, const char *text, size_t length)
{
	pthread_mutex_lock(&profile->lock);
	const char *interned = ut_pool_put(&profile->strings, text, length)->text;
	pthread_mutex_unlock(&profile->lock);
	return interned;
}

static const char *intern(struct cg_profile *profile, const char *text)
{
	return text ? cg_profile_intern(profile, text, strlen(text)) : NULL;
}

struct sym_catalog *cg_profile_catalog(struct cg_profile *profile, const char *default_root,
				       struct ut_error *error)
{
	struct sym_options options = profile->request->symbols;
	options.root = intern(profile, options.root ? options.root : default_root);
	ut_each (rooted, &profile->catalogs)
		if (rooted->root == options.root)
			return rooted->catalog;
	struct sym_catalog *catalog = sym_catalog_create(&options, error);
	if (catalog)
		ut_push(&profile->catalogs, {options.root, catalog});
	return catalog;
}

static void add_problem(struct cg_profile *profile, struct cg_problem_key key, uint64_t count)
{
	key.kind = intern(profile, key.kind);
	key.path = intern(profile, key.path);
	key.message = intern(profile, key.message);
	struct cg_problem *problem = ut_map_put(&profile->problems, key);
	problem->count = ut_add_up_to_most(problem->count, count);
}

void cg_profile_problem(struct cg_profile *profile, const char *kind, const char *path, uint64_t count,
			const char *format, ...)
{
	va_list args;
	va_start(args, format);
	UT_AUTO char *message = ut_vformat(format, args);
	va_end(args);
	add_problem(profile, (struct cg_problem_key){kind, path, message, profile->side, CG_ALL}, count);
}

void cg_profile_loss(struct cg_profile *profile, const char *path, uint32_t event, uint64_t count,
		     const char *cause)
{
	if (count)
		add_problem(profile,
			    (struct cg_problem_key){"lost-samples", path, cause, profile->side, event},
			    count);
}

bool cg_profile_take_base(struct cg_profile *profile)
{
	struct cg_input *input = &ut_last(&profile->inputs);
	input->has_base = profile->request->can_compare && profile->request->side_count == 1;
	if (input->has_base)
		profile->side_count = CG_SIDES;
	else
		cg_profile_problem(profile, "unused-base", input->path, 1,
				   "it is a comparison in itself, and only its new side is shown; give it "
				   "alone to a view that compares");
	return input->has_base;
}

uint32_t cg_profile_event(struct cg_profile *profile, const char *name, uint64_t position)
{
	uint64_t order = (uint64_t)profile->inputs.count << 44 | position;
	pthread_mutex_lock(&profile->lock);
	struct ut_string *entry = ut_pool_put(&profile->strings, name, strlen(name));
	if (!entry->value) {
		ut_push(&profile->events, {entry->text, order});
		entry->value = (uint32_t)profile->events.count;
	}
	uint32_t number = entry->value - 1;
	profile->events.at[number].order = UT_MIN(profile->events.at[number].order, order);
	pthread_mutex_unlock(&profile->lock);
	return number;
}

void cg_profile_prefetch(const struct cg_profile *profile, struct sym_image *image)
{
	const struct cg_request *request = profile->request;
	if (request->jobs > 1 && !cg_is_by_whole_images(request))
		sym_image_prefetch(image, request->jobs);
}

struct cg_context cg_profile_context(const struct cg_profile *profile, uint32_t event)
{
	return (struct cg_context){.numbers = {CG_ALL, CG_ALL, CG_ALL, CG_ALL, CG_ALL},
				   .event = event,
				   .input = (uint32_t)profile->inputs.count - 1,
				   .side = ut_last(&profile->inputs).side};
}

static bool is_selected(struct cg_profile *profile, const struct cg_context *context)
{
	const struct cg_spec *spec = &profile->request->specs[context->side];
	for (enum cg_number_tag tag = 0; tag < CG_DOMAIN; tag++)
		if (!cg_spec_allows(spec, tag, context->numbers[tag]))
			return false;
	if (spec->words[CG_COMMS].count &&
	    !(context->comm && ut_matches_any(&spec->words[CG_COMMS], context->comm)))
		return false;
	pthread_mutex_lock(&profile->lock);
	const char *event = profile->events.at[context->event].name;
	pthread_mutex_unlock(&profile->lock);
	return cg_event_may_be_chosen(profile->request, spec, event);
}

/* Forgets what no later step asks for, so that equal stacks of different threads are stored once. */
static struct cg_context reduce(const struct cg_request *request, struct cg_context context)
{
	bool is_selected_later =
		cg_spec_tests_images(&request->specs[context.side]) || request->excludes_dependent;
	for (unsigned tag = 0; tag < CG_DOMAIN; tag++)
		if (!(tag <= CG_TGID && request->separate >> tag & 1) &&
		    !(tag == CG_TGID && is_selected_later))
			context.numbers[tag] = CG_ALL;
	if (!is_selected_later && !(request->separate & CG_SEPARATE_APP))
		context.app = NULL;
	context.comm = NULL;
	context.input = CG_ALL;
	return context;
}

uint32_t cg_shard_context(struct cg_shard *shard, const struct cg_context *context)
{
	uint32_t id = ut_map_id(&shard->contexts, *context);
	if (!shard->contexts.at[id].is_checked) {
		uint32_t reduced = ut_map_id(&shard->contexts, reduce(shard->profile->request, *context));
		struct cg_context_tally *tally = &shard->contexts.at[id];
		tally->is_checked = true;
		tally->is_selected = is_selected(shard->profile, context);
		tally->reduced = shard->contexts.at[reduced].reduced = reduced;
	}
	return id;
}

uint32_t cg_shard_faulty_context(struct cg_shard *shard, uint32_t context, struct cg_faults faults)
{
	uint32_t reduced = shard->contexts.at[context].reduced;
	struct cg_context faulty = shard->contexts.at[reduced].key;
	faulty.faults = faults;
	faulty.input = shard->contexts.at[context].key.input;
	uint32_t id = ut_map_id(&shard->contexts, faulty);
	shard->contexts.at[id].reduced = reduced;
	return id;
}

void cg_shard_merge_arcs(struct cg_shard *shard)
{
	if (shard->arcs.count <= 2 * shard->merged_arcs)
		return;
	UT_MAP(struct cg_stored_arc) merged = {0};
	ut_each (arc, &shard->arcs)
		shard->has_overflowed |= !cg_add_checked(&ut_map_put(&merged, arc->key)->count, arc->count);
	shard->arcs.count = 0;
	ut_extend(&shard->arcs, merged.at, merged.count);
	shard->merged_arcs = merged.count;
	ut_map_free(&merged);
}

enum frame_role { UNSEEN, JUNK, ORDINARY, THREAD_ROOT };

static enum frame_role role_of(struct cg_shard *shard, uint32_t frame)
{
	ut_cover(&shard->frame_roles, frame + 1);
	uint8_t *role = &shard->frame_roles.at[frame];
	if (!*role) {
		const struct cg_frame_key *key = &shard->frames.at[frame].key;
		const struct sym_record *record = sym_image_record(key->image);
		const char *symbol =
			record->layer == SYM_APPS ? sym_image_lookup(key->image, key->address).symbol : NULL;
		if (!symbol && !strcmp(record->path, "[unknown]"))
			*role = JUNK;
		else
			*role = sym_is_thread_root(symbol) ? THREAD_ROOT : ORDINARY;
	}
	return *role;
}

bool cg_shard_is_broken(struct cg_shard *shard, const uint32_t *frames, size_t depth)
{
	for (size_t i = 0; i < depth; i++) {
		enum frame_role role = role_of(shard, frames[i]);
		if (role == THREAD_ROOT || (role == JUNK && i))
			return role == JUNK;
	}
	return depth == 1;
}

bool cg_shard_has_thread_root(struct cg_shard *shard, const uint32_t *frames, size_t depth)
{
	enum { START_UP_FRAMES = 4 };
	for (size_t i = depth - UT_MIN(depth, START_UP_FRAMES); i < depth; i++)
		if (role_of(shard, frames[i]) == THREAD_ROOT)
			return true;
	return false;
}
