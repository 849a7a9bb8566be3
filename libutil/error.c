#include "libutil/error.h"

#include <stdlib.h>

void ut_error_set(struct ut_error *error, bool usage, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	char *message = ut_vformat(format, args);
	va_end(args);
	free(error->message);
	*error = (struct ut_error){message, usage};
}
