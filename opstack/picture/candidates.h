/* The functions that a graph may show, in the order in which they deserve a place. */
#ifndef OPSTACK_PICTURE_CANDIDATES_H
#define OPSTACK_PICTURE_CANDIDATES_H

#include "opstack/picture/caption.h"

struct candidate {
	uint32_t node;
	bool is_essential; /* shown with its own figures, whether it fits or not */
	bool is_filler;	   /* it tells little but its name */
	struct caption caption;
};

struct candidates {
	struct report *report;
	UT_VECTOR(struct candidate) list;
	uint32_t *numbers; /* for each node, its place in the list, or CG_NONE */
	double hottest;
};

struct candidate_limits {
	size_t telling, all; /* without and with the fillers */
};

struct candidates candidates_create(struct report *report, struct candidate_limits limits);
void candidates_free(struct candidates *candidates);

static inline const struct cg_node *candidate_node(const struct candidates *candidates, uint32_t number)
{
	return report_node(candidates->report, candidates->list.at[number].node);
}

#endif
