/* What a header says about a comparison. */
#ifndef OPSTACK_COMPARE_NOTES_H
#define OPSTACK_COMPARE_NOTES_H

#include "libcli/advice.h"
#include "opstack/report.h"

/* Allocated, such as "total +75% (1.21 s to 2.12 s)". */
char *comparison_headline(const struct report *report);
/* Adds how the sides were made comparable, and what is not. */
void comparison_add_notes(const struct report *report, cli_lines *lines);

/* Sets UNMATCHED to the selfs of the nodes that only one side has, in builds that differ. */
void comparison_find_unmatched(const struct cg_figures *figures, struct cg_count *unmatched);

#endif
