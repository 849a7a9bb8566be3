/* The lines that say what a report is of, and how far it can be trusted. */
#ifndef OPSTACK_HEADER_H
#define OPSTACK_HEADER_H

#include "libcli/advice.h"
#include "opstack/report.h"

/* Each is printable. *FIRST_PROBLEM, if given, is where those that tell of problems begin. */
cli_lines header_lines(const struct report *report, size_t *first_problem);

#endif
