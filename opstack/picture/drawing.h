/* A subgraph as Graphviz's objects. */
#ifndef OPSTACK_PICTURE_DRAWING_H
#define OPSTACK_PICTURE_DRAWING_H

#include "opstack/picture/subgraph.h"

struct drawing_region {
	struct Agraph_s *cluster;
	char *title;
	unsigned layer;
};

struct drawing {
	struct report *report;
	struct subgraph subgraph;
	struct Agraph_s *graph;
	struct Agnode_s **nodes;
	UT_VECTOR(struct Agedge_s *) arcs;	  /* for each of the subgraph's */
	UT_VECTOR(struct drawing_region) regions; /* the outer ones first */
	struct Agraph_s **clusters;		  /* by image */
	struct GVC_s *context;			  /* once it is laid out */
	double largest_self;			  /* or the largest change */
	bool is_dot;
};

void drawing_create(struct drawing *drawing, struct report *report, bool is_dot);
void drawing_free(struct drawing *drawing);
bool drawing_lay_out(struct drawing *drawing);

/* Allocated: what a box calls a node. */
char *drawing_name(struct report *report, uint32_t node);
void drawing_set_text(const struct drawing *drawing, void *object, const char *name, const char *text);

#endif
