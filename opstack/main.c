#include "libcli/analysis.h"
#include "libcli/process.h"
#include "opstack/command.h"
#include "opstack/run/run.h"
#include "opstack/write.h"

int main(int argc, char **argv)
{
	struct options options = {0};
	struct cli_analysis analysis = {0};
	struct ut_error error = {0};
	bool is_done = false;
	cli_start();
	if (command_parse(&options, argc, argv, &is_done, &error) && !is_done &&
	    (!options.command.count || run_command(&options, &error)) &&
	    cli_analyse(&analysis, &options.request, &error) &&
	    write_report(&options, analysis.graph, &error) && options.command.count)
		run_keep_binaries(analysis.graph);
	int status = cli_finish(&error);
	cli_analysis_free(&analysis);
	command_free(&options);
	return status;
}
