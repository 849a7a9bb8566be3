#include "libcg/query/events.h"

#include "libcg/model/event_names.h"
#include "libutil/sort.h"
#include "libutil/text.h"

struct event_total {
	uint64_t order;
	uint64_t samples, selected;
	uint32_t event, inputs;
};

struct event_list {
	UT_VECTOR(struct event_total) events; /* those that have samples, the default first */
	size_t inputs;			      /* that have any */
};

static void count_contexts(const struct cg_sample_set *set, struct event_list *list)
{
	struct seen {
		struct {
			uint32_t input, event;
		} key;
	};
	UT_MAP(struct seen) seen = {};
	cg_each_shard (shard, set->profile) {
		ut_each (known, &shard->contexts) {
			if (!known->samples || !cg_set_spans(set, &known->key))
				continue;
			struct event_total *total = &list->events.at[known->key.event];
			size_t before = seen.count;
			list->inputs += ut_map_id(&seen, {known->key.input, CG_NONE}) == before;
			before = seen.count;
			total->inputs += ut_map_id(&seen, {known->key.input, known->key.event}) == before;
			total->samples += known->samples;
		}
		const struct cg_count *selected = set->shards.at[shard - set->profile->shards].left;
		for (size_t i = 0; i < shard->buckets.count; i++)
			list->events.at[shard->buckets.at[i].key.context.event].selected +=
				selected[i].samples;
	}
	ut_map_free(&seen);
}

static uint64_t order_of(const struct cg_sample_set *set, const struct cg_input_event *entry)
{
	enum { RANK_BITS = 44 };
	uint64_t place = set->input_places[entry->key.input];
	return place ? place << RANK_BITS | entry->rank : UINT64_MAX;
}

uint32_t cg_earlier_event(const struct cg_sample_set *set, uint32_t first, uint32_t second)
{
	const struct cg_input_event *best = nullptr;
	ut_each (entry, &set->profile->input_events)
		if ((entry->key.event == first || entry->key.event == second) &&
		    (!best || order_of(set, entry) < order_of(set, best)))
			best = entry;
	return best ? best->key.event : CG_NONE;
}

static struct event_list list_events(const struct cg_sample_set *set)
{
	struct event_list list = {};
	for (uint32_t event = 0; event < set->profile->events.count; event++)
		ut_push(&list.events, {.order = UINT64_MAX, .event = event});
	ut_each (entry, &set->profile->input_events) {
		uint64_t *order = &list.events.at[entry->key.event].order;
		*order = UT_MIN(*order, order_of(set, entry));
	}
	count_contexts(set, &list);
	size_t kept = 0;
	ut_each (total, &list.events)
		if (total->samples)
			list.events.at[kept++] = *total;
	list.events.count = kept;
	ut_sort_keyed(&list.events);
	return list;
}

ut_words cg_selected_events(const struct cg_sample_set *set)
{
	struct event_list list = list_events(set);
	ut_words names = {};
	ut_each (total, &list.events)
		if (total->selected)
			ut_push(&names, set->profile->events.at[total->event]);
	free(list.events.at);
	return names;
}

char *cg_describe_events(const struct cg_sample_set *set, const uint32_t *except, size_t count)
{
	enum { MOST_LISTED = 20 };
	struct event_list list = list_events(set);
	char *text = nullptr;
	for (size_t i = 0; i < UT_MIN(list.events.count, MOST_LISTED); i++) {
		const struct event_total *total = &list.events.at[i];
		/* Those of waiting come from switches, not from samples. */
		bool is_left_out =
			count && *except != CG_NONE && cg_scale_of_event(set, total->event).has_waits;
		for (size_t n = 0; n < count; n++)
			is_left_out |= except[n] == total->event;
		if (is_left_out)
			continue;
		ut_append_item(&text, set->profile->events.at[total->event]);
		if (!cg_scale_of_event(set, total->event).is_unsampled)
			ut_append(&text, " (%s)", ut_grouped(total->samples).text);
	}
	if (list.events.count > MOST_LISTED)
		ut_append(&text, " and %zu more", list.events.count - MOST_LISTED);
	free(list.events.at);
	return text;
}

bool cg_match_events(const struct cg_sample_set *set, const char *wanted, ut_u32s *choices,
		     struct ut_error *error)
{
	const char *const *names = set->profile->events.at;
	struct event_list list = list_events(set);
	bool has_any = false, has_exact = false;
	ut_each (total, &list.events)
		has_exact |= wanted && cg_is_whole_event_name(wanted, names[total->event]);
	ut_each (total, &list.events) {
		const char *name = names[total->event];
		if (!total->selected || !(has_exact ? cg_is_whole_event_name(wanted, name)
						    : !wanted || cg_is_event_name(wanted, name)))
			continue;
		has_any = true;
		if (total->inputs == list.inputs)
			ut_push(choices, total->event);
	}
	free(list.events.at);
	if (choices->count ? !wanted || choices->count == 1 : !has_any)
		return true;
	UT_AUTO char *events = cg_describe_events(set, nullptr, 0);
	if (!choices->count)
		return ut_fail(error,
			       "the profiles have no event in common, and different events cannot be added "
			       "up; between them they have %s",
			       events);
	return ut_fail(error, "--event=%s fits more than one event; give the whole name of one of %s", wanted,
		       events);
}

uint32_t cg_find_idle_event(const struct cg_sample_set *set, const char *wanted)
{
	const char *const *names = set->profile->events.at;
	uint32_t found = CG_NONE;
	ut_each (entry, &set->profile->input_events) {
		const char *name = names[entry->key.event];
		if (!set->input_places[entry->key.input] || !cg_is_event_name(wanted, name))
			continue;
		if (cg_is_whole_event_name(wanted, name))
			return entry->key.event;
		found = found == CG_NONE || strcmp(name, names[found]) < 0 ? entry->key.event : found;
	}
	return found;
}

struct cg_scale cg_scale_of_event(const struct cg_sample_set *set, uint32_t event)
{
	struct cg_scale scale = {CG_IN_EVENTS};
	bool is_first = true;
	ut_each (entry, &set->profile->input_events) {
		if (entry->key.event != event || !set->input_places[entry->key.input])
			continue;
		scale.unit = is_first || scale.unit == entry->scale.unit ? entry->scale.unit : CG_IN_EVENTS;
		scale.is_cpu_time = (is_first || scale.is_cpu_time) && entry->scale.is_cpu_time;
		scale.has_waits = (is_first || scale.has_waits) && entry->scale.has_waits;
		scale.quantum = UT_MAX(scale.quantum, entry->scale.quantum);
		scale.is_unsampled |= entry->scale.is_unsampled;
		is_first = false;
	}
	return scale;
}
