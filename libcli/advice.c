#include "libcli/advice.h"

#include <errno.h>

#include "libcli/amount.h"
#include "libutil/file.h"

static const char *const standard_messages[CG_PROBLEM_KINDS] = {
	[CG_BROKEN_STACKS] = ("code without frame pointers hides its callers; record with perf record "
			      "--call-graph dwarf, or build with -fno-omit-frame-pointer"),
	[CG_CUT_BY_DEPTH] = "the kernel stops at kernel.perf_event_max_stack frames; raise that sysctl",
	[CG_CUT_BY_DUMP] = "the stack dump ended first; record with --call-graph dwarf,65528",
	[CG_CUT_BY_RULES] = "unwinding found no rule to go on by",
	[CG_UNMAPPED] = "the profile has no mapping for their addresses",
	[CG_UNUSED_BASE] =
		("it is a comparison in itself, and only its new side is shown; give it alone to a "
		 "view that compares"),
	[CG_INCOMPLETE_WAITS] = "left out, since the recording lacks one end",
	[CG_LOST_WAITS] = ("left out, since records were lost while they lasted; record with a larger -m, or "
			   "as root with -r 1"),
	[CG_EARLY_WAITS] = "left out, since the recording began after they did; --event=wall has their time",
	[CG_STACKLESS_WAITS] =
		("without a stack; that takes perf record --call-graph dwarf -e context-switches/period=1/, "
		 "as root or with the sysctl kernel.perf_event_paranoid at 1 or less"),
	[CG_NO_GUESTS] = ("the Xen session has no guest samples: " CLI_GUEST_ADVICE),
};

/* What is to be said of the samples, for the problems that count those. */
static const char *verdict_of(enum cg_problem_effect effect)
{
	switch (effect) {
	case CG_BREAKS_STACKS: return "with broken stacks";
	case CG_SHORTENS_STACKS: return "with stacks cut short";
	case CG_COSTS_LINES: return "without source information";
	case CG_COSTS_NAMES: return "unnamed";
	default: return nullptr;
	}
}

void cli_lines_free(cli_lines *lines)
{
	ut_each (line, lines)
		free(*line);
	free(lines->at);
}

const char *cli_explain_word(const char *word)
{
	struct stat status;
	UT_AUTO_FD int fd = ut_open_regular(word, &status);
	if (fd < 0 && errno == ENOENT)
		return "no such file, and no sampled image has that name";
	if (fd < 0)
		return errno == EISDIR ? "a directory that holds neither an OProfile session nor perf's data"
				       : ut_file_failure(errno);
	return sym_is_elf_file(word) ? "a binary that no sample ran in" : "neither a profile nor a program";
}

const char *cli_problem_message(const struct cg_problem *problem)
{
	if (problem->message)
		return problem->message;
	return problem->kind == CG_UNUSED_WORD ? cli_explain_word(problem->path)
					       : standard_messages[problem->kind];
}

/* The problems of one kind, on one side. */
struct group {
	const struct cg_problem *at;
	size_t count;
	uint64_t sum, weight;
	uint64_t selected; /* samples of that side */
};

static struct group group_from(const struct cg_graph *graph, const struct cg_problem *first)
{
	const struct cg_summary *summary = cg_graph_summary(graph);
	struct group group = {first};
	for (const struct cg_problem *problem = first;
	     problem <= &ut_last(&summary->problems) && problem->kind == first->kind &&
	     problem->is_of_base == first->is_of_base;
	     problem++, group.count++) {
		group.sum = ut_add_up_to_most(group.sum, problem->count);
		group.weight += problem->weight;
	}
	ut_each (image, &summary->images)
		group.selected += image->samples;
	if (first->is_of_base)
		group.selected = cg_graph_figures(graph)->measures.at[CG_BASE].selected.samples;
	return group;
}

/* The percentage of the report that is in the group's unnamed code, or below it. A filter can make that much
 * more than its share of the samples, and a program that only calls libraries has no samples. */
static double unnamed_share(const struct cg_figures *figures, const struct group *group)
{
	/* Every profile has a stripped libc that calls main, and junk at the end of some stack. */
	bool counts_callers = group->at->kind != CG_STRIPPED_FILE && group->at->kind != CG_UNMAPPED;
	UT_AUTO double *shares = ut_alloc(figures->image_count, sizeof(*shares));
	UT_AUTO const char **paths = ut_alloc(figures->image_count, sizeof(*paths));
	ut_each (node, &figures->nodes) {
		const struct cg_name *name = node->name->function ? node->name->function : node->name;
		if (cg_name_symbol(name) || !cg_name_is_code(name))
			continue;
		paths[name->image->number] = name->image->path;
		shares[name->image->number] += cg_size(figures, counts_callers ? node->total : node->self);
	}
	double share = 0;
	for (size_t i = 0; i < figures->image_count; i++) {
		const struct cg_problem *problem = group->at;
		while (paths[i] && problem < group->at + group->count && strcmp(problem->path, paths[i]) != 0)
			problem++;
		share += paths[i] && problem < group->at + group->count ? shares[i] : 0;
	}
	return share;
}

static enum cli_gravity gravity_of(const struct cg_figures *figures, const struct group *group)
{
	/* A stack that is not whole still has its self right. */
	enum { LEAST_PERCENT_OF_STACKS = 2 };
	double share = ut_percent(group->sum, group->selected);
	switch (cg_problem_kinds[group->at->kind].effect) {
	case CG_LOSES_SAMPLES:
		return group->selected && share < CLI_LEAST_PERCENT && !group->at->is_of_base
			       ? CLI_SLIGHT_LOSS
			       : CLI_GRAVE;
	case CG_BREAKS_STACKS:
	case CG_SHORTENS_STACKS:
		share = UT_MAX(share, ut_percent(group->weight, figures->measures.at->selected.weight));
		return share < LEAST_PERCENT_OF_STACKS ? CLI_SLIGHT : CLI_GRAVE;
	case CG_COSTS_LINES: return share < CLI_LEAST_PERCENT ? CLI_SLIGHT : CLI_GRAVE;
	case CG_COSTS_NAMES:
		return group->at->kind != CG_DAMAGED_FILE && share < CLI_LEAST_PERCENT &&
				       unnamed_share(figures, group) < CLI_LEAST_PERCENT
			       ? CLI_SLIGHT
			       : CLI_GRAVE;
	default: return CLI_GRAVE;
	}
}

static char *describe(const struct group *group, const struct cg_measure *measure)
{
	enum { MOST_NAMED = 3 };
	const struct cg_problem *problems = group->at;
	size_t count = group->count;
	const char *verdict = verdict_of(cg_problem_kinds[problems->kind].effect),
		   *message = cli_problem_message(problems);
	UT_AUTO char *paths = nullptr;
	uint64_t sum = group->sum;
	size_t places = 0;
	for (size_t i = 0; i < count; i++)
		if ((!i || strcmp(problems[i].path, problems[i - 1].path) != 0) && places++ < MOST_NAMED)
			ut_append_item(&paths, verdict && count > 1 ? ut_base_name(problems[i].path)
								    : problems[i].path);
	if (places > MOST_NAMED)
		ut_append(&paths, " and %zu more", places - MOST_NAMED);
	if (verdict && !sum)
		return ut_format("%s: callers %s: %s", paths, verdict, message);
	if (verdict)
		return ut_format("%s: %s %s%s (%.1f%%) %s: %s", paths, ut_grouped(sum).text,
				 cli_sample_noun(measure), ut_plural(sum),
				 UT_MIN(ut_percent(sum, group->selected), 100), verdict, message);
	if (problems->kind == CG_LOST_SAMPLES)
		return ut_format("%s: %s lost %s%s%s: %s", paths, ut_grouped(sum).text,
				 cli_loses_records(measure) ? "record" : "sample", ut_plural(sum),
				 count > 1 ? ", most of them because" : "", message);
	if (cg_problem_kinds[problems->kind].effect == CG_CONCERNS_WAITS)
		return ut_format("%s: %s wait%s %s", paths, ut_grouped(sum).text, ut_plural(sum), message);
	if (sum > 1)
		return ut_format("%s: %s (%s in all)", paths, message, ut_grouped(sum).text);
	return ut_format("%s: %s", paths, message);
}

static bool is_of_stacks(const struct cg_problem *problem)
{
	enum cg_problem_effect effect = cg_problem_kinds[problem->kind].effect;
	return effect == CG_BREAKS_STACKS || effect == CG_SHORTENS_STACKS;
}

static void add_lines(const struct cg_graph *graph, unsigned gravities, bool are_of_stacks, cli_lines *lines)
{
	auto problems = &cg_graph_summary(graph)->problems;
	const struct cg_figures *figures = cg_graph_figures(graph);
	struct group group;
	for (size_t first = 0; first < problems->count; first += group.count) {
		group = group_from(graph, &problems->at[first]);
		if (is_of_stacks(group.at) != are_of_stacks || !(gravity_of(figures, &group) & gravities))
			continue;
		UT_AUTO char *line = describe(&group, figures->measures.at);
		ut_push(lines, ut_format("%s%s", group.at->is_of_base ? "Base " : "", line));
	}
}

cli_lines cli_describe_problems(const struct cg_graph *graph, unsigned gravities)
{
	cli_lines lines = {};
	/* The cure for missing names is often that for the stacks too, so it comes first. */
	add_lines(graph, gravities, false, &lines);
	add_lines(graph, gravities, true, &lines);
	if (cg_graph_summary(graph)->omits_events && gravities & CLI_GRAVE)
		ut_push(&lines, ut_format("Only %s is shown; flat, calls, tree, json, callgrind and pprof "
					  "show several events, unless they compare",
					  cg_graph_figures(graph)->measures.at->event));
	return lines;
}

char *cli_describe_inputs(const struct cg_measure *measure)
{
	enum { MOST_LISTED = 3 };
	char *text = nullptr;
	for (size_t i = 0; i < UT_MIN(measure->inputs.count, MOST_LISTED); i++)
		ut_append_item(&text, measure->inputs.at[i]->path);
	if (measure->inputs.count > MOST_LISTED)
		ut_append(&text, " and %s more", ut_grouped(measure->inputs.count - MOST_LISTED).text);
	return text;
}
