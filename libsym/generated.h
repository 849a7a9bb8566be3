/* What tells where generated code lies in a process. */
#ifndef SYM_GENERATED_H
#define SYM_GENERATED_H

#include "libsym/code_load.h"
#include "libsym/sym.h"

struct sym_loads {
	const struct sym_code_load *at; /* by time */
	size_t count;
	bool is_damaged;
	bool counts_cycles; /* rather than CLOCK_MONOTONIC */
};

/* For an image with SYM_DUMPED. */
struct sym_loads sym_image_loads(struct sym_image *image);

/* Does the loader bring in LIBRARY for PROGRAM, so that it is never unloaded? */
bool sym_image_needs(struct sym_image *program, const struct sym_image *library);

#endif
