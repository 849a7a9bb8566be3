#include "libcli/process.h"
#include "opstack/ask.h"
#include "opstack/command.h"
#include "opstack/run/run.h"
#include "opstack/write.h"

static void analyse_and_write(struct options *options, struct cli_analysis *analysis, struct gate *gate,
			      struct ut_error *error)
{
	if (options->command.count && !run_command(options, error))
		return;
	cli_lines warnings = {};
	if (ask(analysis, options, &warnings, error) && gate_judge(gate, options, analysis, error) &&
	    write_report(options, analysis->graph, gate, error)) {
		ut_each (line, &warnings)
			cli_say("%s", *line);
	}
	cli_lines_free(&warnings);
	if (options->command.count && analysis->graph)
		run_keep_binaries(analysis->graph);
}

int main(int argc, char **argv)
{
	struct options options = {};
	struct cli_analysis analysis = {};
	struct gate gate = {};
	struct ut_error error = {};
	bool is_done = false;
	cli_start();
	if (command_parse(&options, argc, argv, &is_done, &error) && !is_done)
		analyse_and_write(&options, &analysis, &gate, &error);
	int status = cli_finish(&error, gate.has_failed ? GATE_STATUS : 0);
	free(gate.verdict);
	cli_analysis_free(&analysis);
	command_free(&options);
	return status;
}
