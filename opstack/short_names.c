#include "opstack/short_names.h"

#include <ctype.h>

#include "libutil/parallel.h"
#include "libutil/text.h"

enum { FUNCTIONS_A_TASK = 128, MOST_ADDED_LETTERS = 40 };

struct function {
	const struct cg_name *key;
	struct cg_spellings spellings; /* the short one, and those that are fit */
	uint64_t hashes[CG_TAGGED];    /* of all but the first, only if that is shared */
};

struct tally {
	uint64_t key; /* the hash of a spelling */
	size_t functions;
};

struct short_names {
	const struct cg_query *query;
	UT_MAP(struct function) functions;
	UT_MAP(struct tally) tallies;
	enum cg_spelling first, end; /* those that are being hashed */
};

/* The image and the mark of an inlined function are shown too, and tell apart by themselves. */
static uint64_t hash_of(const struct cg_name *name, enum cg_spelling spelling, const char *text)
{
	return ut_hash(text, strlen(text), ut_mix(name->image->number, name->form * CG_SPELLINGS + spelling));
}

static size_t count_of(const struct short_names *names, uint64_t hash)
{
	const struct tally *tally = ut_map_get(&names->tallies, hash);
	return tally ? tally->functions : 0;
}

static void forget(struct function *function, enum cg_spelling spelling)
{
	free(function->spellings.of[spelling]);
	function->spellings.of[spelling] = nullptr;
}

static void measure(struct function *function, enum cg_spelling first, enum cg_spelling end)
{
	const char *brief = cg_spelled(&function->spellings, CG_SHORT);
	for (enum cg_spelling spelling = first; spelling < end; spelling++) {
		const char *text = cg_spelled(&function->spellings, spelling);
		function->hashes[spelling] = hash_of(function->key, spelling, text);
		/* It must say more than the short one, but not too much. Beside its clones, a function needs
		 * nothing added. */
		bool is_fit =
			(strcmp(text, brief) != 0 || spelling == CG_WITH_ORIGIN || spelling == CG_SHORT) &&
			strlen(text) <= strlen(brief) + MOST_ADDED_LETTERS;
		if (!is_fit)
			forget(function, spelling);
	}
}

static void measure_some(void *context, size_t task, unsigned)
{
	struct short_names *names = context;
	for (size_t i = task * FUNCTIONS_A_TASK;
	     i < UT_MIN((task + 1) * FUNCTIONS_A_TASK, names->functions.count); i++) {
		struct function *function = &names->functions.at[i];
		if (names->first == CG_SHORT || count_of(names, function->hashes[CG_SHORT]) > 1)
			measure(function, names->first, names->end);
		else
			forget(function, CG_WHOLE);
	}
}

static void tally(struct short_names *names, enum cg_spelling first, enum cg_spelling end, unsigned jobs)
{
	names->first = first;
	names->end = end;
	ut_parallel(jobs, names->functions.count / FUNCTIONS_A_TASK + 1, measure_some, names);
	ut_each (function, &names->functions) {
		for (enum cg_spelling spelling = first; spelling < end && function->hashes[spelling];
		     spelling++)
			ut_map_put(&names->tallies, function->hashes[spelling])->functions++;
	}
}

struct short_names *short_names_create(const struct cg_figures *figures, const struct cg_query *query,
				       double least, unsigned jobs)
{
	struct short_names *names = ut_alloc(1, sizeof(*names));
	names->query = query;
	ut_each (node, &figures->nodes) {
		const struct cg_name *function = node->name->function ? node->name->function : node->name;
		if (cg_name_symbol(function) && cg_size(figures, node->total) >= least)
			ut_map_put(&names->functions, function)->spellings =
				(struct cg_spellings){function, query};
	}
	tally(names, CG_SHORT, CG_SHORT + 1, jobs);
	tally(names, CG_SHORT + 1, CG_TAGGED, jobs);
	return names;
}

void short_names_destroy(struct short_names *names)
{
	if (!names)
		return;
	ut_each (function, &names->functions)
		cg_spellings_free(&function->spellings);
	ut_map_free(&names->functions);
	ut_map_free(&names->tallies);
	free(names);
}

/* The first that is fit, and that no other function has. OWN says whether the tallies count this one. */
static enum cg_spelling first_unique(const struct short_names *names, const struct function *function,
				     bool own)
{
	for (enum cg_spelling spelling = CG_SHORT; spelling < CG_TAGGED; spelling++)
		if (function->spellings.of[spelling] && count_of(names, function->hashes[spelling]) == own)
			return spelling;
	return CG_TAGGED;
}

/* For a function that is too light to be a rival of others. */
static void measure_light(const struct short_names *names, struct function *function)
{
	measure(function, CG_SHORT, CG_SHORT + 1);
	if (count_of(names, function->hashes[CG_SHORT]))
		measure(function, CG_SHORT + 1, CG_TAGGED);
	/* A heavy function that has no heavy namesake goes by the short name. */
	forget(function, CG_WITH_ORIGIN);
}

char *short_names_text(const struct short_names *names, const struct cg_name *name)
{
	const struct cg_name *key = name->form == CG_INSTRUCTION ? name->function : name;
	if (!cg_name_symbol(key))
		return cg_name_text(name, names->query);
	struct function own = {key, {key, names->query}};
	const struct function *known = ut_map_get(&names->functions, key), *function = known ? known : &own;
	if (known)
		own.spellings.of[CG_SHORT] = ut_strdup(known->spellings.of[CG_SHORT]);
	else
		measure_light(names, &own);
	/* A script's path is all that its short name lacks. */
	bool keeps_path = names->query->long_filenames && strchr(key->text, '/') &&
			  strchr(cg_spelled(&own.spellings, CG_SHORT), ':');
	enum cg_spelling spelling = keeps_path ? CG_WHOLE : first_unique(names, function, known);
	const char *made = function->spellings.of[spelling];
	char *text = ut_strdup(made ? made : cg_spelled(&own.spellings, spelling));
	cg_spellings_free(&own.spellings);
	return key == name ? text : cg_instruction_text(name, text);
}

/* The length of the separator of scopes at AT, or 0. */
static size_t separator_length(const char *at, bool has_dotted_scopes)
{
	if (ut_starts_with(at, "::"))
		return 2;
	return *at == '/' || (*at == '.' && has_dotted_scopes && at[1]);
}

/* Java's and Go's dots part scopes. Those in a file's name and in a clone's suffix do not. */
static bool has_dotted_scopes(const char *label)
{
	for (const char *dot = label; (dot = strchr(dot, '.')); dot++)
		if (isdigit((uint8_t)dot[1]) || ut_starts_with(dot, ".cold"))
			return false;
	return !strpbrk(label, ":+");
}

void short_names_cut(char *label, size_t limit)
{
	size_t width = ut_width(label), depth = 0;
	bool is_dotted = width > limit && has_dotted_scopes(label);
	const char *rest = label;
	/* Rust's `<Type as Trait>::f` has its scopes within the brackets. */
	bool is_qualified = *label == '<';
	for (const char *at = label + is_qualified;
	     width > limit && *at && (depth || !strchr(is_qualified ? "(" : " (", *at));) {
		size_t length = depth ? 0 : separator_length(at, is_dotted);
		depth += (size_t)((*at == '<') - (*at == '>' && depth));
		at += UT_MAX(length, 1);
		if (length && at - label > 2 && *at) {
			rest = at;
			width = strlen("..") + ut_width(rest);
		}
	}
	if (rest > label)
		memmove(mempcpy(label, "..", 2), rest, strlen(rest) + 1);
	ut_shorten(label, limit);
}
