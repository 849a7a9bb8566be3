/* The part of the graph that a picture shows, as boxes and the links between them. */
#ifndef OPSTACK_PICTURE_SUBGRAPH_H
#define OPSTACK_PICTURE_SUBGRAPH_H

#include "opstack/picture/arcs.h"

#define SUBGRAPH_GAP_MARK "\u2026 " /* before a name in a box: functions are left out above it */

constexpr double SUBGRAPH_LINE_HEIGHT = 1.2; /* by the font's size */

/* A function, whose figures it shows, below any that only pass the call on to it. */
struct box {
	ut_u32s members;	 /* candidates, the caller first */
	UT_VECTOR(char *) lines; /* one for each */
	double width, height;	 /* in pixels; the width is an estimate */
	double across;		 /* where it might be in its row, from 0 to 1 */
	uint32_t above;		 /* a box to stay below although no link says so, or CG_NONE */
	bool is_on_path;
};

struct link {
	struct arc arc;
	uint32_t from, to; /* boxes */
	unsigned least_rows;
	bool is_waking; /* it is no call */
	bool is_upward, is_on_path;
};

static inline uint32_t link_upper_end(const struct link *link)
{
	return link->is_upward ? link->to : link->from;
}

static inline uint32_t link_lower_end(const struct link *link)
{
	return link->is_upward ? link->from : link->to;
}

struct subgraph {
	const struct candidates *candidates;
	UT_VECTOR(struct box) boxes;
	UT_VECTOR(struct link) links; /* heaviest first */
	size_t function_count, direct_arc_count;
	bool has_gaps;	      /* within boxes */
	struct cg_count path; /* what runs along all of the marked path */
};

struct subgraph subgraph_create(const struct candidates *candidates, const bool *is_kept,
				const arc_list *arcs);
void subgraph_free(struct subgraph *subgraph);

static inline const struct candidate *subgraph_owner(const struct subgraph *subgraph, const struct box *box)
{
	return &subgraph->candidates->list.at[ut_last(&box->members)];
}

/* Then there is no time for more than a plain layout. */
static inline bool subgraph_is_large(const struct subgraph *subgraph)
{
	return subgraph->boxes.count > 150 || subgraph->links.count > 300;
}

#endif
