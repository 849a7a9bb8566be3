/* The views. A new one is a file and a row in views.c. */
#ifndef OPSTACK_VIEWS_H
#define OPSTACK_VIEWS_H

#include "opstack/report.h"

enum view_trait {
	VIEW_COMPARES = 1,
	VIEW_LISTS_ENTRIES = 2, /* so -i and -e choose entries, and change no figure */
	VIEW_HAS_HEADER = 4,	/* it is for people */
	VIEW_IS_BINARY = 8,
	VIEW_EXPORTS_CHAINS = 16,
};

typedef bool view_writer(struct report *report, struct ut_error *error);

struct view {
	const char *name;
	view_writer *write;
	double threshold; /* by default, in percent */
	unsigned traits;
	const char *file_names[3]; /* globs for -o */
};

const struct view *view_named(const char *name, struct ut_error *error);
/* The view that the name of an output file suggests. PATH may be NULL. */
const struct view *view_for_file(const char *path);

view_writer write_calls, write_flat, write_tree, write_paths, write_info, write_opreport, write_picture,
	write_flame, write_folded, write_callgrind, write_pprof, write_json;

#endif
