#include "libutil/output.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "libutil/file.h"
#include "libutil/text.h"

enum { BUFFER_SIZE = 128 * 1024 };

struct ut_replacement {
	char *target, *scratch;
	struct ut_replacement *older;
};

static struct ut_replacement *volatile unfinished;

void ut_output_remove_unfinished(void)
{
	for (struct ut_replacement *file = unfinished; file; file = file->older)
		unlink(file->scratch);
}

static bool cannot_write(const char *name, int cause, struct ut_error *error)
{
	return ut_fail(error, "cannot write %s: %s", name, strerror(cause));
}

/* Writes to a scratch file beside PATH. OLD describes the file that is there now, if any. */
static bool start_replacement(struct ut_output *out, const char *path, const struct stat *old,
			      struct ut_error *error)
{
	char real[PATH_MAX];
	const char *target = old && realpath(path, real) ? real : path;
	UT_AUTO char *copy = ut_strdup(target);
	const char *directory = dirname(copy);
	struct stat parent;
	if ((old && ut_is_input(old)) || (!stat(directory, &parent) && ut_is_input(&parent)))
		return ut_fail(error, "%s is, or is part of, an input; choose another name with -o", path);

	UT_AUTO char *scratch = ut_format("%s/.%s-XXXXXX", directory, program_invocation_short_name);
	out->fd = mkostemp(scratch, O_CLOEXEC);
	if (out->fd < 0)
		return cannot_write(path, errno, error);
	struct ut_replacement file = {ut_strdup(target), ut_strdup(scratch), unfinished};
	unfinished = out->replacement = ut_copy(&file, sizeof(file));
	mode_t mask = umask(0);
	umask(mask);
	fchmod(out->fd, old ? old->st_mode & 0777 : 0666 & ~mask);
	return true;
}

bool ut_output_open(struct ut_output *out, const char *path, struct ut_error *error)
{
	*out = (struct ut_output){.name = path, .fd = STDOUT_FILENO};
	if (!path || !strcmp(path, "-") || !strcmp(path, "/dev/stdout")) {
		out->name = "standard output";
		return true;
	}
	struct stat old;
	bool exists = !stat(path, &old);
	if (!exists || S_ISREG(old.st_mode))
		return start_replacement(out, path, exists ? &old : nullptr, error);
	/* A device or a pipe cannot be replaced, only written to. */
	out->fd = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
	return out->fd >= 0 || cannot_write(path, errno, error);
}

static void drain(struct ut_output *out)
{
	if (out->before_first_write)
		out->before_first_write(out);
	out->before_first_write = nullptr;
	for (size_t done = 0; done < out->buffer.count && !out->failure;) {
		ssize_t written = write(out->fd, out->buffer.at + done, out->buffer.count - done);
		if (written >= 0)
			done += (size_t)written;
		else if (!ut_may_retry(out->fd, POLLOUT))
			out->failure = errno;
	}
	out->buffer.count = 0;
}

void ut_output_make_room(struct ut_output *out, size_t size)
{
	if (out->name && out->buffer.count >= BUFFER_SIZE / 2)
		drain(out);
	ut_reserve(&out->buffer, UT_MAX(out->buffer.count + size + 1, out->name ? BUFFER_SIZE : 0));
}

bool ut_output_flush(struct ut_output *out, struct ut_error *error)
{
	drain(out);
	return !out->failure || out->failure == EPIPE || cannot_write(out->name, out->failure, error);
}

bool ut_output_close(struct ut_output *out, bool keep, struct ut_error *error)
{
	keep = keep && ut_output_flush(out, error);
	if (out->fd != STDOUT_FILENO && close(out->fd) && keep)
		keep = cannot_write(out->name, errno, error);
	struct ut_replacement *file = out->replacement;
	if (file) {
		if (keep && rename(file->scratch, file->target))
			keep = cannot_write(out->name, errno, error);
		if (!keep)
			unlink(file->scratch);
		struct ut_replacement *volatile *link = &unfinished;
		while (*link != file)
			link = &(*link)->older;
		*link = file->older;
		free(file->target);
		free(file->scratch);
		free(file);
	}
	free(out->buffer.at);
	*out = (struct ut_output){};
	return keep;
}

void ut_printf(struct ut_output *out, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	UT_AUTO char *text = ut_vformat(format, args);
	va_end(args);
	ut_puts(out, text);
}

void ut_put_repeated(struct ut_output *out, char character, size_t count)
{
	if (count >= out->buffer.room - out->buffer.count)
		ut_output_make_room(out, count);
	memset(out->buffer.at + out->buffer.count, character, count);
	out->buffer.count += count;
}

/* Writes NUMBER with a point before its last DECIMALS digits. */
static inline void put_fixed(struct ut_output *out, uint64_t number, unsigned decimals, size_t width)
{
	char text[24], *end = text + sizeof(text), *at = end;
	for (unsigned digits = 0; number || digits <= decimals; digits++, number /= 10) {
		if (digits && digits == decimals)
			*--at = '.';
		*--at = (char)('0' + number % 10);
	}
	size_t length = (size_t)(end - at);
	if (width > length)
		ut_put_repeated(out, ' ', width - length);
	ut_write(out, at, length);
}

void ut_put_number(struct ut_output *out, uint64_t number, size_t width)
{
	put_fixed(out, number, 0, width);
}

void ut_put_decimal(struct ut_output *out, uint64_t number, unsigned decimals)
{
	for (; decimals && number % 10 == 0; decimals--)
		number /= 10;
	put_fixed(out, number, decimals, 0);
}

void ut_put_percent(struct ut_output *out, double percent, size_t width)
{
	put_fixed(out, (uint64_t)(UT_MIN(percent, 1e15) * 100 + 0.5), 2, width);
}

void ut_put_padded(struct ut_output *out, const char *text, size_t width)
{
	size_t length = ut_width(text);
	ut_puts(out, text);
	if (width > length)
		ut_put_repeated(out, ' ', width - length);
}
