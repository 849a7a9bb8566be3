#include "libcg/event.h"

#include "libutil/sort.h"
#include "libutil/text.h"

char *cg_event_for_all_cores(const char *name)
{
	static const char *const core_kinds[] = {"cpu_core/", "cpu_atom/", "cpu_lowpower/",
						 "armv8_",    "armv9_",	   "apple_"};
	const char *open = strchr(name, '/'), *close = strrchr(name, '/');
	for (size_t i = 0; open != close && i < UT_COUNT(core_kinds); i++) {
		const char *modifiers = close + 1 + (close[1] == ':');
		if (ut_starts_with(name, core_kinds[i]))
			return ut_format("%.*s%s%s", (int)(close - open - 1), open + 1, *modifiers ? ":" : "",
					 modifiers);
	}
	return ut_strdup(name);
}

/* NAME without its modifiers: `cycles` for `cycles:ppp`, `cycles/period=9/u` and `cpu/cycles/`. */
static char *bare_name(const char *name)
{
	const char *slash = strchr(name, '/'), *colon = strrchr(name, ':');
	size_t term = slash ? strcspn(slash + 1, "/,=") : 0;
	if (slash && term && slash[1 + term] != '=')
		return ut_copy(slash + 1, term);
	if (slash)
		return ut_copy(name, (size_t)(slash - name));
	bool has_modifiers = colon && !colon[1 + strspn(colon + 1, "ukhpPGHSDIWebR")];
	return ut_copy(name, has_modifiers ? (size_t)(colon - name) : strlen(name));
}

static bool is_whole_name(const char *wanted, const char *name)
{
	UT_AUTO char *merged = cg_event_for_all_cores(wanted);
	return !strcmp(merged, name);
}

bool cg_event_may_be_chosen(const struct cg_request *request, const struct cg_spec *spec, const char *name)
{
	UT_AUTO char *bare = bare_name(name);
	const ut_words *tags = &spec->words[CG_EVENTS];
	return (!request->event || is_whole_name(request->event, name) || !strcmp(request->event, bare)) &&
	       (!tags->count || ut_matches_any(tags, name) || ut_matches_any(tags, bare));
}

struct ranked {
	uint64_t order;
	uint64_t samples;
	uint32_t event, inputs;
};
typedef UT_VECTOR(struct ranked) ranking;

/* The events that have samples on SIDE, in order. *INPUTS counts the inputs that have any. */
static ranking rank_events(const struct cg_profile *profile, unsigned side, size_t *inputs)
{
	struct seen {
		struct {
			uint32_t input, event;
		} key;
	};
	UT_MAP(struct seen) seen = {0};
	ranking all = {0};
	for (uint32_t event = 0; event < profile->events.count; event++)
		ut_push(&all, {.order = profile->events.at[event].order, .event = event});
	*inputs = 0;
	cg_each_shard (shard, profile) {
		ut_each (tally, &shard->contexts) {
			if (!tally->samples || tally->key.side != side)
				continue;
			size_t before = seen.count;
			*inputs += ut_map_id(&seen, {tally->key.input, CG_ALL}) == before;
			before = seen.count;
			all.at[tally->key.event].inputs +=
				ut_map_id(&seen, {tally->key.input, tally->key.event}) == before;
			all.at[tally->key.event].samples += tally->samples;
		}
	}
	ut_map_free(&seen);
	size_t kept = 0;
	ut_each (event, &all)
		if (event->samples)
			all.at[kept++] = *event;
	all.count = kept;
	ut_sort_keyed(&all);
	return all;
}

char *cg_describe_events(const struct cg_profile *profile, unsigned side, uint32_t except)
{
	enum { MOST_LISTED = 20 };
	size_t inputs;
	ranking all = rank_events(profile, side, &inputs);
	char *text = NULL;
	for (size_t i = 0; i < UT_MIN(all.count, MOST_LISTED); i++)
		if (all.at[i].event != except)
			ut_append(&text, "%s%s (%s)", text ? ", " : "",
				  profile->events.at[all.at[i].event].name,
				  ut_grouped(all.at[i].samples).text);
	if (all.count > MOST_LISTED)
		ut_append(&text, " and %zu more", all.count - MOST_LISTED);
	free(all.at);
	return text;
}

/* Adds to CHOICES the events that all inputs of SIDE have and that have selected samples. */
static bool list_choices(const struct cg_profile *profile, unsigned side, const uint64_t *selected,
			 ut_u32s *choices, struct ut_error *error)
{
	const char *wanted = profile->request->event;
	size_t inputs;
	ranking all = rank_events(profile, side, &inputs);
	bool has_any = false, has_exact = false;
	ut_each (event, &all)
		has_exact |= wanted && is_whole_name(wanted, profile->events.at[event->event].name);
	ut_each (event, &all) {
		if (!selected[event->event] ||
		    (has_exact && !is_whole_name(wanted, profile->events.at[event->event].name)))
			continue;
		has_any = true;
		if (event->inputs == inputs)
			ut_push(choices, event->event);
	}
	free(all.at);
	UT_AUTO char *events = cg_describe_events(profile, side, CG_ALL);
	if (has_any && !choices->count)
		return ut_fail(error,
			       "the profiles have no event in common, and different events cannot be added "
			       "up; between them they have %s",
			       events);
	if (wanted && choices->count > 1)
		return ut_fail(error, "--event=%s fits more than one event; give the whole name of one of %s",
			       wanted, events);
	return true;
}

static bool is_nameless(const struct cg_profile *profile, uint32_t event)
{
	return !strcmp(profile->events.at[event].name, CG_NAMELESS_EVENT);
}

static bool pair_up(struct cg_profile *profile, const ut_u32s *choices, struct ut_error *error)
{
	uint32_t *chosen = profile->chosen_event;
	ut_each (event, &choices[CG_NEW]) {
		ut_each (base, &choices[CG_BASE]) {
			if (*event == *base) {
				chosen[CG_NEW] = chosen[CG_BASE] = *event;
				return true;
			}
		}
	}
	const struct cg_spec *specs = profile->request->specs;
	bool is_asked_for = profile->request->event || specs[CG_NEW].words[CG_EVENTS].count ||
			    specs[CG_BASE].words[CG_EVENTS].count;
	if (is_asked_for || is_nameless(profile, chosen[CG_NEW]) || is_nameless(profile, chosen[CG_BASE]))
		return true;
	return ut_fail(error, "the profiles have no event in common: the base has %s, and the other %s",
		       profile->events.at[chosen[CG_BASE]].name, profile->events.at[chosen[CG_NEW]].name);
}

bool cg_choose_events(struct cg_profile *profile, const uint64_t *selected, struct ut_error *error)
{
	ut_u32s choices[CG_SIDES] = {0};
	bool ok = true;
	for (unsigned side = 0; ok && side < profile->side_count; side++) {
		ok = list_choices(profile, side, selected + side * profile->events.count, &choices[side],
				  error);
		profile->chosen_event[side] = choices[side].count ? choices[side].at[0] : CG_ALL;
	}
	if (ok && choices[CG_NEW].count && choices[CG_BASE].count)
		ok = pair_up(profile, choices, error);
	free(choices[CG_NEW].at);
	free(choices[CG_BASE].at);
	return ok;
}
