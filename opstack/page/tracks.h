/* A dataset's timeline: its cells, its tracks, the threads' states and the phases. */
#ifndef OPSTACK_PAGE_TRACKS_H
#define OPSTACK_PAGE_TRACKS_H

#include "opstack/page/dataset.h"
#include "opstack/page/tally.h"

/* It has no cells if there are no times, or if the sides of a comparison are of different ones. */
struct time_grid tracks_make_grid(const struct report *report);

/* COUNTS are of each thread. Returns the allocated track of each. */
uint32_t *tracks_add(struct dataset *dataset, const struct time_grid *grid, struct cg_count *counts);

#endif
