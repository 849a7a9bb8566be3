/* What a page can switch between: events, with or without wakers, and Xen's domains. */
#ifndef OPSTACK_PAGE_CHOICES_H
#define OPSTACK_PAGE_CHOICES_H

#include "opstack/report.h"

struct choices {
	UT_VECTOR(struct cg_query) queries; /* the report's own first; some may find no samples */
	size_t events_left_out, domains_left_out;
};

/* Free `queries.at`. */
struct choices choices_find(const struct report *report);

/* Adds the words of the report's command that choose its samples, for the page to add its own to. */
void choices_put_command(const struct report *report, struct ut_output *out);

#endif
