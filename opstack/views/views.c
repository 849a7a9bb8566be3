#include "opstack/views/views.h"

#include "libcli/options.h"

enum {
	PICTURE = VIEW_COMPARES | VIEW_SHOWS_DIFFERENCES | VIEW_HAS_HEADER,
	TABLE = PICTURE | VIEW_SHOWS_EVENTS | VIEW_LISTS_ENTRIES,
	CHAINS = VIEW_COMPARES | VIEW_SHOWS_DIFFERENCES | VIEW_ROOTS_OWNERS | VIEW_HAS_HEADER,
	EXPORT = VIEW_SHOWS_DIFFERENCES | VIEW_SHOWS_EVENTS,
	LISTING = VIEW_LISTS_CODE | VIEW_LISTS_ENTRIES | VIEW_SHOWS_EVENTS | VIEW_HAS_HEADER,
};

static const struct view views[] = {
	{"calls", write_calls, 0.5, TABLE},
	{"flat", write_flat, 0.1, TABLE},
	{"tree", write_tree, 0.5, CHAINS | VIEW_SHOWS_EVENTS},
	{"paths", write_paths, 0, CHAINS},
	{"source", write_source, 1, LISTING | VIEW_COMPARES},
	{"asm", write_asm, 1, LISTING},
	{"timeline", write_timeline, 1, VIEW_SHOWS_TIMES | VIEW_HAS_HEADER},
	{"info", write_info, 0,
	 VIEW_SHOWS_DIFFERENCES | VIEW_SHOWS_EVENTS | VIEW_HAS_HEADER | VIEW_TAKES_CENSUS},
	{"opreport", write_opreport, 0, VIEW_LISTS_ENTRIES},
	{"html", write_page, 0.5, PICTURE | VIEW_EXPLORES},
	{"flame", write_flame, 0.05, PICTURE | VIEW_ROOTS_OWNERS},
	{"dot", write_picture, 0.5, PICTURE},
	{"svg", write_picture, 0.5, PICTURE},
	{"png", write_picture, 0.5, PICTURE | VIEW_IS_BINARY},
	{"pdf", write_picture, 0.5, PICTURE | VIEW_IS_BINARY},
	{"folded", write_folded, 0, VIEW_SHOWS_DIFFERENCES | VIEW_ROOTS_OWNERS | VIEW_EXPORTS_CHAINS},
	{"pprof", write_pprof, 0, EXPORT | VIEW_EXPORTS_CHAINS | VIEW_IS_BINARY},
	{"markdown", write_markdown, 0.5, TABLE & ~VIEW_SHOWS_EVENTS},
	{"json", write_json, 0, VIEW_COMPARES | VIEW_SHOWS_DIFFERENCES | VIEW_SHOWS_EVENTS},
	{"callgrind", write_callgrind, 0, EXPORT},
};

const struct view *view_named(const char *name, struct ut_error *error)
{
	const char *names[UT_COUNT(views) + 1] = {};
	for (size_t i = 0; i < UT_COUNT(views); i++)
		names[i] = views[i].name;
	unsigned choice;
	return cli_option_choice("--format", name, names, &choice, error) ? &views[choice] : nullptr;
}
