#include "opstack/run/run.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "libcli/child.h"
#include "libcli/process.h"
#include "libcli/progress.h"
#include "libcli/shell.h"
#include "libutil/text.h"
#include "opstack/run/recipe.h"

static bool check_request(const struct options *options, struct ut_error *error)
{
	const struct cg_selection *selection = options->request.query.selection;
	const char *program = options->command.at[0];
	if (selection->inputs.count)
		return ut_fail_usage(
			error,
			"--run makes the profile, so %s would be added to it; to compare, write --base=%s",
			selection->inputs.at->path, selection->inputs.at->path);
	return cli_child_exists(program) ||
	       ut_fail(error, "%s: %s", program,
		       errno == ENOENT && !strchr(program, '/') ? "no such command on PATH"
								: strerror(errno));
}

/* perf would move it to perf.data.old, and lose what is there. *KEPT stays nullptr if there is none. */
static bool keep_earlier(struct cli_request *request, const char **kept, struct ut_error *error)
{
	struct stat earlier, other;
	if (lstat(RECIPE_OUTPUT, &earlier))
		return true;
	for (unsigned number = 1; !*kept; number++) {
		UT_AUTO char *path = ut_format(RECIPE_OUTPUT ".%u", number);
		*kept = lstat(path, &other) ? ut_intern(&request->strings, path) : nullptr;
	}
	ut_each (base, &request->selections[CG_BASE].is.inputs)
		if (!lstat(base->path, &other) && other.st_dev == earlier.st_dev &&
		    other.st_ino == earlier.st_ino)
			base->path = *kept;
	return !rename(RECIPE_OUTPUT, *kept) ||
	       ut_fail(error, "cannot move " RECIPE_OUTPUT " to %s: %s; run opstack in another directory",
		       *kept, strerror(errno));
}

static void say_command(const ut_words *words)
{
	struct ut_output line = {};
	ut_each (word, words)
		cli_put_shell_word(&line, *word);
	ut_putc(&line, 0);
	cli_say("%s", (const char *)line.buffer.at + 1);
	free(line.buffer.at);
}

/* perf ends as the program did. */
static bool say_ending(const char *program, int status, bool was_interrupted)
{
	if (was_interrupted)
		cli_say("%s was interrupted; this is what it did until then", program);
	else if (WIFSIGNALED(status))
		cli_say("%s failed: it was killed by signal %d (%s); this is what it did until then", program,
			WTERMSIG(status), strsignal(WTERMSIG(status)));
	else if (WEXITSTATUS(status))
		cli_say("%s failed with exit status %d; this is what it did until then", program,
			WEXITSTATUS(status));
	return status || was_interrupted;
}

static bool record(struct options *options, ut_words *words, struct ut_error *error)
{
	const char *kept = nullptr;
	if (!keep_earlier(&options->request, &kept, error))
		return false;
	ut_extend(words, options->command.at, options->command.count);
	say_command(words);
	ut_push(words, nullptr);
	bool was_interrupted;
	int status = cli_child_run(words, &was_interrupted), cause = errno;
	struct stat made;
	if (status < 0 || stat(RECIPE_OUTPUT, &made) || !made.st_size) {
		if (kept)
			rename(kept, RECIPE_OUTPUT);
		else
			unlink(RECIPE_OUTPUT);
		return ut_fail(error, "perf recorded nothing: %s",
			       status < 0 ? strerror(cause) : "see its message above");
	}
	if (kept)
		cli_say("the earlier recording is now %s", kept);
	options->has_command_failed = say_ending(options->command.at[0], status, was_interrupted);
	cli_progress_start();
	return true;
}

bool run_command(struct options *options, struct ut_error *error)
{
	struct cli_request *request = &options->request;
	ut_words words = {};
	bool ok = cg_query_check(&request->query, error) && check_request(options, error) &&
		  recipe_write(&request->query, &words, &request->strings, error) &&
		  record(options, &words, error);
	free(words.at);
	for (unsigned side = 0; side < CG_COMPARED; side++)
		if (!request->selections[side].is.inputs.count)
			ut_push(&request->selections[side].is.inputs, {RECIPE_OUTPUT, CG_NONE});
	return ok;
}

void run_keep_binaries(const struct cg_graph *graph)
{
	UT_AUTO char *paths = nullptr;
	ut_each (image, &cg_graph_summary(graph)->images) {
		const struct sym_record *record = sym_image_record(image->key);
		bool is_installed =
			ut_starts_with(record->path, "/usr/") || ut_starts_with(record->path, "/lib");
		if (record->kind == SYM_PROGRAM && record->build_id && !is_installed &&
		    !strchr(record->path, ','))
			ut_append(&paths, "%s%s", paths ? "," : "", record->path);
	}
	if (paths)
		free(cli_child_output(
			&(ut_words){(const char *[]){"perf", "buildid-cache", "--add", paths, nullptr}}));
}
