#include "libcg/read/loader.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "libcg/read/foreign.h"
#include "libutil/compress.h"
#include "libutil/file.h"
#include "libutil/parallel.h"
#include "libutil/progress.h"
#include "libutil/text.h"

/* OProfile goes first, since an empty file called `data` is all that perf needs to claim a directory. */
static const struct cg_format *const readers[] = {
	&cg_oprofile_format, &cg_perf_format, &cg_pprof_format, &cg_script_format, &cg_folded_format,
};

enum { HEAD_SIZE = 32 * 1024, WAIT_FOR_WRITER_MS = 2000 };

static void read_head(struct cg_loader *loader)
{
	ut_reserve(&loader->head, HEAD_SIZE + 1);
	loader->head.count = ut_read(loader->fd, loader->head.at, HEAD_SIZE, -1);
	loader->failure = loader->failure ? loader->failure : errno;
	loader->head.at[loader->head.count] = 0;
	loader->head_used = 0;
	loader->head_is_all = loader->head.count < HEAD_SIZE;
}

/* A plain open() would wait forever on a named pipe that nobody writes to. */
static int open_pipe(const char *path)
{
	int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	if (fd >= 0) {
		poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, WAIT_FOR_WRITER_MS);
		fcntl(fd, F_SETFL, 0);
	}
	return fd;
}

static bool start_reading(struct cg_loader *loader, int fd)
{
	struct stat status;
	loader->fd = fd;
	if (fd < 0 || fstat(fd, &status))
		return false;
	ut_note_input(&status);
	loader->is_seekable = S_ISREG(status.st_mode) && !lseek(fd, 0, SEEK_CUR);
	if (loader->is_seekable) {
		loader->size = (uint64_t)status.st_size;
		loader->modified = ut_nanoseconds(status.st_mtim);
	} else {
		fcntl(fd, F_SETPIPE_SZ, 1 << 20); /* for speed only, so it may fail */
	}
	read_head(loader);
	return true;
}

bool cg_loader_open_file(struct cg_loader *loader, const char *path)
{
	struct stat status;
	return start_reading(loader, ut_open_regular(path, &status));
}

static bool open_input(struct cg_loader *loader, struct ut_error *error)
{
	struct stat status = {0};
	bool ok = true;
	if (!strcmp(loader->path, "-")) {
		loader->path = "standard input";
		if (isatty(STDIN_FILENO))
			return ut_fail(
				error,
				"standard input is a terminal; pipe a profile into it, or name a file");
		ok = start_reading(loader, dup(STDIN_FILENO));
	} else if (stat(loader->path, &status) || !S_ISDIR(status.st_mode)) {
		ok = S_ISFIFO(status.st_mode) ? start_reading(loader, open_pipe(loader->path))
					      : cg_loader_open_file(loader, loader->path);
	}
	return ok || ut_fail(error, "%s: %s; name a profile that can be read", loader->path,
			     ut_file_failure(errno));
}

void cg_loader_close(struct cg_loader *loader)
{
	ut_close_variable(&loader->fd);
	free(loader->head.at);
}

size_t cg_loader_read(struct cg_loader *loader, void *buffer, size_t size)
{
	size_t done = UT_MIN(size, loader->head.count - loader->head_used);
	memcpy(buffer, loader->head.at + loader->head_used, done);
	loader->head_used += done;
	if (!loader->head_is_all && !loader->failure) {
		done += ut_read(loader->fd, (char *)buffer + done, size - done, -1);
		loader->failure = errno;
	}
	ut_progress_read(done);
	return done;
}

static void replace_contents(struct cg_loader *loader, int fd)
{
	close(loader->fd);
	loader->fd = fd;
	loader->is_seekable = true;
	loader->size = (uint64_t)lseek(fd, 0, SEEK_END);
	lseek(fd, 0, SEEK_SET);
	read_head(loader);
}

bool cg_loader_make_seekable(struct cg_loader *loader, struct ut_error *error)
{
	if (loader->is_seekable)
		return true;
	int fd = ut_memory_file(NULL, 0);
	char buffer[1 << 16];
	bool ok = true;
	for (size_t size; ok && (size = cg_loader_read(loader, buffer, sizeof(buffer)));)
		ok = write(fd, buffer, size) == (ssize_t)size;
	replace_contents(loader, fd);
	return ok || ut_fail(error, "%s: too large to hold in memory; give it as a file", loader->path);
}

static bool is_encoded(const ut_bytes *bytes)
{
	return ut_is_compressed(bytes->at, bytes->count) || ut_is_utf16(bytes);
}

/* Expands a compressed file, and turns UTF-16 into UTF-8. Returns why not all of it could be, or NULL. */
static const char *expand(struct cg_loader *loader, bool start_only)
{
	enum { START_SIZE = 256 * 1024 }; /* more than a block of zstd */
	if (!is_encoded(&loader->head))
		return NULL;
	ut_bytes bytes = {0};
	ut_extend(&bytes, loader->head.at, loader->head.count);
	const char *failure = NULL;
	if (start_only) {
		ut_reserve(&bytes, START_SIZE);
		bytes.count += ut_read(loader->fd, bytes.at + bytes.count, START_SIZE - bytes.count, -1);
	} else if (!ut_read_rest(loader->fd, &bytes)) {
		failure = ut_file_failure(errno);
	}
	if (bytes.count <= UT_LOAD_LIMIT && ut_is_compressed(bytes.at, bytes.count)) {
		ut_bytes plain = {0};
		const char *damage = ut_decompress(bytes.at, bytes.count, &plain);
		failure = failure ? failure : damage;
		free(bytes.at);
		bytes = plain;
	}
	bytes.count = bytes.count > UT_LOAD_LIMIT ? 0 : bytes.count;
	if (!ut_decode_utf16(&bytes) && !failure)
		failure = "its UTF-16 is damaged or cut short";
	replace_contents(loader, ut_memory_file(bytes.at, bytes.count));
	free(bytes.at);
	return failure;
}

static const struct cg_format *reader_of(const struct cg_loader *loader)
{
	if (cg_foreign_kind(&loader->head))
		return NULL;
	for (size_t i = 0; i < UT_COUNT(readers); i++)
		if (readers[i]->recognises(loader))
			return readers[i];
	return NULL;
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
	struct ut_error error = {0};
	/* Reading a compressed file tells what is wrong with it, which is more use than taking it for an
	 * IMAGE. */
	bool is_profile = open_input(&loader, &error) &&
			  ((expand(&loader, true) && !is_binary(&loader)) || is_empty(&loader) ||
			   cg_foreign_kind(&loader.head) || reader_of(&loader));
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
	return ut_fail(
		error,
		"%s: %s; give perf.data, an OProfile session, pprof, `perf script` output or folded stacks",
		loader->path, cause);
}

/* A tag that the input cannot answer would silently select nothing, or everything. */
static bool check_tags(const struct cg_loader *loader, struct ut_error *error)
{
	bool has_samples = false, has_comm = false;
	cg_each_shard (shard, loader->profile) {
		ut_each (tally, &shard->contexts) {
			if (tally->key.input == loader->profile->inputs.count - 1) {
				has_samples = true;
				has_comm |= tally->key.comm != NULL;
			}
		}
	}
	const char *tag = loader->spec->has_time && !loader->input->has_time ? "time" : NULL;
	tag = loader->spec->words[CG_COMMS].count && !has_comm ? "comm" : tag;
	tag = loader->spec->words[CG_SESSIONS].count && !loader->input->has_arcs_only ? "session" : tag;
	if (tag && has_samples)
		return ut_fail(error, "%s: %s does not record what %s: selects by; leave that tag out",
			       loader->path, loader->input->format, tag);
	return true;
}

static bool read_opened(struct cg_loader *loader, struct ut_error *error)
{
	struct cg_profile *profile = loader->profile;
	const char *failure = expand(loader, false);
	const struct cg_format *reader = reader_of(loader);
	if (!reader && (failure || loader->failure))
		return ut_fail(error, "%s: %s", loader->path, failure ? failure : strerror(loader->failure));
	if (!reader && !is_empty(loader))
		return refuse(loader, error);
	if (!reader) {
		loader->input->format = ut_strdup("an empty file");
		cg_profile_problem(profile, "empty-profile", loader->path, 1, "it is empty");
		return true;
	}
	if (failure)
		cg_profile_problem(profile, "damaged-input", loader->path, 1, "%s", failure);
	bool ok = reader->read(loader, error) && (!loader->spec->text || check_tags(loader, error));
	if (loader->failure)
		cg_profile_problem(profile, "unreadable-input", loader->path, 1, CG_READ_FAILED,
				   strerror(loader->failure));
	return ok;
}

bool cg_read_input(struct cg_profile *profile, struct cg_spec_input input, unsigned side,
		   struct ut_error *error)
{
	struct cg_loader loader = {.path = input.path,
				   .fd = -1,
				   .is_named_as_profile = true,
				   .profile = profile,
				   .spec = &profile->request->specs[side],
				   .domain = input.domain == CG_ALL ? 0 : input.domain};
	/* What this input says about an image must not race with its loading. */
	ut_stop_background();
	cg_shard_merge_arcs(profile->shards);
	bool ok = open_input(&loader, error);
	if (ok) {
		ut_push(&profile->inputs, {.path = loader.path, .side = side});
		loader.input = &ut_last(&profile->inputs);
		profile->has_domains |= input.domain != CG_ALL;
		ok = read_opened(&loader, error);
	}
	cg_loader_close(&loader);
	return ok;
}
