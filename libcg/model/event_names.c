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

static const char *modifiers_of(const char *name)
{
	const char *slash = strrchr(name, '/'), *last = slash ? slash : strrchr(name, ':');
	const char *modifiers = last ? last + 1 + (last[1] == ':') : "";
	return modifiers[strspn(modifiers, "ukhpPGHSDIWebR")] ? nullptr : (last ? modifiers : nullptr);
}

enum cg_event_modes cg_modes_of_event(const char *name)
{
	const char *modifiers = modifiers_of(name);
	unsigned modes = (modifiers && strchr(modifiers, 'u') ? CG_IN_USER_MODE : 0) |
			 (modifiers && strchr(modifiers, 'k') ? CG_IN_KERNEL_MODE : 0);
	return modes ? modes : CG_IN_BOTH_MODES;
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
	return ut_copy(name, modifiers_of(name) ? (size_t)(colon - name) : strlen(name));
}

char *cg_event_kind(const char *name)
{
	static const char *sampling[] = {"period=*",	 "freq=*",	"call-graph=*",
					 "stack-size=*", "max-stack=*", "name=*"};
	char *kind = bare_name(name);
	const char *open = strchr(name, '/'), *close = strrchr(name, '/');
	UT_AUTO char *terms = open != close ? ut_copy(open + 1, (size_t)(close - open - 1)) : nullptr;
	for (char *rest = terms, *term; (term = strsep(&rest, ","));)
		if (*term && strcmp(term, kind) != 0 &&
		    !ut_matches_any(&(ut_words){sampling, UT_COUNT(sampling)}, term))
			ut_append(&kind, ",%s", term);
	return kind;
}

char *cg_event_identity(const char *name)
{
	const char *modifiers = modifiers_of(name);
	char *identity = cg_event_kind(name);
	ut_append(&identity, " %u%s", cg_modes_of_event(name),
		  modifiers && strchr(modifiers, 'G') ? "G" : "");
	return identity;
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
	UT_AUTO char *identity = cg_event_identity(name), *wanted_identity = cg_event_identity(wanted);
	return cg_is_whole_event_name(wanted, name) || !strcmp(wanted, bare) ||
	       !strcmp(identity, wanted_identity) || (subsystem_end && !strcmp(wanted, subsystem_end + 1));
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
	struct ut_pool pool = {};
	ut_words names = {};
	cg_split_events(list, &pool, &names);
	bool is_listed = false;
	ut_each (wanted, &names)
		is_listed |= cg_is_event_name(*wanted, name);
	free(names.at);
	ut_pool_free(&pool);
	return is_listed;
}
