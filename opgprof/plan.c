#include "opgprof/plan.h"

#include "libcg/estimate.h"
#include "libutil/text.h"
#include "opgprof/binary.h"
#include "opgprof/symbol_file.h"

struct planner {
	struct plan *plan;
	const struct cg_analysis *analysis;
	const struct cg_graph *graph;
	const struct cg_image *subject;
	bool spans_all_images;
	struct binary_range *ranges; /* for each node; empty if gprof will not see it */
};

static bool is_program(const struct cg_analysis *analysis, const struct cg_image *image)
{
	cg_each_shard (shard, analysis->profile) {
		ut_each (tally, &shard->contexts)
			if (tally->key.app == image->key && sym_image_record(image->key)->layer == SYM_APPS)
				return true;
	}
	return false;
}

static bool is_heavier(const struct cg_image *a, const struct cg_image *b)
{
	if (!b || a->samples != b->samples)
		return !b || a->samples > b->samples;
	int order = strcmp(a->home->path, b->home->path);
	return order ? order < 0 : a->home->domain < b->home->domain;
}

/* The image that the user named; with none named, the program with the most samples. */
static bool choose_subject(struct planner *planner, struct ut_error *error)
{
	const struct cg_analysis *analysis = planner->analysis;
	const struct cg_spec *spec = &analysis->profile->request->specs[CG_NEW];
	const ut_words *words = &spec->words[CG_IMAGES];
	words = words->count ? words
			     : &spec->words[spec->words[CG_LIB_IMAGES].count ? CG_LIB_IMAGES : CG_APPS];
	const struct cg_image *heaviest = NULL, *rival = NULL;
	ut_each (image, &analysis->naming.images) {
		heaviest = is_heavier(image, heaviest) ? image : heaviest;
		if (!(words->count ? sym_image_matches(image->key, words->at[0])
				   : is_program(analysis, image)))
			continue;
		const struct cg_image *other = planner->subject;
		planner->subject = is_heavier(image, other) ? image : other;
		if (other && other->home != image->home)
			rival = planner->subject == image ? other : image;
	}
	if (!planner->subject && (!words->count || planner->spans_all_images))
		planner->subject = heaviest;
	if (!planner->subject)
		return ut_fail(
			error,
			"%s: no sample passes through its own code; use --all-images to see its libraries",
			words->count ? words->at[0] : "the profile");
	if (rival && words->count && !planner->spans_all_images &&
	    strcmp(rival->home->path, planner->subject->home->path) != 0)
		return ut_fail(error, "%s matches both %s and %s; name one of them, or use --all-images",
			       words->at[0], planner->subject->home->path, rival->home->path);
	return true;
}

static bool is_in_subject(const struct planner *planner, const struct cg_node *node)
{
	/* One path in several domains is the same binary. */
	return planner->spans_all_images ||
	       !ut_compare_text(node->is.home->path, planner->subject->home->path);
}

static bool is_wanted(const struct planner *planner, const struct cg_node *node)
{
	return is_in_subject(planner, node) &&
	       cg_share(planner->graph, node->self, CG_NEW) >= planner->analysis->profile->request->threshold;
}

static void place(struct plan *plan, uint64_t address, struct cg_count count)
{
	ut_push(&plan->gmon.samples, {address, count.weight});
	plan->placed += count.samples;
}

static uint64_t add_symbol(struct plan *plan, const char *name)
{
	ut_push(&plan->names, ut_intern(&plan->strings, name));
	return symbol_file_address(plan->names.count - 1);
}

static char *symbol_of(const struct planner *planner, const struct cg_identity *identity)
{
	const char *symbol = cg_identity_symbol(identity);
	UT_AUTO char *name =
		symbol ? ut_strdup(symbol) : cg_identity_name(identity, planner->analysis->profile->request);
	/* gprof demangles what precedes an @, and hides the mcount family unless it is renamed. */
	const struct cg_home *home = identity->home;
	if (symbol && (home != planner->subject->home || binary_hides(symbol)))
		ut_append(&name, "@%s", home->name);
	if (home->domain != CG_ALL && home->domain && home != planner->subject->home)
		ut_append(&name, "@dom%u", home->domain);
	return ut_printable(name);
}

static void place_in_symbol_file(struct planner *planner)
{
	const struct cg_graph *graph = planner->graph;
	struct plan *plan = planner->plan;
	for (size_t i = 0; i < graph->nodes.count; i++) {
		const struct cg_node *node = &graph->nodes.at[i];
		if (!is_wanted(planner, node))
			continue;
		UT_AUTO char *name = symbol_of(planner, &node->is);
		uint64_t address = add_symbol(plan, name);
		planner->ranges[i] = (struct binary_range){address, address + 2};
		place(plan, address, node->self[CG_NEW]);
	}
	plan->gmon.anchor = symbol_file_address(0);
	/* gprof gives all of a function's time to the callers that it knows. */
	UT_AUTO struct cg_count *missing = cg_missing_callers(graph);
	ut_each (arc, &graph->arcs)
		if (!planner->ranges[arc->caller].end)
			cg_add(&missing[arc->callee], arc->count[CG_NEW]);
	uint64_t stand_in = 0;
	for (size_t i = 0; i < graph->nodes.count; i++) {
		bool has_known_caller = false;
		ut_each (arc, &graph->nodes.at[i].callers)
			has_known_caller |= planner->ranges[(*arc)->caller].end != 0;
		if (!missing[i].samples || !planner->ranges[i].end || !has_known_caller)
			continue;
		stand_in = stand_in ? stand_in
				    : add_symbol(plan, planner->spans_all_images ? CG_STAND_IN
										 : "[caller outside]");
		ut_push(&plan->gmon.arcs, {stand_in, planner->ranges[i].start, missing[i].weight});
	}
}

/* Samples keep their own addresses where they can, for `gprof -l`. */
static void add_sampled_addresses(struct planner *planner, const bool *is_own)
{
	const struct cg_naming *naming = &planner->analysis->naming;
	cg_each_shard (shard, naming->profile) {
		UT_AUTO struct cg_count *selfs = ut_alloc(shard->frames.count, sizeof(*selfs));
		cg_each_stack (stack, &shard->stacks)
			if (stack->count.samples)
				cg_add(&selfs[stack->frames[0]], stack->count);
		for (size_t frame = 0; frame < shard->frames.count; frame++) {
			uint32_t node =
				planner->graph->node_of_step[naming->shards[shard - naming->profile->shards]
								     .steps[frame]];
			struct binary_range range = planner->ranges[node];
			if (!selfs[frame].samples || !range.end)
				continue;
			uint64_t address = sym_image_lookup(shard->frames.at[frame].key.image,
							    shard->frames.at[frame].key.address)
						   .address;
			place(planner->plan,
			      is_own[node] && address >= range.start && address < range.end ? address
											    : range.start,
			      selfs[frame]);
		}
	}
}

/* Is the subject's path recorded with more than one file, as when two builds are added up? */
static bool has_several_files(const struct planner *planner, const char *file)
{
	ut_each (image, &planner->analysis->naming.images) {
		const char *other = strcmp(image->home->path, planner->subject->home->path) != 0
					    ? NULL
					    : sym_image_status(image->key).file;
		if (other && ut_compare_text(other, file))
			return true;
	}
	return false;
}

/* Returns why gprof cannot use the binary itself, or NULL. */
static const char *place_in_binary(struct planner *planner, struct sym_status status)
{
	if (!status.is_linked)
		return "has no linked ELF file here";
	if (has_several_files(planner, status.file))
		return "was recorded in several builds";
	struct binary *binary = binary_open(status.file, status.is_arm);
	if (!binary)
		return "is stripped";
	const struct cg_graph *graph = planner->graph;
	UT_AUTO bool *is_own = ut_alloc(graph->nodes.count, sizeof(*is_own));
	uint64_t named = 0, placed = 0;
	for (size_t i = 0; i < graph->nodes.count; i++) {
		const struct cg_node *node = &graph->nodes.at[i];
		if (!is_wanted(planner, node) || node->is.label.form != CG_FUNCTION)
			continue;
		named++;
		if (binary_place(binary, node->is.label.address, &planner->ranges[i], &is_own[i])) {
			planner->plan->gmon.anchor = planner->ranges[i].start;
			placed++;
		} else {
			planner->ranges[i] = (struct binary_range){0};
		}
	}
	binary_close(binary);
	if (named && !placed)
		return "has no symbols that gprof can use";
	add_sampled_addresses(planner, is_own);
	planner->plan->binary = status.file;
	planner->plan->is_substitute = status.is_substitute;
	return NULL;
}

static void add_arcs(struct planner *planner)
{
	ut_each (arc, &planner->graph->arcs) {
		struct binary_range from = planner->ranges[arc->caller], to = planner->ranges[arc->callee];
		/* Entering a part of a function that was split off is no recursion. */
		if (from.end && to.end && (from.start != to.start || arc->caller == arc->callee))
			ut_push(&planner->plan->gmon.arcs, {from.start, to.start, arc->count[CG_NEW].weight});
	}
}

bool plan_create(struct plan *plan, const struct cg_analysis *analysis, bool spans_all_images,
		 struct ut_error *error)
{
	const struct cg_graph *graph = &analysis->graph;
	UT_AUTO struct binary_range *ranges = ut_alloc(graph->nodes.count, sizeof(*ranges));
	struct planner planner = {plan, analysis, graph, NULL, spans_all_images, ranges};
	if (!choose_subject(&planner, error))
		return false;
	struct sym_status status = sym_image_status(planner.subject->key);
	plan->gmon.target = (struct gmon_target){status.is_32_bit, status.is_big_endian};
	if (!spans_all_images) {
		plan->subject = planner.subject->home->name;
		if (!status.file && status.advice)
			return ut_fail(error, "%s: %s", planner.subject->home->path, status.advice);
		plan->reason = place_in_binary(&planner, status);
	}
	if (!plan->binary)
		place_in_symbol_file(&planner);
	add_arcs(&planner);
	ut_each (node, &graph->nodes)
		plan->inside += is_in_subject(&planner, node) ? node->self[CG_NEW].samples : 0;
	plan->gmon.samples_in_all = graph->all[CG_NEW].samples;
	plan->gmon.weight_in_all = graph->all[CG_NEW].weight;
	return true;
}

void plan_free(struct plan *plan)
{
	gmon_free(&plan->gmon);
	free(plan->names.at);
	ut_pool_free(&plan->strings);
}
