/* Puts a subgraph's boxes into rows. Graphviz alone would turn heavy arcs upwards to break cycles, and put
 * any number of boxes side by side. */
#ifndef OPSTACK_PICTURE_ROWS_H
#define OPSTACK_PICTURE_ROWS_H

#include "opstack/picture/subgraph.h"

enum { ROWS_GAP = 34, ROWS_BOX_GAP = 14 }; /* pixels between rows, and within one */

/* For sorting boxes. */
struct box_turn {
	uint64_t rank;
	uint32_t box;
};

/* Sets the boxes' `across` and `above`, and the links' `least_rows` and `is_upward`. Returns the height. */
double rows_arrange(struct subgraph *subgraph, double width);

#endif
