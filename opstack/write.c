#include "opstack/write.h"

#include <unistd.h>

#include "libcli/advice.h"
#include "libcli/process.h"
#include "opstack/report.h"

bool write_report(const struct options *options, const struct cg_graph *graph, const struct gate *gate,
		  struct ut_error *error)
{
	const struct view *view = options->view;
	struct ut_output out;
	if (!cli_output_open(&out, options->request.output, !options->request.omits_pager, error))
		return false;
	struct report report;
	report_init(&report, options, graph, &out);
	report.verdict = gate->verdict;
	bool ok = !(view->traits & VIEW_IS_BINARY && report.columns) ||
		  ut_fail_usage(error, "--format=%s is not text; name a file for it with -o", view->name);
	/* Whoever reads standard output has just seen them in the header. */
	bool has_said_notes =
		out.fd == STDOUT_FILENO && view->traits & VIEW_HAS_HEADER && !options->omits_header;
	ok = cli_output_close(&out, ok && view->write(&report, error), error);
	if (cli_is_watched())
		report_free(&report);
	if (ok && !has_said_notes)
		cli_say_problems(graph);
	if (ok && gate->has_failed)
		cli_say("%s", gate->verdict);
	if (ok && view->traits & VIEW_EXPORTS_CHAINS && cg_graph_figures(graph)->has_estimated_chains)
		cli_say(CLI_ESTIMATED_STACKS);
	return ok;
}
