#include "libutil/error.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "libutil/progress.h"
#include "libutil/text.h"

void ut_error_set(struct ut_error *error, bool usage, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	char *message = ut_vformat(format, args);
	va_end(args);
	free(error->message);
	*error = (struct ut_error){message, usage};
}

int ut_error_finish(struct ut_error *error)
{
	ut_progress_stop();
	if (!error->message)
		return 0;
	ut_say("%s", error->message);
	free(error->message);
	error->message = NULL;
	return error->usage ? 2 : 1;
}

void ut_say(const char *format, ...)
{
	va_list args;
	va_start(args, format);
	UT_AUTO char *raw = ut_vformat(format, args);
	va_end(args);
	UT_AUTO char *line = ut_printable(raw);
	ut_progress_stop();
	fprintf(stderr, "%s: %s\n", program_invocation_short_name, line);
}
