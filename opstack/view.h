/* What is to be known about a view. */
#ifndef OPSTACK_VIEW_H
#define OPSTACK_VIEW_H

#include "libutil/error.h"

struct report;

enum view_trait {
	VIEW_COMPARES = 1,
	VIEW_LISTS_ENTRIES = 2, /* so -i and -e choose entries, and change no figure */
	VIEW_HAS_HEADER = 4,	/* it is for people */
	VIEW_IS_BINARY = 8,
	VIEW_EXPORTS_CHAINS = 16,
	VIEW_TAKES_CENSUS = 32,
	VIEW_LISTS_CODE = 64,
	VIEW_SHOWS_DIFFERENCES = 128,
	VIEW_SHOWS_EVENTS = 256, /* several */
	VIEW_ROOTS_OWNERS = 512,
	VIEW_SHOWS_TIMES = 1024,
	VIEW_EXPLORES = 2048, /* it shows whatever the inputs have: each event, times and code */
};

typedef bool view_writer(struct report *report, struct ut_error *error);

struct view {
	const char *name;
	view_writer *write;
	double threshold; /* by default, in percent */
	unsigned traits;
};

view_writer write_calls, write_flat, write_tree, write_paths, write_timeline, write_source, write_asm,
	write_info, write_opreport, write_picture, write_flame, write_folded, write_callgrind, write_pprof,
	write_json, write_markdown, write_page;

#endif
