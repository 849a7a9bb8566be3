/* Code that is made at run time, and the runtimes that make it. */
#ifndef SYM_GENERATED_H
#define SYM_GENERATED_H

#include "libsym/sym.h"

enum sym_runtime { SYM_NO_RUNTIME, SYM_NODE, SYM_JVM, SYM_PYTHON, SYM_OLD_PYTHON, SYM_RUNTIME_COUNT };

/* The runtime whose program or library is called NAME. */
enum sym_runtime sym_runtime_named(const char *name);
/* Why a runtime's functions have no names, and how to record them; NULL for no runtime. */
const char *sym_runtime_advice(enum sym_runtime runtime);

bool sym_is_dump_name(const char *name);
/* Is it the name of a file that `perf inject -j` wrote? */
bool sym_is_injected_name(const char *name);

/* The allocated SYMBOL without the mark of the compiler that made this code; NULL if it has none. */
char *sym_without_tier(const char *symbol);

/* From `time` on, the code at `address` of a dump's image lies at `start` in the process. */
struct sym_code_load {
	uint64_t time, start, size, address;
};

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
