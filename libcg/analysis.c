#include "libcg/analysis.h"

#include <malloc.h>
#include <unistd.h>

#include "libcg/explain.h"
#include "libcg/filter.h"
#include "libcg/read/loader.h"
#include "libcg/select.h"
#include "libcg/settle.h"
#include "libcg/sums.h"
#include "libutil/file.h"
#include "libutil/parallel.h"
#include "libutil/progress.h"
#include "libutil/text.h"

void cg_start_program(void)
{
#ifdef M_ARENA_MAX
	/* Each arena reserves 64 MB of address space, which counts against `ulimit -v`. */
	mallopt(M_ARENA_MAX, 4);
	/* Reuse the blocks of one step in the next, rather than fault in new pages. */
	mallopt(M_MMAP_THRESHOLD, 4 << 20);
	mallopt(M_TRIM_THRESHOLD, 64 << 20);
	mallopt(M_TOP_PAD, 4 << 20);
#endif
	ut_survive_shrinking_files();
	ut_progress_start();
}

extern void __lsan_do_leak_check(void) __attribute__((weak));

int cg_finish_program(struct ut_error *error)
{
	int status = ut_error_finish(error);
	if (!__lsan_do_leak_check)
		_exit(status);
	return status;
}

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

static const char *default_input(const struct cg_spec *spec, struct ut_error *error)
{
	ut_each (name, &spec->words[CG_SESSIONS])
		if (cg_is_session_path(*name))
			return *name;
	uint64_t session = written_at("oprofile_data"), recording = written_at("perf.data");
	if (session > 0 || recording > 0)
		return session > recording || (session > 0 && spec->words[CG_SESSIONS].count)
			       ? "oprofile_data"
			       : "perf.data";
	if (written_at("/var/lib/oprofile") > 0)
		return "/var/lib/oprofile";
	UT_AUTO char *words = ut_strdup("");
	ut_each (word, &spec->words[CG_IMAGES])
		if (!cg_is_binary(*word))
			ut_append(&words, "%s: %s; ", *word, cg_explain_word(*word));
	ut_error_set(error, false,
		     "%sno profile in ./perf.data, ./oprofile_data or /var/lib/oprofile; name one, or record "
		     "one with "
		     "`perf record -g PROGRAM` or `operf -g PROGRAM`",
		     words);
	return NULL;
}

static bool read_side(struct cg_profile *profile, unsigned side, struct ut_error *error)
{
	const struct cg_spec *spec = &profile->request->specs[side];
	profile->side = side;
	if (!spec->inputs.count) {
		const char *path = default_input(spec, error);
		return path && cg_read_input(profile, (struct cg_spec_input){path, CG_ALL}, side, error);
	}
	ut_each (input, &spec->inputs)
		if (!cg_read_input(profile, *input, side, error))
			return false;
	return true;
}

static bool read_and_name(struct cg_analysis *analysis, struct ut_error *error)
{
	struct cg_profile *profile = analysis->profile;
	for (unsigned side = 0; side < profile->request->side_count; side++)
		if (!read_side(profile, side, error))
			return false;
	profile->side = CG_NEW;
	if (!cg_check_sums(profile, error))
		return false;
	ut_progress_step("naming");
	cg_settle_images(profile);
	if (!cg_select(profile, error))
		return false;
	cg_resolve(&analysis->naming, profile);
	return true;
}

static void say_files(const struct cg_naming *naming)
{
	ut_each (image, &naming->images) {
		struct sym_status status = sym_image_status(image->key);
		ut_say("%s: %s%s", sym_image_path(image->key), status.file ? "named by " : "no file",
		       status.file ? status.file : "");
	}
}

bool cg_analyse(struct cg_analysis *analysis, const struct cg_request *request, struct ut_error *error)
{
	analysis->profile = cg_profile_create(request);
	struct cg_filter filter = {0};
	bool ok = cg_filter_compile(&filter, request, error) && read_and_name(analysis, error);
	if (ok)
		cg_filter_mark(&filter, &analysis->naming);
	cg_filter_free(&filter);
	ut_stop_background();
	if (!ok)
		return false;
	ut_progress_step("counting");
	cg_summarise(&analysis->summary, analysis->profile, &analysis->naming);
	cg_graph_build(&analysis->graph, &analysis->naming);
	if (request->is_verbose)
		say_files(&analysis->naming);
	ut_progress_step("writing");
	if (analysis->graph.all[CG_NEW].samples || analysis->graph.all[CG_BASE].samples)
		return true;
	UT_AUTO char *inputs = cg_describe_inputs(analysis->profile, CG_NEW);
	return ut_fail(error,
		       "%s: no samples are left of %s after --focus, --ignore, --layer, -i and -e; the "
		       "report without them lists the "
		       "functions and their images",
		       inputs, ut_grouped(analysis->summary.selected).text);
}

void cg_analysis_free(struct cg_analysis *analysis)
{
	cg_graph_free(&analysis->graph);
	cg_notes_free(&analysis->summary.notes);
	cg_naming_free(&analysis->naming);
	cg_profile_destroy(analysis->profile);
}

void cg_say_notes(const struct cg_analysis *analysis)
{
	ut_each (note, &analysis->summary.notes)
		ut_say("%s", *note);
}
