#include "libcg/read/formats.h"

#include <sys/stat.h>

#include "libcg/read/facts.h"
#include "libcg/read/foreign.h"

/* OProfile goes first, since an empty file called `data` is all that perf needs to claim a directory. */
static const struct cg_format *const formats[] = {
	&cg_oprofile_format, &cg_perf_format,	&cg_pprof_format,
	&cg_bpftrace_format, &cg_script_format, &cg_folded_format,
};

static const struct cg_format *format_of(const struct cg_loader *loader)
{
	if (cg_foreign_kind(&loader->head))
		return nullptr;
	for (size_t i = 0; i < UT_COUNT(formats); i++)
		if (formats[i]->recognises(loader))
			return formats[i];
	return nullptr;
}

static bool is_binary(const struct cg_loader *loader)
{
	return !strncmp((const char *)loader->head.at, "\177ELF", 4);
}

/* Blank lines are nothing too. */
static bool is_empty(const struct cg_loader *loader)
{
	return loader->fd >= 0 && loader->head_is_all &&
	       strspn((const char *)loader->head.at, " \t\r\n") == loader->head.count;
}

bool cg_is_profile(const char *path)
{
	struct stat status;
	if (!strcmp(path, "-") || (!stat(path, &status) && S_ISFIFO(status.st_mode)))
		return true;
	struct cg_loader loader = {.path = path, .fd = -1};
	struct ut_error error = {};
	/* Reading a compressed file tells what is wrong with it, which is more use than taking it for an
	 * IMAGE. */
	bool is_profile = cg_loader_open(&loader, &error) &&
			  ((cg_loader_expand(&loader, true) && !is_binary(&loader)) || is_empty(&loader) ||
			   cg_foreign_kind(&loader.head) || format_of(&loader));
	free(error.message);
	cg_loader_close(&loader);
	return is_profile;
}

static bool refuse(const struct cg_loader *loader, struct ut_error *error)
{
	const struct cg_foreign *foreign = cg_foreign_kind(&loader->head);
	if (foreign)
		return ut_fail(error, "%s: this is %s, which is not read; %s", loader->path, foreign->kind,
			       foreign->cure);
	const char *cause = "not a profile";
	if (loader->fd < 0)
		cause = "the directory holds neither OProfile's samples/ nor perf's data";
	else if (is_binary(loader))
		cause = "a binary, not a profile";
	return ut_fail(error,
		       "%s: %s; give perf.data, an OProfile session, pprof, `perf script` output, bpftrace's "
		       "maps or folded stacks",
		       loader->path, cause);
}

/* A tag that the input cannot answer would silently select nothing, or everything. */
static bool check_tags(const struct cg_loader *loader, const struct cg_selection *selection,
		       struct ut_error *error)
{
	bool has_samples = false, has_comm = false;
	if (!selection->has_time && !selection->words[CG_COMMS].count && !selection->words[CG_SESSIONS].count)
		return true;
	cg_each_shard (shard, loader->profile) {
		ut_each (known, &shard->contexts) {
			if (known->key.input == cg_loader_input_number(loader)) {
				has_samples = true;
				has_comm |= known->key.comm != nullptr;
			}
		}
	}
	const char *tag = selection->has_time && !loader->input->has_time ? "time" : nullptr;
	tag = selection->words[CG_COMMS].count && !has_comm ? "comm" : tag;
	tag = selection->words[CG_SESSIONS].count && !loader->input->has_arcs_only ? "session" : tag;
	if (tag && has_samples)
		return ut_fail(error, "%s: %s does not record what %s: selects by; leave that tag out",
			       loader->path, loader->input->format, tag);
	return true;
}

bool cg_read_input(struct cg_loader *loader, struct ut_error *error)
{
	const char *failure = cg_loader_expand(loader, false);
	const struct cg_format *format = format_of(loader);
	if (!format && (failure || loader->failure))
		return ut_fail(error, "%s: %s", loader->path, failure ? failure : strerror(loader->failure));
	if (!format && !is_empty(loader))
		return refuse(loader, error);
	if (!format) {
		loader->input->format = ut_strdup("an empty file");
		loader->input->has_time = true; /* for each of its samples */
		cg_loader_problem(loader, CG_EMPTY_PROFILE, loader->path, 1, "it is empty");
		return true;
	}
	if (failure)
		cg_loader_problem(loader, CG_DAMAGED_INPUT, loader->path, 1, "%s", failure);
	bool ok = format->read(loader, error);
	ut_each (scope, &loader->scopes)
		ok = ok && check_tags(loader, scope->selection, error);
	if (loader->failure)
		cg_loader_problem(loader, CG_UNREADABLE_INPUT, loader->path, 1, CG_READ_FAILED,
				  strerror(loader->failure));
	return ok;
}
