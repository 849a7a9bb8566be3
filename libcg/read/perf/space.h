/* Address spaces that keep their history. A space is a number that never changes its meaning; adding
 * a mapping gives a new one, and shares most of its memory with the old. So a fork costs nothing,
 * and samples need not be sorted: each is looked up in the space of its own time. */
#ifndef CG_PERF_SPACE_H
#define CG_PERF_SPACE_H

#include "libsym/sym.h"

struct pf_mapping {
	struct sym_image *image;
	uint64_t shift;	 /* added to an address, it gives the image's */
	uint32_t number; /* for the space's user: of a program, or of a load */
};

/* Space 0 is empty. */
struct pf_spaces {
	UT_VECTOR(struct pf_boundary) boundaries;
	UT_VECTOR(struct pf_mapping) mappings;
	uint32_t first_unshared;
};

/* SPACE with [START, END) given to MAPPING, or left empty if that is nullptr. */
uint32_t pf_space_map(struct pf_spaces *spaces, uint32_t space, uint64_t start, uint64_t end,
		      const struct pf_mapping *mapping);
const struct pf_mapping *pf_space_find(const struct pf_spaces *spaces, uint32_t space, uint64_t address);
/* Where the highest mapping ends. */
uint64_t pf_space_end(const struct pf_spaces *spaces, uint32_t space);
bool pf_space_is_free(const struct pf_spaces *spaces, uint32_t space, uint64_t start, uint64_t end);
void pf_spaces_free(struct pf_spaces *spaces);

#endif
