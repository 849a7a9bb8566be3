#include "libutil/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include "libutil/hash.h"

struct input {
	struct {
		uint64_t device, inode;
	} key;
};
static UT_MAP(struct input) inputs;
static pthread_mutex_t inputs_lock = PTHREAD_MUTEX_INITIALIZER;

void ut_note_input(const struct stat *status)
{
	pthread_mutex_lock(&inputs_lock);
	ut_map_id(&inputs, {status->st_dev, status->st_ino});
	pthread_mutex_unlock(&inputs_lock);
}

bool ut_is_input(const struct stat *status)
{
	pthread_mutex_lock(&inputs_lock);
	bool found = ut_map_get(&inputs, {status->st_dev, status->st_ino});
	pthread_mutex_unlock(&inputs_lock);
	return found;
}

static bool is_regular(const struct stat *status)
{
	if (!S_ISREG(status->st_mode))
		errno = S_ISDIR(status->st_mode) ? EISDIR : ENODEV;
	return S_ISREG(status->st_mode);
}

int ut_open_regular(const char *path, struct stat *status)
{
	/* Look first, because merely opening a device can act on it; and again after, because the
	 * name may have changed hands in between. */
	if (stat(path, status) || !is_regular(status))
		return -1;
	int fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
	if (fd >= 0 && (fstat(fd, status) || !is_regular(status))) {
		close(fd);
		return -1;
	}
	if (fd >= 0)
		ut_note_input(status);
	return fd;
}

const char *ut_file_failure(int cause)
{
	if (cause == EFBIG)
		return "larger than the limit of 512 MiB";
	return cause == ENODEV ? "not a regular file" : strerror(cause);
}

void ut_close_variable(const int *fd)
{
	int cause = errno;
	if (*fd >= 0)
		close(*fd);
	errno = cause;
}

bool ut_may_retry(int fd, short event)
{
	if (errno == EAGAIN && poll(&(struct pollfd){.fd = fd, .events = event}, 1, -1) >= 0)
		return true;
	return errno == EINTR;
}

size_t ut_read(int fd, void *buffer, size_t size, int64_t offset)
{
	size_t done = 0;
	while (done < size) {
		char *to = (char *)buffer + done;
		ssize_t got = offset < 0 ? read(fd, to, size - done)
					 : pread(fd, to, size - done, (off_t)((uint64_t)offset + done));
		if (!got)
			break;
		if (got > 0)
			done += (size_t)got;
		else if (!ut_may_retry(fd, POLLIN))
			return done;
	}
	errno = 0;
	return done;
}

bool ut_read_rest(int fd, ut_bytes *bytes)
{
	/* The size in stat is no guide: files in /proc claim to be empty. */
	for (size_t step = 4096, got = step; got == step;) {
		if (bytes->count > UT_LOAD_LIMIT) {
			errno = EFBIG;
			return false;
		}
		step = UT_MIN(UT_MAX(bytes->count, step), UT_LOAD_LIMIT + 1 - bytes->count);
		bytes->room = bytes->count + step + 1;
		bytes->at = ut_resize(bytes->at, bytes->room, 1);
		got = ut_read(fd, bytes->at + bytes->count, step, -1);
		bytes->count += got;
	}
	bytes->at[bytes->count] = 0;
	return !errno;
}

char *ut_load(const char *path, size_t *size)
{
	struct stat status;
	UT_AUTO_FD int fd = ut_open_regular(path, &status);
	if (fd < 0)
		return nullptr;
	ut_bytes bytes = {};
	errno = EFBIG;
	if ((uint64_t)status.st_size > UT_LOAD_LIMIT || !ut_read_rest(fd, &bytes)) {
		free(bytes.at);
		return nullptr;
	}
	if (size)
		*size = bytes.count;
	return (char *)bytes.at;
}

int ut_memory_file(const void *data, size_t size)
{
	int fd = memfd_create("opstack", MFD_CLOEXEC);
	if (fd < 0 || (size && write(fd, data, size) != (ssize_t)size))
		ut_out_of_memory();
	return fd;
}

bool ut_is_directory(const char *path)
{
	struct stat status;
	return !stat(path, &status) && S_ISDIR(status.st_mode);
}

static bool is_same_place(const char *first, const char *second)
{
	struct statx a = {}, b = {};
	return !statx(AT_FDCWD, first, 0, STATX_INO | STATX_MNT_ID, &a) &&
	       !statx(AT_FDCWD, second, 0, STATX_INO | STATX_MNT_ID, &b) && a.stx_ino == b.stx_ino &&
	       a.stx_mnt_id == b.stx_mnt_id;
}

char *ut_real_path(const char *path)
{
	char *real = realpath(path, nullptr);
	if (real && (!strcmp(real, path) || (strncmp(path, "/proc/", 6) != 0 && is_same_place(path, real))))
		return real;
	free(real);
	if (access(path, F_OK))
		return nullptr;
	UT_AUTO char *directory = path[0] == '/' ? nullptr : get_current_dir_name();
	char *whole = directory ? ut_format("%s/%s", directory, path) : ut_strdup(path);
	for (size_t length = strlen(whole); length > 1 && whole[length - 1] == '/';)
		whole[--length] = 0;
	return whole;
}

char *ut_path_in_root(const char *root, const char *path)
{
	if (!root)
		return ut_strdup(path);
	size_t root_length = strlen(root);
	char *resolved = ut_strdup(root);
	UT_AUTO char *rest = ut_strdup(path);
	int links = 0;
	for (char *at = rest, *part; (part = strsep(&at, "/"));) {
		if (!strcmp(part, "..")) {
			char *slash = strrchr(resolved + root_length, '/');
			if (slash)
				*slash = 0;
			continue;
		}
		if (!*part || !strcmp(part, "."))
			continue;
		size_t parent_length = strlen(resolved);
		ut_append(&resolved, "/%s", part);
		char target[PATH_MAX];
		ssize_t length = readlink(resolved, target, sizeof(target));
		if (length <= 0 && parent_length < PATH_MAX)
			continue;
		if (length <= 0 || ++links > 40) {
			free(resolved);
			return nullptr;
		}
		resolved[target[0] == '/' ? root_length : parent_length] = 0;
		at = ut_format("%.*s/%s", (int)length, target, at ? at : "");
		free(rest);
		rest = at;
	}
	return resolved;
}
