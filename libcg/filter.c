#include "libcg/filter.h"

#include "libutil/text.h"

bool cg_has_filters(const struct cg_request *request)
{
	return request->patterns[CG_FOCUS].count || request->patterns[CG_IGNORE].count ||
	       request->patterns[CG_HIDE].count || request->layers || request->kept_symbols.count ||
	       request->dropped_symbols.count;
}

bool cg_filter_compile(struct cg_filter *filter, const struct cg_request *request, struct ut_error *error)
{
	static const char *const options[CG_PATTERNS] = {"--focus", "--ignore", "--hide"};
	for (size_t kind = 0; kind < CG_PATTERNS; kind++) {
		ut_each (pattern, &request->patterns[kind]) {
			regex_t compiled;
			int status = regcomp(&compiled, *pattern, REG_EXTENDED | REG_NOSUB);
			if (status) {
				char reason[128];
				regerror(status, &compiled, reason, sizeof(reason));
				return ut_fail_usage(error, "%s: '%s' is not a regular expression: %s",
						     options[kind], *pattern, reason);
			}
			ut_push(&filter->patterns[kind], compiled);
		}
	}
	return true;
}

void cg_filter_free(struct cg_filter *filter)
{
	for (size_t kind = 0; kind < CG_PATTERNS; kind++) {
		ut_each (pattern, &filter->patterns[kind])
			regfree(pattern);
		free(filter->patterns[kind].at);
	}
}

static bool is_listed(const ut_words *list, const char *name, const char *symbol)
{
	return ut_has_word(list, name) || (symbol && ut_has_word(list, symbol));
}

bool cg_symbol_lists_allow(const ut_words *kept, const ut_words *dropped, const char *name,
			   const char *symbol)
{
	return (!kept->count || is_listed(kept, name, symbol)) && !is_listed(dropped, name, symbol);
}

static uint32_t marks_of(const struct cg_filter *filter, const struct cg_request *request,
			 const struct cg_identity *function)
{
	UT_AUTO char *name = cg_identity_name(function, request);
	uint32_t marks = 0;
	for (size_t kind = 0; kind < CG_PATTERNS; kind++) {
		ut_each (pattern, &filter->patterns[kind])
			if (!regexec(pattern, name, 0, NULL, 0))
				marks |= 1U << kind;
	}
	if ((request->layers && !(request->layers >> function->home->layer & 1)) ||
	    !cg_symbol_lists_allow(&request->kept_symbols, &request->dropped_symbols, name,
				   cg_identity_symbol(function)))
		marks |= CG_MARK_EXCLUDED;
	return marks;
}

void cg_filter_mark(const struct cg_filter *filter, struct cg_naming *naming)
{
	enum { IS_KNOWN = 0x80 };
	if (!naming->has_filters)
		return;
	/* By rank, which all parts of a function share. */
	UT_AUTO uint8_t *marks = ut_alloc(naming->nodes.count, 1);
	for (size_t i = naming->hidden_step + 1; i < naming->steps.count; i++) {
		const struct cg_named *function = &naming->nodes.at[naming->steps.at[i].key.function];
		uint8_t *known = &marks[function->rank];
		if (!*known)
			*known = (uint8_t)(IS_KNOWN |
					   marks_of(filter, naming->profile->request, &function->identity));
		naming->steps.at[i].marks = *known & ~IS_KNOWN;
	}
}

size_t cg_filter_stack(const struct cg_naming *naming, uint32_t *steps, size_t depth)
{
	if (naming->steps.at[steps[0]].marks & CG_MARK_EXCLUDED)
		return 0;
	uint32_t seen = 0;
	size_t kept = 0;
	for (size_t i = 0; i < depth; i++) {
		uint32_t marks = naming->steps.at[steps[i]].marks;
		seen |= marks;
		steps[kept] = steps[i];
		kept += !(marks & (CG_MARK_HIDE | CG_MARK_EXCLUDED));
	}
	if (seen & CG_MARK_IGNORE ||
	    (naming->profile->request->patterns[CG_FOCUS].count && !(seen & CG_MARK_FOCUS)))
		return 0;
	if (!kept)
		steps[kept++] = naming->hidden_step;
	return kept;
}
