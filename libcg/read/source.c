#include "libcg/read/source.h"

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
static const struct cg_reader *const readers[] = {
	&cg_oprofile_reader, &cg_perf_reader, &cg_pprof_reader, &cg_script_reader, &cg_folded_reader,
};

enum { HEAD_SIZE = 32 * 1024, WAIT_FOR_WRITER_MS = 2000 };

static void read_head(struct cg_source *source)
{
	ut_reserve(&source->head, HEAD_SIZE + 1);
	source->head.count = ut_read(source->fd, source->head.at, HEAD_SIZE, -1);
	source->failure = source->failure ? source->failure : errno;
	source->head.at[source->head.count] = 0;
	source->head_used = 0;
	source->head_is_all = source->head.count < HEAD_SIZE;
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

static bool start_reading(struct cg_source *source, int fd)
{
	struct stat status;
	source->fd = fd;
	if (fd < 0 || fstat(fd, &status))
		return false;
	ut_note_input(&status);
	source->is_seekable = S_ISREG(status.st_mode) && !lseek(fd, 0, SEEK_CUR);
	if (source->is_seekable) {
		source->size = (uint64_t)status.st_size;
		source->modified = ut_nanoseconds(status.st_mtim);
	} else {
		fcntl(fd, F_SETPIPE_SZ, 1 << 20); /* for speed only, so it may fail */
	}
	read_head(source);
	return true;
}

bool cg_source_open_file(struct cg_source *source, const char *path)
{
	struct stat status;
	return start_reading(source, ut_open_regular(path, &status));
}

static bool open_source(struct cg_source *source, struct ut_error *error)
{
	struct stat status = {0};
	bool ok = true;
	if (!strcmp(source->path, "-")) {
		source->path = "standard input";
		if (isatty(STDIN_FILENO))
			return ut_fail(
				error,
				"standard input is a terminal; pipe a profile into it, or name a file");
		ok = start_reading(source, dup(STDIN_FILENO));
	} else if (stat(source->path, &status) || !S_ISDIR(status.st_mode)) {
		ok = S_ISFIFO(status.st_mode) ? start_reading(source, open_pipe(source->path))
					      : cg_source_open_file(source, source->path);
	}
	return ok || ut_fail(error, "%s: %s; name a profile that can be read", source->path,
			     ut_file_failure(errno));
}

void cg_source_close(struct cg_source *source)
{
	ut_close_variable(&source->fd);
	free(source->head.at);
}

size_t cg_source_read(struct cg_source *source, void *buffer, size_t size)
{
	size_t done = UT_MIN(size, source->head.count - source->head_used);
	memcpy(buffer, source->head.at + source->head_used, done);
	source->head_used += done;
	if (!source->head_is_all && !source->failure) {
		done += ut_read(source->fd, (char *)buffer + done, size - done, -1);
		source->failure = errno;
	}
	ut_progress_read(done);
	return done;
}

static void replace_contents(struct cg_source *source, int fd)
{
	close(source->fd);
	source->fd = fd;
	source->is_seekable = true;
	source->size = (uint64_t)lseek(fd, 0, SEEK_END);
	lseek(fd, 0, SEEK_SET);
	read_head(source);
}

bool cg_source_make_seekable(struct cg_source *source, struct ut_error *error)
{
	if (source->is_seekable)
		return true;
	int fd = ut_memory_file(NULL, 0);
	char buffer[1 << 16];
	bool ok = true;
	for (size_t size; ok && (size = cg_source_read(source, buffer, sizeof(buffer)));)
		ok = write(fd, buffer, size) == (ssize_t)size;
	replace_contents(source, fd);
	return ok || ut_fail(error, "%s: too large to hold in memory; give it as a file", source->path);
}

static bool is_encoded(const ut_bytes *bytes)
{
	return ut_is_compressed(bytes->at, bytes->count) || ut_is_utf16(bytes);
}

/* Expands a compressed file, and turns UTF-16 into UTF-8. Returns why not all of it could be, or NULL. */
static const char *expand(struct cg_source *source, bool start_only)
{
	enum { START_SIZE = 256 * 1024 }; /* more than a block of zstd */
	if (!is_encoded(&source->head))
		return NULL;
	ut_bytes bytes = {0};
	ut_extend(&bytes, source->head.at, source->head.count);
	const char *failure = NULL;
	if (start_only) {
		ut_reserve(&bytes, START_SIZE);
		bytes.count += ut_read(source->fd, bytes.at + bytes.count, START_SIZE - bytes.count, -1);
	} else if (!ut_read_rest(source->fd, &bytes)) {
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
	replace_contents(source, ut_memory_file(bytes.at, bytes.count));
	free(bytes.at);
	return failure;
}

static const struct cg_reader *reader_of(const struct cg_source *source)
{
	if (cg_foreign_kind(&source->head))
		return NULL;
	for (size_t i = 0; i < UT_COUNT(readers); i++)
		if (readers[i]->recognises(source))
			return readers[i];
	return NULL;
}

static bool is_binary(const struct cg_source *source)
{
	return !strncmp((const char *)source->head.at, "\177ELF", 4);
}

/* Blank lines are nothing too. */
static bool is_empty(const struct cg_source *source)
{
	return source->fd >= 0 && source->head_is_all &&
	       strspn((const char *)source->head.at, " \t\r\n") == source->head.count;
}

bool cg_is_profile(const char *path)
{
	struct stat status;
	if (!strcmp(path, "-") || (!stat(path, &status) && S_ISFIFO(status.st_mode)))
		return true;
	struct cg_source source = {.path = path, .fd = -1};
	struct ut_error error = {0};
	/* Reading a compressed file tells what is wrong with it, which is more use than taking it for an
	 * IMAGE. */
	bool is_profile = open_source(&source, &error) &&
			  ((expand(&source, true) && !is_binary(&source)) || is_empty(&source) ||
			   cg_foreign_kind(&source.head) || reader_of(&source));
	free(error.message);
	cg_source_close(&source);
	return is_profile;
}

static bool refuse(const struct cg_source *source, struct ut_error *error)
{
	const struct cg_foreign *foreign = cg_foreign_kind(&source->head);
	if (foreign)
		return ut_fail(error, "%s: this is %s, which is not read; %s", source->path, foreign->kind,
			       foreign->cure);
	const char *cause = "not a profile";
	if (source->fd < 0)
		cause = "the directory holds neither OProfile's samples/ nor perf's data";
	else if (is_binary(source))
		cause = "a binary, not a profile";
	return ut_fail(
		error,
		"%s: %s; give perf.data, an OProfile session, pprof, `perf script` output or folded stacks",
		source->path, cause);
}

/* A tag that the input cannot answer would silently select nothing, or everything. */
static bool check_tags(const struct cg_source *source, struct ut_error *error)
{
	bool has_samples = false, has_comm = false;
	cg_each_shard (shard, source->profile) {
		ut_each (tally, &shard->contexts) {
			if (tally->key.input == source->profile->inputs.count - 1) {
				has_samples = true;
				has_comm |= tally->key.comm != NULL;
			}
		}
	}
	const char *tag = source->spec->has_time && !source->input->has_time ? "time" : NULL;
	tag = source->spec->words[CG_COMMS].count && !has_comm ? "comm" : tag;
	tag = source->spec->words[CG_SESSIONS].count && !source->input->has_arcs_only ? "session" : tag;
	if (tag && has_samples)
		return ut_fail(error, "%s: %s does not record what %s: selects by; leave that tag out",
			       source->path, source->input->format, tag);
	return true;
}

static bool read_source(struct cg_source *source, struct ut_error *error)
{
	struct cg_profile *profile = source->profile;
	const char *failure = expand(source, false);
	const struct cg_reader *reader = reader_of(source);
	if (!reader && (failure || source->failure))
		return ut_fail(error, "%s: %s", source->path, failure ? failure : strerror(source->failure));
	if (!reader && !is_empty(source))
		return refuse(source, error);
	if (!reader) {
		source->input->format = ut_strdup("an empty file");
		cg_profile_problem(profile, "empty-profile", source->path, 1, "it is empty");
		return true;
	}
	if (failure)
		cg_profile_problem(profile, "damaged-input", source->path, 1, "%s", failure);
	bool ok = reader->read(source, error) && (!source->spec->text || check_tags(source, error));
	if (source->failure)
		cg_profile_problem(profile, "unreadable-input", source->path, 1, CG_READ_FAILED,
				   strerror(source->failure));
	return ok;
}

bool cg_read_input(struct cg_profile *profile, struct cg_spec_input input, unsigned side,
		   struct ut_error *error)
{
	struct cg_source source = {.path = input.path,
				   .fd = -1,
				   .is_named_as_profile = true,
				   .profile = profile,
				   .spec = &profile->request->specs[side],
				   .domain = input.domain == CG_ALL ? 0 : input.domain};
	/* What this input says about an image must not race with its loading. */
	ut_stop_errands();
	cg_shard_merge_arcs(profile->shards);
	bool ok = open_source(&source, error);
	if (ok) {
		ut_push(&profile->inputs, {.path = source.path, .side = side});
		source.input = &ut_last(&profile->inputs);
		profile->has_domains |= input.domain != CG_ALL;
		ok = read_source(&source, error);
	}
	cg_source_close(&source);
	return ok;
}
