/* What a report's graph shows: what --nodes and -t ask for, or else as much as fits a screen. */
#ifndef OPSTACK_PICTURE_CHOICE_H
#define OPSTACK_PICTURE_CHOICE_H

#include "opstack/picture/subgraph.h"

enum { CHOICE_WIDTH = 1900, CHOICE_HEIGHT = 1080 }; /* of a screen, less a scroll bar */

struct choice {
	struct candidates candidates;
	struct subgraph subgraph;
	bool is_fitted;
};

/* See routes_create() for THINNING. */
void choice_create(struct choice *choice, struct report *report, unsigned thinning);
void choice_free(struct choice *choice);

#endif
