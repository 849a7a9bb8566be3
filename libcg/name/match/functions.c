#include "libcg/name/match/functions.h"

#include "libcg/name/match/lines.h"
#include "libutil/sort.h"
#include "libutil/text.h"

enum { AMBIGUOUS = 1U << 31 };

/* A function as one build has it. */
struct version {
	struct version_key {
		const struct cg_build *build;
		const char *symbol;
		uint64_t offset, form;
	} key;
	struct cg_name name;
	const char *lasting; /* interned */
	uint32_t ordinal;    /* among its namesakes */
	uint32_t function;
};

struct function {
	struct function_key {
		const struct cg_build *leader;
		const char *lasting;
		uint64_t slot, form;
	} key;
	const struct version *best;
	uint32_t same_as; /* itself, or the one that its name alone was matched to */
	bool has_address; /* in some version */
};

/* The versions in one image that have one lasting name. */
struct family {
	struct {
		const struct cg_build *leader;
		const char *lasting;
	} key;
	ut_u64s ordinals; /* that symbol tables gave */
};

struct matcher {
	struct cg_name_table *table;
	struct ut_pool names;
	UT_MAP(struct version) versions;
	UT_MAP(struct family) families;
	UT_MAP(struct function) functions;
};

static struct version_key key_of(const struct cg_build *build, const struct cg_name *function)
{
	return (struct version_key){build, function->text, function->offset, function->form};
}

static const char *lasting_name(struct matcher *matcher, const struct cg_name *name)
{
	UT_AUTO char *text = cg_name_symbol(name) ? sym_lasting_name(name->text)
						  : cg_name_text(name, matcher->table->query);
	return ut_intern(&matcher->names, text);
}

static void add_versions(struct matcher *matcher, const struct cg_build *build)
{
	ut_each (level, build->levels) {
		size_t known = matcher->versions.count;
		struct version *version =
			cg_name_is_code(&level->function)
				? ut_map_put(&matcher->versions, key_of(build, &level->function))
				: nullptr;
		if (matcher->versions.count == known)
			continue;
		version->name = level->function;
		version->name.image = build->shown;
		version->lasting = lasting_name(matcher, &version->name);
	}
}

static bool has_table(const struct version *version)
{
	return version->name.form == CG_FUNCTION && !cg_build_is_given(version->key.build);
}

static int by_namesakes(const void *first, const void *second)
{
	const struct version *a = *(struct version *const *)first, *b = *(struct version *const *)second;
	int order = UT_ORDER(a->key.build, b->key.build);
	order = order ? order : UT_ORDER((uintptr_t)a->key.symbol, (uintptr_t)b->key.symbol);
	return order ? order : UT_ORDER(a->key.offset, b->key.offset);
}

/* Without a symbol table, the COUNT namesakes of one build are those of the others only if they are as many.
 */
static void number_given(struct matcher *matcher, struct version *const *namesakes, size_t count)
{
	const struct cg_build *build = namesakes[0]->key.build;
	const struct family *family = ut_map_get(&matcher->families, {build->leader, namesakes[0]->lasting});
	bool may_be_of_both_sides = !build->identity && build->sides != (build->sides & -build->sides);
	for (uint32_t i = 0; i < count; i++) {
		uint32_t rank = may_be_of_both_sides ? 0 : i;
		if (family)
			rank = family->ordinals.count == count ? (uint32_t)family->ordinals.at[i]
							       : AMBIGUOUS | rank;
		namesakes[i]->ordinal = rank;
	}
}

static void number_namesakes(struct matcher *matcher)
{
	UT_VECTOR(struct version *) given = {};
	ut_each (version, &matcher->versions) {
		const struct cg_build *build = version->key.build;
		if (!build->is_mixed || version->name.form != CG_FUNCTION)
			continue;
		if (!has_table(version)) {
			ut_push(&given, version);
			continue;
		}
		version->ordinal = sym_image_namesakes(
			build->image,
			&(struct sym_place){version->name.text, .start = version->name.address});
		ut_u64s *ordinals =
			&ut_map_put(&matcher->families, {build->leader, version->lasting})->ordinals;
		const uint64_t *known = ut_floor(ordinals, version->ordinal);
		if (!known || *known != version->ordinal) {
			ut_push(ordinals, version->ordinal);
			ut_sort_keyed(ordinals);
		}
	}
	ut_sort(&given, by_namesakes);
	for (size_t first = 0, end = 0; first < given.count; first = end) {
		while (end < given.count && given.at[end]->key.build == given.at[first]->key.build &&
		       given.at[end]->key.symbol == given.at[first]->key.symbol)
			end++;
		number_given(matcher, given.at + first, end - first);
	}
	free(given.at);
}

/* A clone gives its name to the function only if there is nothing else. */
static bool is_better(const struct version *a, const struct version *b)
{
	int order = cg_compare_builds(a->key.build, b->key.build);
	order = order ? order
		      : UT_ORDER(a->key.symbol ? strlen(a->key.symbol) : 0,
				 b->key.symbol ? strlen(b->key.symbol) : 0);
	order = order ? order : ut_compare_text(a->key.symbol, b->key.symbol);
	return order ? order < 0 : a->key.offset < b->key.offset;
}

static uint64_t slot_of(const struct version *version)
{
	const struct cg_build *build = version->key.build;
	if (!build->is_mixed)
		return version->key.offset;
	return version->name.form == CG_SPLIT ? (uintptr_t)build->identity : version->ordinal;
}

static void find_functions(struct matcher *matcher)
{
	ut_each (version, &matcher->versions) {
		const struct cg_build *build = version->key.build;
		version->function = ut_map_id(&matcher->functions, {build->leader, version->lasting,
								    slot_of(version), version->key.form});
		struct function *function = &matcher->functions.at[version->function];
		function->best =
			!function->best || is_better(version, function->best) ? version : function->best;
		function->same_as = version->function;
		function->has_address |=
			!cg_build_is_given(build) ||
			(version->key.offset && (build->identity || version->name.form != CG_SPLIT));
	}
}

/* The functions that a name could mean, in one image or, without a leader, anywhere. */
struct meaning {
	struct meaning_key {
		const struct cg_build *leader;
		const char *text;
		uint64_t is_brief;
	} key;
	uint32_t count, function;
};
typedef UT_MAP(struct meaning) meaning_map;

static void add_meaning(meaning_map *meanings, struct meaning_key key, uint32_t function)
{
	struct meaning *meaning = ut_map_put(meanings, key);
	meaning->count++;
	meaning->function = function;
}

static meaning_map find_meanings(struct matcher *matcher)
{
	meaning_map meanings = {};
	for (uint32_t i = 0; i < matcher->functions.count; i++) {
		const struct function *function = &matcher->functions.at[i];
		if (cg_build_is_nowhere(function->key.leader) || function->key.form == CG_INLINED ||
		    function->same_as != i)
			continue;
		UT_AUTO char *brief = sym_brief_name(function->key.lasting);
		const char *texts[] = {function->key.lasting, ut_intern(&matcher->names, brief)};
		for (unsigned is_brief = 0; is_brief < UT_COUNT(texts); is_brief++) {
			add_meaning(&meanings, (struct meaning_key){nullptr, texts[is_brief], is_brief}, i);
			if (function->has_address)
				add_meaning(
					&meanings,
					(struct meaning_key){function->key.leader, texts[is_brief], is_brief},
					i);
		}
	}
	return meanings;
}

/* Names in an image come first, so that those without one find each function once. */
static void match_bare_names(struct matcher *matcher, bool are_nowhere)
{
	meaning_map meanings = {};
	ut_each (function, &matcher->functions) {
		if (function->has_address || cg_build_is_nowhere(function->key.leader) != are_nowhere ||
		    function->key.form == CG_INLINED)
			continue;
		meanings = meanings.count ? meanings : find_meanings(matcher);
		const struct cg_build *leader = are_nowhere ? nullptr : function->key.leader;
		const struct meaning *meaning = ut_map_get(&meanings, {leader, function->key.lasting, false});
		meaning = meaning ? meaning : ut_map_get(&meanings, {leader, function->key.lasting, true});
		if (meaning && meaning->count == 1)
			function->same_as = meaning->function;
		if (!meanings.count)
			break;
	}
	ut_map_free(&meanings);
}

static void rewrite_levels(const struct matcher *matcher, struct cg_line_matcher *lines,
			   const struct cg_build *build)
{
	const struct version *host = nullptr; /* that the level's code is part of */
	ut_each (level, build->levels) {
		const struct version *own = ut_map_get(&matcher->versions, key_of(build, &level->function));
		if (!own)
			continue;
		const struct version *best =
			matcher->functions.at[matcher->functions.at[own->function].same_as].best;
		host = host && own->name.form == CG_INLINED ? host : best;
		level->function = best->name;
		level->name.symbol_file = nullptr;
		/* Such names may be equal but for their build. */
		if (best->key.build->is_mixed && best->name.form == CG_SPLIT)
			level->function.symbol_file = best->key.build->identity;
		if (cg_name_is_code(&level->name))
			level->name = level->function;
		else if (host->key.build != build)
			cg_match_detail(lines, build, host->key.build, &host->name, &level->name);
	}
}

void cg_match_functions(cg_builds *builds, struct cg_name_table *table, const struct cg_profile *profile)
{
	struct matcher matcher = {table};
	bool needs_all = table->is_listing; /* whose names tell even copies of a file apart */
	ut_each (build, builds)
		needs_all |= cg_build_is_nowhere(build) && cg_build_is_given(build);
	ut_each (build, builds)
		if (build->is_mixed || needs_all)
			add_versions(&matcher, build);
	number_namesakes(&matcher);
	find_functions(&matcher);
	match_bare_names(&matcher, false);
	match_bare_names(&matcher, true);
	struct cg_line_matcher lines = {profile, table};
	ut_each (build, builds)
		if (build->is_mixed || needs_all)
			rewrite_levels(&matcher, &lines, build);
	cg_line_matcher_free(&lines);
	ut_each (family, &matcher.families)
		free(family->ordinals.at);
	ut_map_free(&matcher.families);
	ut_map_free(&matcher.versions);
	ut_map_free(&matcher.functions);
	ut_pool_free(&matcher.names);
}
