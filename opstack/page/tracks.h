/* A dataset's timeline: its tracks, the threads' states and the phases. */
#ifndef OPSTACK_PAGE_TRACKS_H
#define OPSTACK_PAGE_TRACKS_H

#include "opstack/page/dataset.h"

/* COUNTS are of each thread. Returns the allocated track of each. */
uint32_t *tracks_add(struct dataset *dataset, struct cg_count *counts);

#endif
