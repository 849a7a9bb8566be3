/* The heaviest way down through a subgraph. */
#ifndef OPSTACK_PICTURE_PATH_H
#define OPSTACK_PICTURE_PATH_H

#include "opstack/picture/subgraph.h"

/* Marks it as far as it carries weight, which may be not at all. */
void path_mark(struct subgraph *subgraph, const struct routes *routes);

#endif
