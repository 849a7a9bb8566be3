#include "libcg/read/source.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "libutil/compress.h"
#include "libutil/file.h"
#include "libutil/parallel.h"
#include "libutil/progress.h"

/* OProfile goes first, since an empty file called `data` is all that perf needs to claim a directory. */
static const struct cg_reader *const readers[] = {
	&cg_oprofile_reader, &cg_perf_reader, &cg_pprof_reader, &cg_script_reader, &cg_folded_reader,
};

enum { HEAD_SIZE = 32 * 1024, WAIT_FOR_WRITER_MS = 2000 };

static void read_head(struct cg_source *source)
{
	ut_reserve(&source->head, HEAD_SIZE + 1);
	source->head.count = ut_read(source->fd, source->head.at, HEAD_SIZE, -1);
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
	if (!source->head_is_all)
		done += ut_read(source->fd, (char *)buffer + done, size - done, -1);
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

/* Returns why not all of it could be expanded, or NULL. */
static const char *expand(struct cg_source *source, bool start_only)
{
	enum { START_SIZE = 256 * 1024 }; /* more than a block of zstd */
	if (!ut_is_compressed(source->head.at, source->head.count))
		return NULL;
	ut_bytes packed = {0}, plain = {0};
	ut_extend(&packed, source->head.at, source->head.count);
	if (start_only) {
		ut_reserve(&packed, START_SIZE);
		packed.count += ut_read(source->fd, packed.at + packed.count, START_SIZE - packed.count, -1);
	}
	const char *failure = start_only || ut_read_rest(source->fd, &packed)
				      ? ut_decompress(packed.at, packed.count, &plain)
				      : ut_file_failure(errno);
	free(packed.at);
	replace_contents(source, ut_memory_file(plain.at, plain.count > UT_LOAD_LIMIT ? 0 : plain.count));
	free(plain.at);
	return failure;
}

static const struct cg_reader *reader_of(const struct cg_source *source)
{
	for (size_t i = 0; i < UT_COUNT(readers); i++)
		if (readers[i]->recognises(source))
			return readers[i];
	return NULL;
}

static bool is_binary(const struct cg_source *source)
{
	return !strncmp((const char *)source->head.at, "\177ELF", 4);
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
			  ((expand(&source, true) && !is_binary(&source)) || reader_of(&source));
	free(error.message);
	cg_source_close(&source);
	return is_profile;
}

static bool refuse(const struct cg_source *source, struct ut_error *error)
{
	const char *head = (const char *)source->head.at, *cause = "not a profile";
	if (source->fd < 0)
		cause = "the directory holds neither OProfile's samples/ nor perf's data";
	else if (!source->head.count)
		return ut_fail(error, "%s: it is empty; record the profile again", source->path);
	else if (is_binary(source))
		cause = "a binary, not a profile";
	else if (!strncmp(head, "DAE\n", 4))
		cause = "a single OProfile sample file, which means nothing without its session directory";
	else if (!strncmp(head, "BZh", 3))
		cause = "not a profile (unpack a `perf archive` bundle, and give its directory with "
			"--image-path)";
	else if (!strncmp(head, "\xff\xfe", 2) || !strncmp(head, "\xfe\xff", 2))
		cause = "UTF-16 text, which must be saved as UTF-8 first";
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
		const char *failure = expand(&source, false);
		const struct cg_reader *reader = reader_of(&source);
		ut_push(&profile->inputs, {.path = source.path, .side = side});
		source.input = &ut_last(&profile->inputs);
		profile->has_domains |= input.domain != CG_ALL;
		if (failure)
			cg_profile_problem(profile, "damaged-input", source.path, 1, "%s", failure);
		if (reader)
			ok = reader->read(&source, error) &&
			     (!source.spec->text || check_tags(&source, error));
		else
			ok = failure ? ut_fail(error, "%s: %s", source.path, failure)
				     : refuse(&source, error);
	}
	cg_source_close(&source);
	return ok;
}
