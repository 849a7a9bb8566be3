#include "config.h"

#include <bfd.h>
#include <unistd.h>

#include "libcli/amount.h"
#include "libcli/analysis.h"
#include "libcli/endings.h"
#include "libcli/process.h"
#include "libcli/shell.h"
#include "opgprof/plan.h"
#include "opgprof/symbol_file.h"

static const char usage[] = "Examples:\n"
			    "  opgprof ./prog && gprof ./prog           a gprof report, with no -pg build\n"
			    "  opgprof --all-images ./prog && gprof gmon.elf gmon.out\n"
			    "                                           with its libraries and the kernel\n"
			    "\n"
			    "Usage: opgprof [OPTION]... [PROFILE]... [SPEC]... [IMAGE]\n"
			    "Writes gmon.out for GNU gprof from a perf or OProfile profile.\n"
			    "With no IMAGE: the one that has the samples.\n";

static const struct cli_option options[] = {
	{"all-images", CLI_LONG_OPTION, nullptr, "span every image; also writes gmon.elf", CLI_EVERYDAY},
	{},
};

static bool set_all_images(void *target, int, const char *, struct ut_error *)
{
	return *(bool *)target = true;
}

static bool check_request(const struct cli_request *request, bool spans_all_images, struct ut_error *error)
{
	const ut_words *images = &request->query.selection->words[CG_IMAGES];
	if (request->query.base)
		return ut_fail_usage(error, "gmon.out cannot hold a comparison; use opstack for that");
	if (!ut_compare_text(request->output, "-"))
		return ut_fail_usage(error, "gprof reads gmon.out from a file; give -o a file name");
	if (!cli_check_ending(request->output, "gmon", true, error))
		return false;
	return images->count < 2 || spans_all_images ||
	       ut_fail_usage(error,
			     "%s and %s are not profiles, and gmon.out covers one image; name one, or use "
			     "--all-images",
			     images->at[0], images->at[1]);
}

/* gmon.elf lies beside gmon.out, and NAME.elf beside NAME or NAME.out. */
static char *symbol_file_path(const char *output)
{
	return ut_format("%.*s.elf",
			 (int)(strlen(output) - (ut_ends_with(output, ".out") ? strlen(".out") : 0)), output);
}

static bool write_files(struct plan *plan, const char *output, const char *symbols, struct ut_error *error)
{
	struct ut_output gmon, elf;
	if (!ut_output_open(&gmon, output, error))
		return false;
	gmon_write(&plan->gmon, &gmon);
	bool ok = ut_output_flush(&gmon, error);
	/* What goes to a device is not kept, and has no directory for a second file. */
	if (ok && !plan->binary && gmon.replacement) {
		ok = ut_output_open(&elf, symbols, error);
		ok = ok &&
		     ut_output_close(&elf, symbol_file_write(&plan->names, plan->gmon.target, &elf, error),
				     error);
	}
	return ut_output_close(&gmon, ok, error);
}

static void put_path(struct ut_output *out, const char *path)
{
	UT_AUTO char *directory = get_current_dir_name();
	if (directory && ut_starts_with(path, directory) && path[strlen(directory)] == '/')
		path += strlen(directory) + 1;
	UT_AUTO char *word = ut_format("%s%s", path[0] == '-' ? "./" : "", path);
	cli_put_shell_word(out, word);
}

static char *describe_plan(const struct plan *plan, const struct cg_figures *figures, const char *output,
			   bool has_threshold)
{
	struct cg_scale scale = figures->measures.at->scale;
	struct cg_count all = figures->all[CG_MAIN];
	bool is_amount = scale.is_unsampled || scale.has_waits;
	char *line = is_amount
			     ? ut_format("%s holds %s of %s", output,
					 cli_amount(scale.unit, plan->placed.weight, false).text,
					 cli_amount(scale.unit, all.weight, false).text)
			     : ut_format("%s holds %s of %s samples", output,
					 ut_grouped(plan->placed.samples).text, ut_grouped(all.samples).text);
	if (!is_amount && scale.unit != CG_IN_EVENTS)
		ut_append(&line, " of %s each", cli_amount(scale.unit, all.weight / all.samples, false).text);
	if (plan->subject)
		ut_append(&line, "; %.1f%% lie outside %s%s",
			  ut_percent(all.weight - plan->inside.weight, all.weight), plan->subject,
			  all.samples > plan->inside.samples ? " (see --all-images)" : "");
	if (plan->inside.samples > plan->placed.samples)
		ut_append(&line, "; %.1f%% are in code that gprof cannot name%s",
			  ut_percent(plan->inside.weight - plan->placed.weight, all.weight),
			  has_threshold ? ", or below -t" : " (--all-images names it)");
	ut_append(&line, "; gprof's \"calls\" are %s, not calls",
		  scale.has_waits ? "time" : plan->gmon.dimension);
	return line;
}

static bool tell_user(const struct plan *plan, const struct cg_graph *graph,
		      const struct cli_request *request, const char *output, const char *symbols,
		      struct ut_error *error)
{
	UT_AUTO char *line = describe_plan(plan, cg_graph_figures(graph), output, request->threshold > 0);
	cli_say_problems(graph);
	if (plan->reason)
		cli_say("%s %s, so its symbols are in %s", plan->subject, plan->reason, symbols);
	if (plan->is_substitute)
		cli_say("%s was rebuilt since the recording; give gprof the recorded build, as below",
			plan->subject);
	UT_AUTO char *printable = ut_printable(line);
	struct ut_output out;
	cli_output_open(&out, nullptr, false, error);
	ut_printf(&out, "%s. Run:\ngprof", printable);
	put_path(&out, plan->binary ? plan->binary : symbols);
	put_path(&out, output);
	ut_putc(&out, '\n');
	return cli_output_close(&out, true, error);
}

static void convert(const struct cg_graph *graph, const struct cli_request *request, bool spans_all_images,
		    struct ut_error *error)
{
	const char *output = request->output;
	output = output ? output : "gmon.out";
	UT_AUTO char *symbols = symbol_file_path(output);
	struct plan plan = {};
	bfd_init();
	if (plan_create(&plan, graph, request, spans_all_images, error) &&
	    write_files(&plan, output, symbols, error))
		tell_user(&plan, graph, request, output, symbols, error);
	plan_free(&plan);
}

/* gprof sees one image, so a wait is the self of the function there that called for it. */
static bool charge_waits(struct cli_analysis *analysis, struct cli_request *request, struct ut_error *error)
{
	if (!cg_graph_figures(analysis->graph)->measures.at->scale.has_waits)
		return true;
	request->query.waits_end_in = plan_subject_path(analysis->graph, request, error);
	cg_graph_destroy(analysis->graph);
	analysis->graph =
		request->query.waits_end_in ? cg_ask(analysis->profile, &request->query, error) : nullptr;
	return analysis->graph;
}

int main(int argc, char **argv)
{
	struct cli_request request = {};
	struct cli_analysis analysis = {};
	struct ut_error error = {};
	bool spans_all_images = false, is_done = false;
	const struct cli_tool tool = {usage, .options = {options, set_all_images, &spans_all_images}};
	cli_start();
	if (cli_request_parse(&request, &tool, argc, argv, &is_done, &error) && !is_done &&
	    check_request(&request, spans_all_images, &error) && cli_analyse(&analysis, &request, &error) &&
	    (spans_all_images || charge_waits(&analysis, &request, &error)))
		convert(analysis.graph, &request, spans_all_images, &error);
	int status = cli_finish(&error, 0);
	cli_analysis_free(&analysis);
	cli_request_free(&request);
	return status;
}
