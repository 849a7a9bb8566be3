/* The few call chains that explain most of a comparison's change. */
#ifndef OPSTACK_COMPARE_CAUSES_H
#define OPSTACK_COMPARE_CAUSES_H

#include "opstack/report.h"

enum { CAUSE_CALLERS = 6 };

/* No sample is in two of them. */
struct cause {
	uint32_t node;
	uint32_t callers[CAUSE_CALLERS + 1]; /* through which most of the change came, from the nearest on */
	size_t caller_count;
	struct cg_count counts[CG_COMPARED];
};
typedef UT_VECTOR(struct cause) cause_list;

/* The largest first; none if all is noise. Free `at`. */
cause_list causes_find(const struct report *report);

/* Such as "grew", or "is new". */
const char *cause_verb(const struct report *report, const struct cause *cause);

#define NO_CAUSES "No function has changed beyond the noise."

#endif
