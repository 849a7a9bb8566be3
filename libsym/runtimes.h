/* What is known of each runtime: its files, its names, and how to record it. */
#ifndef SYM_RUNTIMES_H
#define SYM_RUNTIMES_H

enum sym_runtime { SYM_NO_RUNTIME, SYM_NODE, SYM_JVM, SYM_PYTHON, SYM_OLD_PYTHON, SYM_RUNTIME_COUNT };

/* The runtime whose program or library is called NAME. */
enum sym_runtime sym_runtime_named(const char *name);
/* Why a runtime's functions have no names, and how to record them; nullptr for no runtime. */
const char *sym_runtime_advice(enum sym_runtime runtime);

bool sym_is_dump_name(const char *name);
/* Is it the name of a file that `perf inject -j` wrote? */
bool sym_is_injected_name(const char *name);

/* The allocated SYMBOL without the mark of the compiler that made this code; nullptr if it has none. */
char *sym_without_tier(const char *symbol);

/* The parts of `JS:*f /app.js:1:2` or `py::f:/app.py`. The function ends one byte before the place. */
struct sym_script_name {
	const char *function, *place; /* both nullptr in any other name */
};
struct sym_script_name sym_split_script_name(const char *name);

#endif
