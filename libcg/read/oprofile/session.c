/* Reads OProfile's session directories and archives. */
#include <errno.h>
#include <fcntl.h>

#include "libcg/read/facts.h"
#include "libcg/read/oprofile/oprofile.h"
#include "libutil/file.h"
#include "libutil/parallel.h"
#include "libutil/text.h"
#include "libutil/walk.h"

static const char archived[] = "var/lib/oprofile";

/* PATH below DIRECTORY, if that is a directory; links do not lead out. */
static char *directory_below(const char *directory, const char *path)
{
	char *below = ut_path_in_root(directory, path);
	if (below && ut_is_directory(below))
		return below;
	free(below);
	return nullptr;
}

static bool has_directory(const char *directory, const char *path)
{
	UT_AUTO char *below = directory_below(directory, path);
	return below;
}

static bool holds_sample_files(const char *directory)
{
	DIR *listing = opendir(directory);
	bool found = false;
	for (struct dirent *entry; listing && !found && (entry = readdir(listing));)
		found = entry->d_name[0] == '}' || !strcmp(entry->d_name, "{root}") ||
			!strcmp(entry->d_name, "{kern}");
	if (listing)
		closedir(listing);
	return found;
}

static bool recognises(const struct cg_loader *loader)
{
	UT_AUTO char *in_archive = ut_format("%s/samples", archived);
	return loader->fd < 0 &&
	       (has_directory(loader->path, "samples") || has_directory(loader->path, in_archive) ||
		has_directory(loader->path, "current") || holds_sample_files(loader->path));
}

static void load_file(const struct cg_loader *loader, struct op_file *file)
{
	struct stat status;
	UT_AUTO_FD int fd = ut_open_regular(file->path, &status);
	if (fd < 0 || (uint64_t)status.st_size > UT_LOAD_LIMIT) {
		file->contents.damage =
			ut_format("the sample file is skipped: %s", ut_file_failure(fd < 0 ? errno : EFBIG));
		return;
	}
	struct statx times;
	bool has_birth = !statx(fd, "", AT_EMPTY_PATH, STATX_BTIME, &times) && times.stx_mask & STATX_BTIME;
	file->born = (uint64_t)(has_birth ? times.stx_btime.tv_sec : status.st_ctime);
	UT_AUTO char *data = ut_resize(nullptr, (size_t)status.st_size, 1);
	size_t size = ut_read(fd, data, (size_t)status.st_size, 0);
	int failure = errno;
	cg_loader_progress(loader, size);
	op_decode(data, size, &file->contents);
	if (failure) {
		free(file->contents.damage);
		file->contents.damage = ut_format(CG_READ_FAILED, strerror(failure));
	}
}

struct listing {
	struct op_session *session;
	size_t name_offset;
	pthread_mutex_t lock; /* of the session's strings and files */
};

static void list_file(void *context, const char *path)
{
	struct listing *listing = context;
	struct op_file file = {.path = ut_strdup(path), .name_offset = listing->name_offset};
	pthread_mutex_lock(&listing->lock);
	if (op_parse_name(path + file.name_offset, &listing->session->strings, &file.name))
		ut_push(&listing->session->files, file);
	else
		free(file.path);
	pthread_mutex_unlock(&listing->lock);
}

static void load_listed(void *context, size_t task, unsigned)
{
	struct op_session *session = context;
	load_file(session->loader, &session->files.at[task]);
}

/* By event, so that the default one does not depend on the order of a directory. */
static int by_event_and_path(const void *first, const void *second)
{
	const struct op_file *a = first, *b = second;
	int order = ut_compare_text(a->name.event, b->name.event);
	return order ? order : strcmp(a->path, b->path);
}

static void load_files(struct op_session *session, const char *directory)
{
	struct cg_profile *profile = session->loader->profile;
	struct listing listing = {session, strlen(directory) + 1, PTHREAD_MUTEX_INITIALIZER};
	size_t unreadable = ut_walk(directory, true, profile->options.jobs, list_file, &listing);
	if (unreadable)
		cg_loader_problem(session->loader, CG_UNREADABLE_INPUT, directory, unreadable,
				  "a directory in the session cannot be read; check its permissions");
	ut_sort(&session->files, by_event_and_path);
	ut_parallel(profile->options.jobs, session->files.count, load_listed, session);
}

static void free_file(struct op_file *file)
{
	free(file->path);
	free(file->contents.entries.at);
	free(file->contents.damage);
}

/* Reports the damaged files, and drops those that gave nothing. */
static bool sift_files(struct op_session *session, struct ut_error *error)
{
	size_t kept = 0;
	struct ut_error refusal = {};
	ut_each (file, &session->files) {
		if (file->contents.damage)
			cg_loader_problem(session->loader, CG_DAMAGED_INPUT, file->path, 1, "%s",
					  file->contents.damage);
		if (file->contents.is_refused && !refusal.message)
			ut_error_set(&refusal, false, "%s: %s", file->path, file->contents.damage);
		if (file->contents.entries.count)
			session->files.at[kept++] = *file;
		else
			free_file(file);
	}
	session->files.count = kept;
	bool ok = kept || !refusal.message || ut_fail(error, "%s", refusal.message);
	free(refusal.message);
	return ok;
}

static void describe_format(struct op_session *session)
{
	struct cg_input *input = session->loader->input;
	ut_each (file, &session->files) {
		const struct op_contents *contents = &file->contents;
		UT_AUTO char *format = ut_format(", version 0x%x, %s-endian%s", contents->version,
						 contents->is_big_endian ? "big" : "little",
						 contents->count ? "" : ", timer mode");
		if (!strstr(input->format, format))
			ut_append(&input->format, "%s", format);
	}
}

static bool read_session(struct op_session *session, const char *directory, struct ut_error *error)
{
	ut_stop_background();
	load_files(session, directory);
	bool ok = sift_files(session, error);
	if (ok) {
		op_shifts shifts = {};
		describe_format(session);
		op_find_images(session);
		op_decide_keys(session, &shifts);
		op_add_counts(session, &shifts);
		op_report_losses(session, directory);
		ut_map_free(&shifts);
	}
	ut_each (file, &session->files)
		free_file(file);
	session->files.count = 0;
	return ok;
}

static int is_visible(const struct dirent *entry)
{
	return entry->d_name[0] != '.';
}

/* Reads the sessions in SAMPLES that the glob WANTED matches. */
static bool read_matching(struct op_session *session, const char *samples, const char *wanted,
			  struct ut_error *error)
{
	const ut_words *excluded = &session->loader->sessions->words[CG_EXCLUDED_SESSIONS];
	struct dirent **entries = nullptr;
	int count = scandir(samples, &entries, is_visible, alphasort);
	UT_AUTO char *known = nullptr;
	bool ok = true, found = false;
	for (int i = 0; i < count; i++) {
		const char *name = entries[i]->d_name;
		UT_AUTO char *directory = directory_below(samples, name);
		if (directory)
			ut_append_item(&known, name);
		if (directory && ut_matches_any(&(ut_words){&wanted, 1, 1}, name)) {
			found = true;
			ok = ok &&
			     (ut_matches_any(excluded, name) || read_session(session, directory, error));
		}
		free(entries[i]);
	}
	free(entries);
	if (!found)
		return ut_fail(error, "%s: no samples, for there is no session '%s'; %s%s", samples, wanted,
			       known ? "choose with session:NAME from " : "record one with operf -g",
			       known ? known : "");
	return ok;
}

static bool read_sessions(struct op_session *session, const char *samples, struct ut_error *error)
{
	const ut_words *names = &session->loader->sessions->words[CG_SESSIONS];
	if (!names->count)
		return holds_sample_files(samples) && !has_directory(samples, "current")
			       ? read_session(session, samples, error)
			       : read_matching(session, samples, "current", error);
	ut_each (name, names) {
		bool is_path = cg_is_session_path(*name);
		if (!(is_path ? read_session(session, *name, error)
			      : read_matching(session, samples, *name, error)))
			return false;
	}
	return true;
}

static bool read_oprofile(struct cg_loader *loader, struct ut_error *error)
{
	bool is_session = has_directory(loader->path, "samples");
	struct op_session session = {.loader = loader,
				     .top = is_session ? ut_strdup(loader->path)
						       : directory_below(loader->path, archived)};
	bool is_archive = session.top && !is_session;
	loader->input->format = ut_strdup(is_archive ? "OProfile archive" : "OProfile session");
	loader->input->has_arcs_only = true;
	UT_AUTO char *samples = session.top ? directory_below(session.top, "samples") : nullptr;
	session.catalog = cg_profile_catalog(loader->profile, is_archive ? loader->path : nullptr, error);
	bool ok = session.catalog && read_sessions(&session, samples ? samples : loader->path, error);
	free(session.top);
	free(session.files.at);
	ut_pool_free(&session.strings);
	return ok;
}

const struct cg_format cg_oprofile_format = {recognises, read_oprofile};
