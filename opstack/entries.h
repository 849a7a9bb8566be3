/* Which nodes a table lists, and in which order. */
#ifndef OPSTACK_ENTRIES_H
#define OPSTACK_ENTRIES_H

#include "opstack/report.h"

enum entry_basis {
	BY_TOTAL,
	BY_SELF,
	BY_SELF_OR_ZERO, /* nodes without samples of their own too */
};

struct entry {
	uint64_t rank;
	uint32_t node;
};

struct entries {
	UT_VECTOR(struct entry) shown;
	size_t below_threshold;
	struct cg_count self_below_threshold;
};

/* Is the total the first figure that -s names? Then a view of selfs chooses by that instead. */
bool entries_go_by_total(const struct report *report);
/* Applies the threshold, -i and -e; heaviest first. Free `shown.at`. */
struct entries entries_choose(struct report *report, enum entry_basis basis, double threshold);
/* Puts first the selfs that are heaviest in any event, rather than in the first. */
void entries_rank_by_any_event(const struct report *report, struct entries *entries);
/* Applies -s and -r. */
void entries_sort(struct report *report, struct entries *entries);
/* For each entry and measure, the sum of the selfs up to and with its own; allocated. */
struct cg_count *entries_running_totals(const struct report *report, const struct entries *entries);

#endif
