#include "opgprof/plan.h"

#include "libcli/amount.h"
#include "opgprof/binary.h"
#include "opgprof/symbol_file.h"

enum { MILLISECOND = 1'000'000 };

struct planner {
	struct plan *plan;
	const struct cg_graph *graph;
	const struct cli_request *request;
	const struct cg_figures *figures;
	const struct cg_recorded_image *subject;
	bool spans_all_images;
	struct binary_range *ranges; /* for each node; empty if gprof will not see it */
	const bool *has_own_symbol;
};

/* Waits are in the kernel, so there the heaviest total tells. */
static uint64_t weight_of(const struct planner *planner, const struct cg_recorded_image *image)
{
	if (!planner->figures->measures.at->scale.has_waits)
		return image->samples;
	ut_each (node, &planner->figures->nodes)
		if (node->name->image == image->shown)
			return node->total->weight;
	return 0;
}

static bool is_heavier(const struct planner *planner, const struct cg_recorded_image *a,
		       const struct cg_recorded_image *b)
{
	if (!b || weight_of(planner, a) != weight_of(planner, b))
		return !b || weight_of(planner, a) > weight_of(planner, b);
	int order = strcmp(a->shown->path, b->shown->path);
	return order ? order < 0 : a->shown->domain < b->shown->domain;
}

static const struct cg_recorded_image *heaviest_image(const struct planner *planner)
{
	const struct cg_recorded_image *heaviest = nullptr;
	ut_each (image, &cg_graph_summary(planner->graph)->images)
		heaviest = is_heavier(planner, image, heaviest) ? image : heaviest;
	return heaviest;
}

/* The image with the most samples, of those that have names. But the program is what people give to gprof, so
 * it stays unless it has less than half as many. */
static const struct cg_recorded_image *default_subject(const struct planner *planner)
{
	const struct cg_recorded_image *named = nullptr, *program = nullptr;
	ut_each (image, &cg_graph_summary(planner->graph)->images) {
		program = image->is_program && is_heavier(planner, image, program) ? image : program;
		if (image->samples > image->unnamed_samples || sym_image_status(image->key).file)
			named = is_heavier(planner, image, named) ? image : named;
	}
	if (program &&
	    (planner->spans_all_images || !named ||
	     weight_of(planner, program) >= weight_of(planner, named) - weight_of(planner, named) / 2))
		return program;
	return named && weight_of(planner, named) ? named : heaviest_image(planner);
}

static bool choose_subject(struct planner *planner, struct ut_error *error)
{
	const struct cg_selection *selection = planner->request->query.selection;
	const ut_words *words = &selection->words[CG_IMAGES];
	words = words->count
			? words
			: &selection->words[selection->words[CG_LIB_IMAGES].count ? CG_LIB_IMAGES : CG_APPS];
	const struct cg_recorded_image *rival = nullptr;
	ut_each (image, &cg_graph_summary(planner->graph)->images) {
		if (!words->count || !sym_image_matches(image->key, words->at[0]))
			continue;
		const struct cg_recorded_image *other = planner->subject;
		planner->subject = is_heavier(planner, image, other) ? image : other;
		if (other && other->shown != image->shown)
			rival = planner->subject == image ? other : image;
	}
	if (!planner->subject && (!words->count || planner->spans_all_images))
		planner->subject = default_subject(planner);
	if (!planner->subject)
		return ut_fail(
			error,
			"%s: no sample passes through its own code; use --all-images to see its libraries",
			words->count ? words->at[0] : "the profile");
	if (rival && !planner->spans_all_images &&
	    strcmp(rival->shown->path, planner->subject->shown->path) != 0)
		return ut_fail(error, "%s matches both %s and %s; name one of them, or use --all-images",
			       words->at[0], planner->subject->shown->path, rival->shown->path);
	return true;
}

static bool is_in_subject(const struct planner *planner, const struct cg_node *node)
{
	/* One path in several domains is the same binary. */
	return planner->spans_all_images ||
	       !ut_compare_text(node->name->image->path, planner->subject->shown->path);
}

static bool is_wanted(const struct planner *planner, const struct cg_node *node)
{
	return is_in_subject(planner, node) &&
	       cg_share(planner->figures, node->self, CG_MAIN) >= planner->request->threshold;
}

static void place(struct plan *plan, uint64_t address, struct cg_count count)
{
	ut_push(&plan->gmon.samples, {address, count.weight});
	cg_add(&plan->placed, count);
}

static uint64_t add_symbol(struct plan *plan, const char *name)
{
	ut_push(&plan->names, ut_intern(&plan->strings, name));
	return symbol_file_address(plan->names.count - 1);
}

static char *symbol_of(const struct planner *planner, const struct cg_name *name)
{
	const char *symbol = cg_name_symbol(name);
	UT_AUTO char *text = symbol ? ut_strdup(symbol) : cg_name_text(name, &planner->request->query);
	/* gprof demangles what precedes an @, and hides the mcount family unless it is renamed. */
	const struct cg_image *image = name->image;
	if (symbol && (image != planner->subject->shown || binary_hides(symbol)))
		ut_append(&text, "@%s", image->name);
	if (image->domain != CG_NONE && image->domain && image != planner->subject->shown)
		ut_append(&text, "@dom%u", image->domain);
	return ut_printable(text);
}

static void place_in_symbol_file(struct planner *planner)
{
	const struct cg_figures *figures = planner->figures;
	struct plan *plan = planner->plan;
	for (size_t i = 0; i < figures->nodes.count; i++) {
		const struct cg_node *node = &figures->nodes.at[i];
		if (!is_wanted(planner, node))
			continue;
		UT_AUTO char *name = symbol_of(planner, node->name);
		uint64_t address = add_symbol(plan, name);
		planner->ranges[i] = (struct binary_range){address, address + 2};
		place(plan, address, node->self[CG_MAIN]);
	}
	plan->gmon.anchor = symbol_file_address(0);
	/* gprof gives all of a function's time to the callers that it knows. */
	UT_AUTO struct cg_count *missing = cg_missing_callers(figures, CG_MAIN);
	ut_each (arc, &figures->arcs)
		if (!planner->ranges[arc->caller].end)
			cg_add(&missing[arc->callee], arc->count[CG_MAIN]);
	uint64_t stand_in = 0;
	for (size_t i = 0; i < figures->nodes.count; i++) {
		bool has_known_caller = false;
		ut_each (arc, &figures->nodes.at[i].callers)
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
static void place_address(void *context, uint32_t node, uint64_t address, struct cg_count count)
{
	const struct planner *planner = context;
	struct binary_range range = planner->ranges[node];
	bool is_inside = planner->has_own_symbol[node] && address >= range.start && address < range.end;
	if (range.end)
		place(planner->plan, is_inside ? address : range.start, count);
}

/* Is the subject's path recorded with more than one file, as when two builds are added up? */
static bool has_several_files(const struct planner *planner, const char *file)
{
	ut_each (image, &cg_graph_summary(planner->graph)->images) {
		const char *other = strcmp(image->shown->path, planner->subject->shown->path) != 0
					    ? nullptr
					    : sym_image_status(image->key).file;
		if (other && ut_compare_text(other, file))
			return true;
	}
	return false;
}

/* Returns why gprof cannot use the binary itself, or nullptr. */
static const char *place_in_binary(struct planner *planner, struct sym_status status)
{
	if (!status.is_linked)
		return "has no linked ELF file here";
	if (has_several_files(planner, status.file))
		return "was recorded in several builds";
	struct binary *binary = binary_open(status.file, status.is_arm);
	if (!binary)
		return "is stripped";
	const struct cg_figures *figures = planner->figures;
	UT_AUTO bool *is_own = ut_alloc(figures->nodes.count, sizeof(*is_own));
	uint64_t named = 0, placed = 0;
	for (size_t i = 0; i < figures->nodes.count; i++) {
		const struct cg_node *node = &figures->nodes.at[i];
		if (!is_wanted(planner, node) || node->name->form != CG_FUNCTION)
			continue;
		named++;
		if (binary_place(binary, node->name->address, &planner->ranges[i], &is_own[i])) {
			planner->plan->gmon.anchor = planner->ranges[i].start;
			placed++;
		} else {
			planner->ranges[i] = (struct binary_range){};
		}
	}
	binary_close(binary);
	if (named && !placed)
		return "has no symbols that gprof can use";
	planner->has_own_symbol = is_own;
	cg_visit_addresses(planner->graph, place_address, planner);
	planner->plan->binary = status.file;
	planner->plan->is_substitute = status.is_substitute;
	return nullptr;
}

static void add_arcs(struct planner *planner)
{
	ut_each (arc, &planner->figures->arcs) {
		struct binary_range from = planner->ranges[arc->caller], to = planner->ranges[arc->callee];
		/* Entering a part of a function that was split off is no recursion. */
		if (from.end && to.end && (from.start != to.start || arc->caller == arc->callee))
			ut_push(&planner->plan->gmon.arcs,
				{from.start, to.start, arc->count[CG_MAIN].weight});
	}
}

/* gprof would only say that no time was accumulated. */
static bool fail_for_want_of_samples(const struct planner *planner, struct ut_error *error)
{
	const char *subject = planner->plan->subject ? planner->plan->subject : "the profile";
	if (planner->plan->inside.samples && planner->request->threshold > 0)
		return ut_fail(error, "%s: no function that gprof can name reaches -t %g; give a lower one",
			       subject, planner->request->threshold);
	if (planner->plan->inside.samples)
		return ut_fail(error,
			       "%s: its samples are all in code that gprof cannot name; use --all-images",
			       subject);
	return ut_fail(error,
		       "%s has no samples of its own, and %s has the most; name that, or use --all-images",
		       subject, heaviest_image(planner)->shown->name);
}

const char *plan_subject_path(const struct cg_graph *graph, const struct cli_request *request,
			      struct ut_error *error)
{
	struct planner planner = {nullptr, graph, request, cg_graph_figures(graph)};
	return choose_subject(&planner, error) ? sym_image_record(planner.subject->key)->path : nullptr;
}

bool plan_create(struct plan *plan, const struct cg_graph *graph, const struct cli_request *request,
		 bool spans_all_images, struct ut_error *error)
{
	const struct cg_figures *figures = cg_graph_figures(graph);
	UT_AUTO struct binary_range *ranges = ut_alloc(figures->nodes.count, sizeof(*ranges));
	struct planner planner = {plan, graph, request, figures, nullptr, spans_all_images, ranges};
	if (!choose_subject(&planner, error))
		return false;
	struct sym_status status = sym_image_status(planner.subject->key);
	plan->gmon.target = (struct gmon_target){status.is_32_bit, status.is_big_endian};
	if (!spans_all_images) {
		plan->subject = planner.subject->shown->name;
		if (!status.file && status.advice)
			return ut_fail(error, "%s: %s", planner.subject->shown->path, status.advice);
		plan->reason = place_in_binary(&planner, status);
	}
	if (!plan->binary)
		place_in_symbol_file(&planner);
	add_arcs(&planner);
	ut_each (node, &figures->nodes)
		if (is_in_subject(&planner, node))
			cg_add(&plan->inside, node->self[CG_MAIN]);
	if (!plan->placed.samples)
		return fail_for_want_of_samples(&planner, error);
	struct cg_scale scale = figures->measures.at->scale;
	if (scale.has_waits) { /* which differ so much that their mean is no unit */
		plan->gmon.dimension = "ms";
		plan->gmon.weight_in_all =
			UT_MAX(figures->all[CG_MAIN].weight / MILLISECOND, 1) * MILLISECOND;
		plan->gmon.count_in_all = plan->gmon.weight_in_all / MILLISECOND;
		return true;
	}
	plan->gmon.dimension = scale.is_unsampled ? cli_unit_name(scale.unit) : "samples";
	plan->gmon.count_in_all =
		scale.is_unsampled ? figures->all[CG_MAIN].weight : figures->all[CG_MAIN].samples;
	plan->gmon.weight_in_all = figures->all[CG_MAIN].weight;
	return true;
}

void plan_free(struct plan *plan)
{
	gmon_free(&plan->gmon);
	free(plan->names.at);
	ut_pool_free(&plan->strings);
}
