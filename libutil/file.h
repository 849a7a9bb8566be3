/* Opening files whose names and contents are not trusted. */
#ifndef UT_FILE_H
#define UT_FILE_H

#include <dirent.h>
#include <poll.h>
#include <sys/stat.h>

#include "libutil/vector.h"

/* The most that is read, or decompressed, into memory in one piece. */
constexpr size_t UT_LOAD_LIMIT = (size_t)512 << 20;

/* Opens PATH for reading if it is a regular file, and notes it as an input. Otherwise -1 and errno,
 * which is ENODEV for a pipe or a device. */
int ut_open_regular(const char *path, struct stat *status);
/* strerror(), with words for the meanings that ENODEV and EFBIG have here. */
const char *ut_file_failure(int cause);

static inline uint64_t ut_nanoseconds(struct timespec time)
{
	return (uint64_t)time.tv_sec * 1'000'000'000 + (uint64_t)time.tv_nsec;
}

/* A time of 0 is unknown. */
static inline uint64_t ut_earlier_time(uint64_t a, uint64_t b)
{
	return a && (!b || a < b) ? a : b;
}

/* Closes a descriptor variable when it goes out of scope. */
#define UT_AUTO_FD [[gnu::cleanup(ut_close_variable)]]
void ut_close_variable(const int *fd);

/* Inputs, which are files and the directories that hold samples, are never written to. */
void ut_note_input(const struct stat *status);
bool ut_is_input(const struct stat *status);

/* After a read or a write has failed: waits for FD if it was only not ready, and says whether to try
 * again. EVENT is POLLIN or POLLOUT. */
bool ut_may_retry(int fd, short event);
/* Reads at OFFSET, or from the current position if that is negative, until SIZE bytes are read or
 * the input ends or fails. Returns the count, and sets errno, to 0 unless it failed. */
size_t ut_read(int fd, void *buffer, size_t size, int64_t offset);
/* Appends the rest of the input, and a NUL that is not counted. Sets errno if it fails, to EFBIG past
 * UT_LOAD_LIMIT. */
bool ut_read_rest(int fd, ut_bytes *bytes);
/* The contents of a regular file with a NUL after them, or nullptr and errno. SIZE may be nullptr. */
char *ut_load(const char *path, size_t *size);
/* An unnamed file in memory that holds DATA. */
int ut_memory_file(const void *data, size_t size);
bool ut_is_directory(const char *path);

/* An allocated absolute path without links. A way into another process's mounts, such as
 * /proc/PID/root, is kept as it is, since its text says `/`. nullptr if there is no such file. */
char *ut_real_path(const char *path);

/* Where PATH lies on a machine whose root directory is ROOT: neither `..` nor a symbolic link leads
 * out of it. With no ROOT, a copy of PATH. nullptr if the links form a loop. */
char *ut_path_in_root(const char *root, const char *path);

#endif
