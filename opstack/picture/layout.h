/* Where Graphviz puts the boxes and the arcs of a report's graph, for a view that draws them itself. */
#ifndef OPSTACK_PICTURE_LAYOUT_H
#define OPSTACK_PICTURE_LAYOUT_H

#include "opstack/report.h"

/* In pixels, from the top left. */
struct layout_point {
	double x, y;
};

struct layout_area {
	struct layout_point corner, size;
};

/* It has room for a line with each node's name, and then for the last one's total and self. The others'
 * totals are within 5% of that one's, and their selfs are below the threshold. */
struct layout_box {
	struct layout_area area; /* a waker's arcs end at the ellipse within it */
	double font_size;
	ut_u32s nodes;	/* several for a run that only passes the call on, the caller first */
	ut_words lines; /* printable and allocated: those names, abridged, and the image where it changes */
};

struct layout_arc {
	uint32_t caller, callee; /* nodes */
	bool is_indirect;	 /* it stands for calls through nodes that no box has */
	bool has_label;		 /* with room for "12.3%" in a font of 12 pixels, around its middle */
	struct layout_point label, tip;
	UT_VECTOR(struct layout_point) curve; /* a start, and three points for each cubic piece */
};

/* Around the boxes of a part of a Xen system. */
struct layout_region {
	struct layout_area area;
	char *title; /* printable */
};

struct layout {
	struct layout_point size;
	UT_VECTOR(struct layout_region) regions;
	UT_VECTOR(struct layout_box) boxes;
	UT_VECTOR(struct layout_arc) arcs;
};

/* The svg view's graph, without its notes. Empty if Graphviz fails. Not for two threads at once. It has no
 * figures, so it can do with a part of the samples; see cg_visit_samples() for THINNING. */
struct layout layout_create(struct report *report, unsigned thinning);
void layout_free(struct layout *layout);

#endif
