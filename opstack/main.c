#include "libcg/estimate.h"
#include "opstack/views/views.h"

static bool write_report(const struct options *options, const struct cg_analysis *analysis,
			 struct ut_error *error)
{
	const struct view *view = options->view;
	struct ut_output out;
	if (!ut_output_open(&out, options->request.output, error))
		return false;
	struct report report;
	report_init(&report, options, analysis, &out);
	bool ok = !(view->traits & VIEW_IS_BINARY && report.columns) ||
		  ut_fail_usage(error, "--format=%s is not text; name a file for it with -o", view->name);
	/* On a terminal, a header has just said the same. */
	bool has_said_notes = report.columns && view->traits & VIEW_HAS_HEADER && !options->omits_header;
	ok = ut_output_close(&out, ok && view->write(&report, error), error);
	report_free(&report);
	if (ok && !has_said_notes)
		cg_say_notes(analysis);
	if (ok && view->traits & VIEW_EXPORTS_CHAINS && cg_chains_are_estimates(&analysis->graph))
		ut_say("the stacks are estimated from OProfile's arcs; only the self counts are exact");
	return ok;
}

int main(int argc, char **argv)
{
	struct options options = {0};
	struct cg_analysis analysis = {0};
	struct ut_error error = {0};
	bool is_done = false;
	cg_start_program();
	if (options_parse(&options, argc, argv, &is_done, &error) && !is_done &&
	    cg_analyse(&analysis, &options.request, &error))
		write_report(&options, &analysis, &error);
	int status = cg_finish_program(&error);
	cg_analysis_free(&analysis);
	options_free(&options);
	return status;
}
