/* Errors travel up to main(), which prints them and chooses the exit status. */
#ifndef UT_ERROR_H
#define UT_ERROR_H

#include "libutil/alloc.h"

struct ut_error {
	char *message; /* one line: the file, the cause and the cure */
	bool usage;
};

UT_PRINTF(3, 4) void ut_error_set(struct ut_error *error, bool usage, const char *format, ...);

/* Both are false, so that a caller can write `return ut_fail(...)`. */
#define ut_fail(error, ...) \
	({ \
		ut_error_set(error, false, __VA_ARGS__); \
		false; \
	})
#define ut_fail_usage(error, ...) \
	({ \
		ut_error_set(error, true, __VA_ARGS__); \
		false; \
	})

#endif
