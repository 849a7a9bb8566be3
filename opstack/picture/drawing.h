/* A subgraph as Graphviz's objects. */
#ifndef OPSTACK_PICTURE_DRAWING_H
#define OPSTACK_PICTURE_DRAWING_H

#include <graphviz/gvc.h>

#include "opstack/picture/subgraph.h"

struct drawing_region {
	Agraph_t *cluster;
	char *title;
};

struct drawing {
	const struct subgraph *subgraph;
	Agraph_t *graph;
	UT_VECTOR(Agnode_t *) boxes; /* one for each of the subgraph's */
	UT_VECTOR(Agedge_t *) links; /* likewise */
	UT_VECTOR(struct drawing_region) regions;
	GVC_t *context; /* once it is laid out */
	bool is_dot;	/* it is for a file, which Graphviz lays out later and alone */
};

struct drawing drawing_create(const struct subgraph *subgraph, bool is_dot);
void drawing_free(struct drawing *drawing);

/* Sets an attribute of the graph. A carriage return ends a line that is flush left. */
void drawing_set(const struct drawing *drawing, const char *name, const char *text);

bool drawing_lay_out(struct drawing *drawing);

static inline pointf drawing_size(const struct drawing *drawing)
{
	boxf whole = GD_bb(drawing->graph);
	return (pointf){whole.UR.x - whole.LL.x, whole.UR.y - whole.LL.y};
}

static inline boxf drawing_around(pointf middle, double width, double height)
{
	return (boxf){{middle.x - width / 2, middle.y - height / 2},
		      {middle.x + width / 2, middle.y + height / 2}};
}

static inline boxf drawing_box_of(Agnode_t *box)
{
	return drawing_around(ND_coord(box), ND_width(box) * POINTS_PER_INCH,
			      ND_height(box) * POINTS_PER_INCH);
}

/* nullptr if Graphviz found no route. */
static inline const bezier *drawing_curve_of(Agedge_t *link)
{
	return ED_spl(link) && ED_spl(link)->size ? ED_spl(link)->list : nullptr;
}

/* Graphviz's own labels double its rows and still lie across arcs, so they serve only where labels_place()
 * cannot. Otherwise an arc has a head label, which is left to be moved. */
static inline bool drawing_leaves_labels(const struct drawing *drawing)
{
	return !drawing->is_dot && !subgraph_is_large(drawing->subgraph);
}

#endif
