#include "libcg/model/needs.h"

#include "libcg/model/classes.h"
#include "libcg/model/event_names.h"
#include "libcg/model/profile.h"

const struct cg_grouping_traits cg_groupings[CG_GROUPINGS] = {
	[CG_BY_FUNCTION] = {"function", .needs_symbols = true, .is_within_image = true, .can_recur = true},
	[CG_BY_INSTRUCTION] = {"instruction", .needs_symbols = true, .is_within_function = true,
			       .is_within_image = true, .can_recur = true},
	[CG_BY_LINE] = {"line", .is_within_function = true, .needs_symbols = true, .needs_dwarf = true,
			.is_within_image = true, .can_recur = true},
	[CG_BY_FILE] = {"file", .needs_symbols = true, .needs_dwarf = true, .is_within_image = true},
	[CG_BY_OBJECT] = {"object", .needs_symbols = true, .needs_dwarf = true, .is_within_image = true},
	[CG_BY_DIRECTORY] = {"directory", .needs_symbols = true, .needs_dwarf = true,
			     .is_within_image = true},
	[CG_BY_IMAGE] = {"image"},
	[CG_BY_DOMAIN] = {"domain"},
	[CG_BY_LAYER] = {"layer"},
	[CG_BY_THREAD] = {"thread", .is_by_owner = true},
	[CG_BY_PROCESS] = {"process", .is_by_owner = true},
	[CG_BY_CLASS] = {"class", .needs_symbols = true},
};

bool cg_list_allows(const ut_u32s *list, uint32_t value)
{
	ut_each (number, list)
		if (*number == value)
			return true;
	return !list->count;
}

bool cg_tests_images(const struct cg_query *query, const struct cg_selection *selection)
{
	return selection &&
	       (query->own_code_only || selection->words[CG_APPS].count ||
		selection->words[CG_LIB_IMAGES].count || selection->words[CG_EXCLUDED_IMAGES].count ||
		selection->words[CG_IMAGES].count || selection->domains.count);
}

bool cg_has_filters(const struct cg_query *query)
{
	for (unsigned filter = 0; filter < CG_FILTERS; filter++)
		if (cg_filter_words(query, filter)->count)
			return true;
	return query->layers;
}

bool cg_names_waits(const char *event, const struct cg_selection *selection)
{
	const ut_words *globs = &selection->words[CG_EVENTS];
	return (event || globs->count) &&
	       (cg_event_is_wanted(event, globs, CG_OFF_CPU) || cg_event_is_wanted(event, globs, CG_WALL));
}

bool cg_query_wants_waits(const struct cg_query *query)
{
	return cg_names_waits(query->event, query->selection);
}

bool cg_needs_dwarf(const struct cg_query *query)
{
	return query->expands_inlines || query->wants_locations ||
	       cg_groupings[query->group_by].needs_dwarf ||
	       (query->classes && cg_classes_use_objects(query->classes));
}

unsigned cg_keeps_for(const struct cg_query *query)
{
	unsigned keeps = (cg_separates(query, CG_APART_CPU) ? CG_KEEP_CPUS : 0) |
			 (cg_separates(query, CG_APART_THREAD) ? CG_KEEP_THREADS : 0) |
			 (cg_separates(query, CG_APART_PROCESS) ? CG_KEEP_PROCESSES : 0) |
			 (cg_separates(query, CG_APART_APP) ? CG_KEEP_APPS : 0) |
			 (query->wants_times ? CG_KEEP_TIMES : 0) | (query->has_runs ? CG_KEEP_INPUTS : 0);
	if (cg_tests_images(query, query->selection) || cg_tests_images(query, query->base))
		keeps |= CG_KEEP_PROCESSES | CG_KEEP_APPS | (query->wants_census ? CG_KEEP_ALL : 0);
	if (cg_groupings[query->group_by].needs_symbols || cg_has_filters(query))
		keeps |= CG_KEEP_CALLS;
	return keeps;
}
