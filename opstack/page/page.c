/* The html view. */
#include "opstack/header.h"

bool write_page(struct report *report, struct ut_error *error)
{
	(void)error;
	cli_lines lines = header_lines(report, NULL);
	ut_puts(report->out, "<!doctype html>\n<meta charset=\"utf-8\">\n<pre>\n");
	ut_each (line, &lines) {
		for (const char *at = *line; *at; at++)
			ut_printf(report->out, strchr("<&", *at) ? "&#%d;" : "%c", *at);
		ut_putc(report->out, '\n');
	}
	cli_lines_free(&lines);
	return true;
}
