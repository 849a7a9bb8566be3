/* What leads from a table of functions on to a listing. */
#ifndef OPSTACK_LISTING_LEAD_H
#define OPSTACK_LISTING_LEAD_H

#include "opstack/details.h"
#include "opstack/table.h"

enum { LEAD_FUNCTIONS = 10 };

/* With -g or --inline, the lines of the first of the ENTRIES; otherwise all is zero. */
struct details lead_lines(const struct report *report, const struct entries *entries);
/* Ends a row with the node's name, and with its hottest line in MEASURE if LINES has it. */
void lead_end_row(struct table *table, uint32_t node, enum style style, const struct details *lines,
		  unsigned measure);
/* A line with the command that annotates the first of the ENTRIES that can be, if there is one; and one
 * with the command for a Python program's own functions. */
void lead_put_command(struct report *report, const struct entries *entries);

#endif
