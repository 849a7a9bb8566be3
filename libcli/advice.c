#include "libcli/advice.h"

#include <errno.h>

#include "libcli/amount.h"
#include "libutil/file.h"

static const char *const standard_messages[CG_PROBLEM_KINDS] = {
	[CG_BROKEN_STACKS] = ("code without frame pointers hides its callers; record with perf record "
			      "--call-graph dwarf, or build with -fno-omit-frame-pointer"),
	[CG_CUT_BY_DEPTH] = "the kernel stops at kernel.perf_event_max_stack frames; raise that sysctl",
	[CG_CUT_BY_DUMP] = "the stack dump ended first; record with --call-graph dwarf,65528",
	[CG_CUT_BY_RULES] = ("unwinding met code whose file or unwind tables are missing; supply the "
			     "binaries, and have generated code keep a frame pointer"),
	[CG_UNMAPPED] = "the profile has no mapping for their addresses",
	[CG_UNUSED_BASE] =
		("it is a comparison in itself, and only its new side is shown; give it alone to a "
		 "view that compares"),
	[CG_INCOMPLETE_WAITS] = "left out, since the recording lacks one end",
	[CG_LOST_WAITS] = "left out, since records were lost while they lasted; record with a larger -m",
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
	default: return NULL;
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

/* One line for the COUNT problems of one kind. */
static char *describe(const struct cg_problem *problems, size_t count, uint64_t selected, const char *noun)
{
	enum { MOST_NAMED = 3 };
	const char *verdict = verdict_of(cg_problem_kinds[problems->kind].effect),
		   *message = cli_problem_message(problems);
	UT_AUTO char *paths = NULL;
	uint64_t sum = 0;
	size_t places = 0;
	for (size_t i = 0; i < count; i++) {
		sum = ut_add_up_to_most(sum, problems[i].count);
		if ((!i || strcmp(problems[i].path, problems[i - 1].path) != 0) && places++ < MOST_NAMED)
			ut_append_item(&paths, verdict && count > 1 ? ut_base_name(problems[i].path)
								    : problems[i].path);
	}
	if (places > MOST_NAMED)
		ut_append(&paths, " and %zu more", places - MOST_NAMED);
	if (verdict && !sum)
		return ut_format("%s: callers %s: %s", paths, verdict, message);
	if (verdict)
		return ut_format("%s: %s %s%s (%.1f%%) %s: %s", paths, ut_grouped(sum).text, noun,
				 ut_plural(sum), UT_MIN(ut_percent(sum, selected), 100), verdict, message);
	if (problems->kind == CG_LOST_SAMPLES)
		return ut_format("%s: %s lost sample%s%s: %s", paths, ut_grouped(sum).text, ut_plural(sum),
				 count > 1 ? ", most of them because" : "", message);
	if (cg_problem_kinds[problems->kind].effect == CG_CONCERNS_WAITS)
		return ut_format("%s: %s wait%s %s", paths, ut_grouped(sum).text, ut_plural(sum), message);
	if (sum > 1)
		return ut_format("%s: %s (%s in all)", paths, message, ut_grouped(sum).text);
	return ut_format("%s: %s", paths, message);
}

cli_lines cli_describe_problems(const struct cg_graph *graph)
{
	const struct cg_summary *summary = cg_graph_summary(graph);
	uint64_t selected = 0;
	ut_each (image, &summary->images)
		selected += image->samples;
	const char *noun = cli_sample_noun(cg_graph_figures(graph)->measures.at);
	const struct cg_problem *all = summary->problems.at;
	cli_lines lines = {0};
	for (size_t first = 0, end = 0; first < summary->problems.count; first = end) {
		while (end < summary->problems.count && all[end].kind == all[first].kind &&
		       all[end].is_of_base == all[first].is_of_base)
			end++;
		bool is_of_base = all[first].is_of_base;
		UT_AUTO char *line =
			describe(all + first, end - first,
				 is_of_base ? cg_graph_figures(graph)->measures.at[CG_BASE].selected.samples
					    : selected,
				 noun);
		ut_push(&lines, ut_format("%s%s", is_of_base ? "Base " : "", line));
	}
	if (summary->omits_events)
		ut_push(&lines, ut_format("Only %s is shown; flat, calls, tree, json, callgrind and pprof "
					  "show several events, unless they compare",
					  cg_graph_figures(graph)->measures.at->event));
	return lines;
}

char *cli_describe_inputs(const struct cg_measure *measure)
{
	enum { MOST_LISTED = 3 };
	char *text = NULL;
	for (size_t i = 0; i < UT_MIN(measure->inputs.count, MOST_LISTED); i++)
		ut_append_item(&text, measure->inputs.at[i]->path);
	if (measure->inputs.count > MOST_LISTED)
		ut_append(&text, " and %s more", ut_grouped(measure->inputs.count - MOST_LISTED).text);
	return text;
}
