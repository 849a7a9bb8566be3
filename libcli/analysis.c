#include "libcli/analysis.h"

#include "libcli/advice.h"
#include "libcli/no_samples.h"
#include "libcli/process.h"
#include "libcli/progress.h"
#include "libutil/file.h"

/* When the newest part of the profile at PATH was written; 0 if there is none. */
static uint64_t written_at(const char *path)
{
	static const char *const parts[] = {"", "/samples", "/samples/current", "/samples/operf.log",
					    "/data"};
	uint64_t newest = 0;
	for (size_t i = 0; i < UT_COUNT(parts); i++) {
		UT_AUTO char *part = ut_format("%s%s", path, parts[i]);
		struct stat status;
		/* A session's own directory changes whenever a report is saved in it. */
		if (!stat(part, &status) && (i || !S_ISDIR(status.st_mode)))
			newest = UT_MAX(newest, 1 + ut_nanoseconds(status.st_mtim));
	}
	return newest;
}

static const char *default_input(const struct cg_selection *selection, struct ut_error *error)
{
	ut_each (name, &selection->words[CG_SESSIONS])
		if (cg_is_session_path(*name))
			return *name;
	uint64_t session = written_at("oprofile_data"), recording = written_at("perf.data");
	if (session > 0 || recording > 0)
		return session > recording || (session > 0 && selection->words[CG_SESSIONS].count)
			       ? "oprofile_data"
			       : "perf.data";
	if (written_at("/var/lib/oprofile") > 0)
		return "/var/lib/oprofile";
	UT_AUTO char *words = ut_strdup("");
	ut_each (word, &selection->words[CG_IMAGES])
		if (!sym_is_elf_file(*word))
			ut_append(&words, "%s: %s; ", *word, cli_explain_word(*word));
	ut_error_set(error, false,
		     "%sno profile in ./perf.data, ./oprofile_data or /var/lib/oprofile; name one, or record "
		     "one with "
		     "`perf record -g PROGRAM` or `operf -g PROGRAM`",
		     words);
	return nullptr;
}

bool cli_prepare(struct cli_request *request, struct ut_error *error)
{
	if (!cg_query_check(&request->query, error))
		return false;
	for (unsigned side = 0; side < (request->query.base ? CG_COMPARED : 1); side++) {
		struct cg_selection *selection = &request->selections[side].is;
		if (selection->inputs.count)
			continue;
		const char *path = default_input(selection, error);
		if (!path)
			return false;
		ut_push(&selection->inputs, {path, CG_NONE});
	}
	return true;
}

static void say_files(const struct cg_graph *graph)
{
	ut_each (image, &cg_graph_summary(graph)->images) {
		struct sym_status status = sym_image_status(image->key);
		cli_say("%s: %s%s", sym_image_path(image->key), status.file ? "named by " : "no file",
			status.file ? status.file : "");
	}
}

bool cli_load(struct cli_analysis *analysis, struct cli_request *request, struct ut_error *error)
{
	const struct cg_query *query = &request->query;
	analysis->profile = cli_prepare(request, error) ? cg_load(&request->load, &query, 1, error) : nullptr;
	cli_progress_step("naming and counting");
	return analysis->profile;
}

bool cli_accept(const struct cg_graph *graph, const struct cli_request *request, struct ut_error *error)
{
	if (!cli_check_samples(graph, request, error))
		return false;
	if (request->is_verbose)
		say_files(graph);
	cli_progress_step("writing");
	return true;
}

bool cli_analyse(struct cli_analysis *analysis, struct cli_request *request, struct ut_error *error)
{
	analysis->graph = cli_load(analysis, request, error)
				  ? cg_ask(analysis->profile, &request->query, error)
				  : nullptr;
	return analysis->graph && cli_accept(analysis->graph, request, error);
}

void cli_analysis_free(struct cli_analysis *analysis)
{
	cg_graph_destroy(analysis->graph);
	cg_profile_destroy(analysis->profile);
}

void cli_say_problems(const struct cg_graph *graph)
{
	cli_lines lines = cli_describe_problems(graph, CLI_GRAVE | CLI_SLIGHT_LOSS);
	ut_each (line, &lines)
		cli_say("%s", *line);
	cli_lines_free(&lines);
}
