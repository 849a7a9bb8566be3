#include "libcg/read/loader.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "libutil/compress.h"
#include "libutil/file.h"
#include "libutil/text.h"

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

bool cg_loader_open(struct cg_loader *loader, struct ut_error *error)
{
	struct stat status = {};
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
	cg_loader_progress(loader, done);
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
	int fd = ut_memory_file(nullptr, 0);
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

const char *cg_loader_expand(struct cg_loader *loader, bool start_only)
{
	enum { START_SIZE = 256 * 1024 }; /* more than a block of zstd */
	if (!is_encoded(&loader->head))
		return nullptr;
	ut_bytes bytes = {};
	ut_extend(&bytes, loader->head.at, loader->head.count);
	const char *failure = nullptr;
	if (start_only) {
		ut_reserve(&bytes, START_SIZE);
		bytes.count += ut_read(loader->fd, bytes.at + bytes.count, START_SIZE - bytes.count, -1);
	} else if (!ut_read_rest(loader->fd, &bytes)) {
		failure = ut_file_failure(errno);
	}
	if (bytes.count <= UT_LOAD_LIMIT && ut_is_compressed(bytes.at, bytes.count)) {
		ut_bytes plain = {};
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
