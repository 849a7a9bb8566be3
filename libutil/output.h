/* Buffered output that appears whole or not at all. */
#ifndef UT_OUTPUT_H
#define UT_OUTPUT_H

#include "libutil/error.h"
#include "libutil/vector.h"

/* A zeroed output collects its bytes in `buffer`, which its owner frees. */
struct ut_output {
	ut_bytes buffer;
	const char *name; /* nullptr while the output is memory */
	int fd;
	int failure;					   /* errno of the first write that failed */
	void (*before_first_write)(struct ut_output *out); /* sees all of a short output; may be nullptr */
	struct ut_replacement *replacement;		   /* set while a regular file is being replaced */
};

/* PATH may be nullptr or "-" for standard output. Refuses to write over an input. */
bool ut_output_open(struct ut_output *out, const char *path, struct ut_error *error);
/* Writes what is buffered and reports a failure; a closed pipe is none. */
bool ut_output_flush(struct ut_output *out, struct ut_error *error);
/* Puts the file in place if KEEP is set and all is written; otherwise removes it. */
bool ut_output_close(struct ut_output *out, bool keep, struct ut_error *error);
/* For a program that is about to die. Safe in a signal handler. */
void ut_output_remove_unfinished(void);

void ut_output_make_room(struct ut_output *out, size_t size);

static inline void ut_write(struct ut_output *out, const void *data, size_t size)
{
	if (__builtin_expect(size >= out->buffer.room - out->buffer.count, 0))
		ut_output_make_room(out, size);
	if (size)
		memcpy(out->buffer.at + out->buffer.count, data, size);
	out->buffer.count += size;
}

static inline void ut_puts(struct ut_output *out, const char *text)
{
	ut_write(out, text, strlen(text));
}

static inline void ut_putc(struct ut_output *out, char character)
{
	ut_write(out, &character, 1);
}

/* Seven bits a byte, the lowest first. */
static inline void ut_put_varint(struct ut_output *out, uint64_t number)
{
	for (; number >= 0x80; number >>= 7)
		ut_putc(out, (char)(number | 0x80));
	ut_putc(out, (char)number);
}

UT_PRINTF(2, 3) void ut_printf(struct ut_output *out, const char *format, ...);
void ut_put_repeated(struct ut_output *out, char character, size_t count);
/* Both are right-aligned in WIDTH columns, and much faster than printf. */
void ut_put_number(struct ut_output *out, uint64_t number, size_t width);
void ut_put_percent(struct ut_output *out, double percent, size_t width);
/* NUMBER divided by 10 to the power of DECIMALS, without trailing zeros. */
void ut_put_decimal(struct ut_output *out, uint64_t number, unsigned decimals);
/* Left-aligned in WIDTH columns. */
void ut_put_padded(struct ut_output *out, const char *text, size_t width);

#endif
