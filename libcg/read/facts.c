#include "libcg/read/facts.h"

#include "libcg/model/event_names.h"
#include "libutil/text.h"

/* Valid until the next call. */
static uint32_t *event_slot(struct cg_profile *profile, char *key)
{
	uint32_t *slot = &ut_pool_put(&profile->event_keys, key, strlen(key))->value;
	free(key);
	return slot;
}

/* Two spellings are one event in different inputs, and two events in the same. */
static uint32_t find_event(struct cg_profile *profile, uint32_t input, const char *name)
{
	uint32_t known = *event_slot(profile, ut_format("%u %s", input, name));
	if (known)
		return known - 1;
	UT_AUTO char *identity = cg_event_identity(name);
	uint32_t earlier[] = {*event_slot(profile, ut_format("name %s", name)),
			      *event_slot(profile, ut_format("identity %s", identity))};
	for (size_t i = 0; !known && i < UT_COUNT(earlier); i++)
		known = earlier[i] && !ut_map_get(&profile->input_events, {input, earlier[i] - 1})
				? earlier[i]
				: 0;
	if (!known) {
		ut_push(&profile->events, ut_intern(&profile->strings, name));
		known = (uint32_t)profile->events.count;
	}
	*event_slot(profile, ut_format("%u %s", input, name)) = known;
	*event_slot(profile, ut_format("name %s", name)) = known;
	*event_slot(profile, ut_format("identity %s", identity)) = earlier[1] ? earlier[1] : known;
	return known - 1;
}

uint32_t cg_loader_event(const struct cg_loader *loader, struct cg_event_facts facts)
{
	struct cg_profile *profile = loader->profile;
	pthread_mutex_lock(&profile->lock);
	uint32_t event = find_event(profile, cg_loader_input_number(loader), facts.name);
	size_t known = profile->input_events.count;
	struct cg_input_event *entry =
		ut_map_put(&profile->input_events, {cg_loader_input_number(loader), event});
	if (profile->input_events.count > known || facts.rank < entry->rank)
		*entry = (struct cg_input_event){entry->key, facts.rank, facts.scale, facts.note};
	pthread_mutex_unlock(&profile->lock);
	return event;
}

struct cg_context cg_loader_context(const struct cg_loader *loader, uint32_t event)
{
	return (struct cg_context){.numbers = {CG_NONE, CG_NONE, CG_NONE, CG_NONE, CG_NONE},
				   .event = event,
				   .input = cg_loader_input_number(loader)};
}

/* With no EVENT, whatever the context's is. */
static bool keeps(const struct cg_loader_scope *scope, const struct cg_context *context, const char *event)
{
	const ut_words *words = scope->selection->words;
	for (enum cg_number_tag tag = 0; tag < CG_NUMBER_TAGS; tag++)
		if (!cg_list_allows(&scope->selection->numbers[tag], context->numbers[tag]))
			return false;
	return !(context->missed_scopes & scope->bit) &&
	       (!words[CG_COMMS].count ||
		(context->comm && ut_matches_any(&words[CG_COMMS], context->comm))) &&
	       (!event || cg_event_is_wanted(scope->event, &words[CG_EVENTS], event));
}

static uint32_t scopes_of(const struct cg_loader *loader, const struct cg_context *context, const char *event)
{
	uint32_t scopes = 0;
	ut_each (scope, &loader->scopes)
		scopes |= keeps(scope, context, event) ? scope->bit : 0;
	return scopes;
}

uint32_t cg_loader_thread_scopes(const struct cg_loader *loader, const struct cg_context *context)
{
	return scopes_of(loader, context, nullptr);
}

static struct cg_context reduce(const struct cg_context *whole, unsigned keeps)
{
	struct cg_context context = *whole;
	context.missed_scopes = 0;
	if (keeps & CG_KEEP_ALL)
		return context;
	uint32_t *numbers = context.numbers;
	bool keeps_thread = keeps & CG_KEEP_THREADS,
	     keeps_process = keeps_thread || keeps & CG_KEEP_PROCESSES;
	numbers[CG_PERIOD] = numbers[CG_UNIT_MASK] = CG_NONE;
	numbers[CG_CPU] = keeps & CG_KEEP_CPUS ? numbers[CG_CPU] : CG_NONE;
	numbers[CG_TID] = keeps_thread ? numbers[CG_TID] : CG_NONE;
	numbers[CG_TGID] = keeps_process ? numbers[CG_TGID] : CG_NONE;
	/* An id means something only within its input, and where there is none, a name stands for it. */
	context.input = keeps & CG_KEEP_INPUTS || numbers[CG_TID] != CG_NONE || numbers[CG_TGID] != CG_NONE
				? context.input
				: CG_NONE;
	context.comm = keeps_thread && numbers[CG_TID] == CG_NONE ? context.comm : nullptr;
	context.app = keeps & CG_KEEP_APPS || (keeps_process && numbers[CG_TGID] == CG_NONE) ? context.app
											     : nullptr;
	return context;
}

uint32_t cg_loader_find_context(const struct cg_loader *loader, struct cg_shard *shard,
				const struct cg_context *context)
{
	size_t known = shard->contexts.count;
	uint32_t id = ut_map_id(&shard->contexts, *context);
	if (id < known)
		return id;
	struct cg_profile *profile = loader->profile;
	pthread_mutex_lock(&profile->lock);
	const char *event = profile->events.at[context->event];
	bool has_waits =
		ut_map_get(&profile->input_events, {context->input, context->event})->scale.has_waits;
	pthread_mutex_unlock(&profile->lock);
	uint32_t scopes = scopes_of(loader, context, event);
	shard->contexts.at[id].scopes = scopes;
	shard->contexts.at[id].bucket =
		ut_map_id(&shard->buckets,
			  {reduce(context, profile->keeps | (has_waits ? CG_KEEP_THREADS : 0)), scopes});
	return id;
}

uint32_t cg_loader_scopes_at(const struct cg_loader *loader, uint64_t elapsed, uint32_t cpu)
{
	uint32_t scopes = 0;
	ut_each (scope, &loader->scopes)
		if (cpu == CG_NONE || cg_list_allows(&scope->selection->numbers[CG_CPU], cpu))
			scopes |= scope->bit;
	return scopes & ~cg_loader_missed_scopes(loader, elapsed);
}

static void add_problem(const struct cg_loader *loader, struct cg_input_problem_key key, uint64_t count)
{
	key.input = cg_loader_input_number(loader);
	key.path = cg_profile_intern_text(loader->profile, key.path);
	key.message = cg_profile_intern_text(loader->profile, key.message);
	struct cg_input_problem *problem = ut_map_put(&loader->profile->problems, key);
	problem->count = ut_add_up_to_most(problem->count, count);
}

void cg_loader_problem(const struct cg_loader *loader, enum cg_problem_kind kind, const char *path,
		       uint64_t count, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	UT_AUTO char *message = ut_vformat(format, args);
	va_end(args);
	add_problem(loader, (struct cg_input_problem_key){kind, 0, path, message, CG_NONE, CG_ALL_SCOPES},
		    count);
}

void cg_loader_loss(const struct cg_loader *loader, uint32_t scopes, uint32_t event, uint64_t count,
		    const char *cause)
{
	if (count)
		add_problem(
			loader,
			(struct cg_input_problem_key){CG_LOST_SAMPLES, 0, loader->path, cause, event, scopes},
			count);
}

void cg_loader_prefetch(const struct cg_loader *loader, struct sym_image *image)
{
	const struct cg_profile *profile = loader->profile;
	if (profile->options.jobs > 1 && profile->keeps & CG_KEEP_CALLS)
		sym_image_prefetch(image, profile->options.jobs);
}
