/* Which frame of a wait is the program's own call. */
#ifndef OPSTACK_WAITS_STANDINGS_H
#define OPSTACK_WAITS_STANDINGS_H

#include "opstack/report.h"

/* How well a node says where the program is. */
enum standing { OF_WAKER, OF_MARKER, OF_KERNEL, OF_RUNTIME, OF_PROGRAM };

/* Allocated. */
uint8_t *standings_of_nodes(const struct report *report);
/* How many of the visit's nodes are a waker's, with the frame that names it. */
size_t standings_waker_depth(const uint8_t *standings, const struct cg_visit *visit);
/* The position of the innermost of the best NODES from FIRST to before END. */
size_t standings_find_site(const uint8_t *standings, const uint32_t *nodes, size_t first, size_t end);

#endif
