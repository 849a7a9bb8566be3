#include "libcg/model/event_names.h"

#include "libcg/cg.h"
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

bool cg_is_whole_event_name(const char *wanted, const char *name)
{
	UT_AUTO char *merged = cg_event_for_all_cores(wanted);
	return !strcmp(merged, name);
}

bool cg_is_event_name(const char *wanted, const char *name)
{
	UT_AUTO char *bare = bare_name(name);
	const char *subsystem_end = strchr(bare, ':');
	return cg_is_whole_event_name(wanted, name) || !strcmp(wanted, bare) ||
	       (subsystem_end && !strcmp(wanted, subsystem_end + 1));
}

void cg_split_events(const char *list, struct ut_pool *pool, ut_words *names)
{
	bool is_in_terms = false;
	for (const char *start = list, *at = list;; at++) {
		is_in_terms ^= *at == '/';
		if (*at && (*at != ',' || is_in_terms))
			continue;
		ut_push(names, ut_pool_put(pool, start, (size_t)(at - start))->text);
		if (!*at)
			return;
		start = at + 1;
	}
}

bool cg_event_is_wanted(const char *list, const ut_words *globs, const char *name)
{
	UT_AUTO char *bare = bare_name(name);
	if (globs->count && !ut_matches_any(globs, name) && !ut_matches_any(globs, bare))
		return false;
	if (!list || cg_is_event_name(list, name))
		return true;
	struct ut_pool pool = {0};
	ut_words names = {0};
	cg_split_events(list, &pool, &names);
	bool is_listed = false;
	ut_each (wanted, &names)
		is_listed |= cg_is_event_name(*wanted, name);
	free(names.at);
	ut_pool_free(&pool);
	return is_listed;
}
