#include "libcg/name/match/build.h"

#include "libcg/model/needs.h"
#include "libcg/model/profile.h"
#include "libsym/names.h"
#include "libutil/sort.h"
#include "libutil/text.h"

/* Builds that are known to be one image. */
struct cluster {
	struct cg_build *leader;
	struct cluster *joined; /* to that one; or nullptr */
	UT_VECTOR(struct cg_build *) members;
	uint64_t inputs;
	unsigned sides;
	ut_u64s names; /* sorted hashes of its functions, once they are needed */
};

struct matcher {
	struct cg_name_table *table;
	UT_VECTOR(struct cluster) clusters; /* by their leaders */
};

int cg_compare_builds(const struct cg_build *a, const struct cg_build *b)
{
	int order = UT_ORDER(b->sides >> CG_MAIN & 1, a->sides >> CG_MAIN & 1);
	order = order ? order : UT_ORDER(cg_build_is_given(a), cg_build_is_given(b));
	order = order ? order : strcmp(sym_image_path(a->image), sym_image_path(b->image));
	order = order ? order : ut_compare_text(a->identity, b->identity);
	return order ? order : UT_ORDER(sym_image_inputs(a->image), sym_image_inputs(b->image));
}

static const char *identity_of(struct cg_name_table *table, const struct cg_build *build)
{
	const struct sym_record *record = sym_image_record(build->image);
	if (record->flags & SYM_INJECTED)
		return ut_intern(&table->strings, "");
	if (record->build_id || record->kind == SYM_GIVEN)
		return ut_intern(&table->strings, record->build_id);
	/* Generated code goes by name in any case, and what has no file has no names. */
	const char *file = record->kind == SYM_JIT || !(cg_keeps_for(table->query) & CG_KEEP_CALLS)
				   ? nullptr
				   : sym_image_status(build->image).file;
	return ut_intern(&table->strings, file ? file : "");
}

static int by_build(const void *a, const void *b)
{
	return cg_compare_builds(*(struct cg_build *const *)a, *(struct cg_build *const *)b);
}

struct place {
	struct place_key {
		const char *text;
		uint32_t layer, domain;
	} key;
	ut_u32s clusters;
};
typedef UT_MAP(struct place) place_map;

static struct place_key place_of(const struct matcher *matcher, const struct cg_build *build,
				 const char *text)
{
	const struct sym_record *record = sym_image_record(build->image);
	return (struct place_key){ut_intern(&matcher->table->strings, text), record->layer,
				  cg_shown_domain(matcher->table, record)};
}

static void cluster_by_path(struct matcher *matcher, cg_builds *builds)
{
	UT_VECTOR(struct cg_build *) sorted = {};
	ut_each (build, builds)
		ut_push(&sorted, build);
	ut_sort(&sorted, by_build);
	place_map places = {};
	ut_each (build, &sorted) {
		uint32_t number =
			ut_map_id(&places, place_of(matcher, *build, sym_image_path((*build)->image)));
		if (number == matcher->clusters.count)
			ut_push(&matcher->clusters, {*build});
		struct cluster *cluster = &matcher->clusters.at[number];
		ut_push(&cluster->members, *build);
		cluster->inputs |= sym_image_inputs((*build)->image);
		cluster->sides |= (*build)->sides;
	}
	ut_map_free(&places);
	free(sorted.at);
}

static void join(struct cluster *kept, struct cluster *other)
{
	ut_extend(&kept->members, other->members.at, other->members.count);
	kept->inputs |= other->inputs;
	kept->sides |= other->sides;
	other->joined = kept;
}

static bool are_opposed(const struct cluster *a, const struct cluster *b)
{
	return !(a->sides & b->sides);
}

/* Two images that one input has side by side are not one. */
static bool are_apart(const struct cluster *a, const struct cluster *b)
{
	return are_opposed(a, b) || !(a->inputs & b->inputs);
}

static const ut_u64s *names_of(struct cluster *cluster)
{
	if (cluster->names.at)
		return &cluster->names;
	struct seen {
		uint64_t key;
	};
	UT_MAP(struct seen) symbols = {}, names = {};
	ut_each (member, &cluster->members) {
		ut_each (level, (*member)->levels) {
			const char *symbol =
				level->function.form == CG_FUNCTION ? level->function.text : nullptr;
			size_t known = symbols.count;
			if (!symbol || ut_map_id(&symbols, (uintptr_t)symbol) < known ||
			    sym_is_thread_root(symbol))
				continue;
			UT_AUTO char *name = sym_lasting_name(symbol);
			ut_map_id(&names, ut_hash(name, strlen(name), 0));
		}
	}
	ut_extend(&cluster->names, names.at, names.count);
	ut_sort_keyed(&cluster->names);
	ut_map_free(&symbols);
	ut_map_free(&names);
	return &cluster->names;
}

/* The share of the smaller one's sampled functions that the other has too; OTHERWISE if one has none. */
static double overlap(struct cluster *a, struct cluster *b, double otherwise)
{
	const ut_u64s *first = names_of(a), *second = names_of(b);
	size_t shared = 0, fewer = UT_MIN(first->count, second->count);
	ut_each (name, first) {
		const uint64_t *found = ut_floor(second, *name);
		shared += found && *found == *name;
	}
	return fewer ? (double)shared / (double)fewer : otherwise;
}

static const char *name_of(const struct cluster *cluster)
{
	return sym_image_name(cluster->leader->image);
}

static bool is_library(const char *name)
{
	return ut_ends_with(name, ".so") || strstr(name, ".so.");
}

/* Allocated: NAME without a version, or the hash that stands for one. */
static char *stem_of(const char *name)
{
	enum { HASH_DIGITS = 16 };
	char *stem = ut_strdup(name), *to = stem;
	for (const char *at = name; *at; at++) {
		if (*at == '-' && strspn(at + 1, "0123456789abcdef") == HASH_DIGITS)
			at += HASH_DIGITS;
		else if (!strchr("0123456789.-_", *at))
			*to++ = *at;
	}
	*to = 0;
	return stem;
}

static void join_namesakes(struct matcher *matcher, bool by_stem)
{
	enum { MOST_NAMESAKES = 64 };
	place_map places = {};
	ut_each (cluster, &matcher->clusters) {
		if (cluster->joined)
			continue;
		UT_AUTO char *text = by_stem ? stem_of(name_of(cluster)) : ut_strdup(name_of(cluster));
		struct place *place = ut_map_put(&places, place_of(matcher, cluster->leader, text));
		ut_each (number, &place->clusters) {
			struct cluster *earlier = &matcher->clusters.at[*number];
			if (!cluster->joined && are_apart(earlier, cluster) &&
			    (!by_stem || overlap(earlier, cluster, !(earlier->inputs & cluster->inputs)) > 0))
				join(earlier, cluster);
		}
		if (!cluster->joined && place->clusters.count < MOST_NAMESAKES)
			ut_push(&place->clusters, (uint32_t)(cluster - matcher->clusters.at));
	}
	ut_each (place, &places)
		free(place->clusters.at);
	ut_map_free(&places);
}

static bool is_program(const struct cluster *cluster)
{
	const struct sym_record *record = sym_image_record(cluster->leader->image);
	return !cluster->joined && record->layer == SYM_APPS && record->name[0] != '[' &&
	       strcmp(sym_image_path(cluster->leader->image), SYM_GENERATED_PATH) != 0 &&
	       !is_library(record->name);
}

static bool share_domain(const struct cluster *a, const struct cluster *b)
{
	return sym_image_record(a->leader->image)->domain == sym_image_record(b->leader->image)->domain;
}

/* Two programs that are added up may well be different ones, so there the names must be alike too. */
static bool is_renamed(struct cluster *a, struct cluster *b)
{
	const char *id = sym_image_record(a->leader->image)->build_id;
	bool are_alike = ut_starts_with(name_of(a), name_of(b)) || ut_starts_with(name_of(b), name_of(a));
	return are_apart(a, b) && share_domain(a, b) &&
	       ((id && !ut_compare_text(id, sym_image_record(b->leader->image)->build_id)) ||
		((are_opposed(a, b) || are_alike) && overlap(a, b, 0) >= 0.5));
}

static void join_programs(struct matcher *matcher)
{
	enum { MOST_PROGRAMS = 1000 };
	UT_VECTOR(struct cluster *) programs = {};
	ut_each (cluster, &matcher->clusters) {
		for (size_t i = 0; i < programs.count && is_program(cluster); i++)
			if (is_renamed(programs.at[i], cluster))
				join(programs.at[i], cluster);
		if (is_program(cluster) && programs.count < MOST_PROGRAMS)
			ut_push(&programs, cluster);
	}
	/* If each side has just one program of its own, that is what is being compared. */
	struct cluster *own[CG_COMPARED] = {};
	size_t counts[CG_COMPARED] = {};
	ut_each (program, &programs) {
		for (unsigned side = 0; side < CG_COMPARED; side++) {
			counts[side] += (*program)->sides == 1U << side;
			own[side] = (*program)->sides == 1U << side ? *program : own[side];
		}
	}
	if (counts[CG_MAIN] == 1 && counts[CG_BASE] == 1 && share_domain(own[CG_MAIN], own[CG_BASE]))
		join(own[CG_MAIN], own[CG_BASE]);
	free(programs.at);
}

static void settle(const struct cluster *cluster, bool is_comparison)
{
	bool is_mixed = false;
	ut_each (member, &cluster->members) {
		uint64_t inputs = sym_image_inputs((*member)->image);
		is_mixed |= (*member)->identity != cluster->leader->identity ||
			    (!(*member)->identity &&
			     (is_comparison || inputs & (inputs - 1) || cluster->members.count > 1));
	}
	ut_each (member, &cluster->members) {
		(*member)->leader = cluster->leader;
		(*member)->is_mixed = is_mixed;
		(*member)->is_on_both_sides = cluster->sides == (1U << CG_COMPARED) - 1;
	}
}

void cg_match_images(cg_builds *builds, struct cg_name_table *table)
{
	struct matcher matcher = {table};
	ut_each (build, builds)
		build->identity = identity_of(table, build);
	cluster_by_path(&matcher, builds);
	join_namesakes(&matcher, false);
	join_namesakes(&matcher, true);
	join_programs(&matcher);
	ut_each (cluster, &matcher.clusters) {
		if (!cluster->joined)
			settle(cluster, table->is_comparison);
		free(cluster->members.at);
		free(cluster->names.at);
	}
	free(matcher.clusters.at);
}
