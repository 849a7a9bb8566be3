#include "opstack/views/views.h"

#include <fnmatch.h>

#include "libcli/options.h"
#include "libutil/text.h"

enum {
	PICTURE = VIEW_COMPARES | VIEW_SHOWS_DIFFERENCES | VIEW_HAS_HEADER,
	TABLE = PICTURE | VIEW_SHOWS_EVENTS | VIEW_LISTS_ENTRIES,
	CHAINS = VIEW_COMPARES | VIEW_SHOWS_DIFFERENCES | VIEW_ROOTS_OWNERS | VIEW_HAS_HEADER,
	EXPORT = VIEW_SHOWS_DIFFERENCES | VIEW_SHOWS_EVENTS,
	LISTING = VIEW_LISTS_CODE | VIEW_LISTS_ENTRIES | VIEW_SHOWS_EVENTS | VIEW_HAS_HEADER,
};

static const struct view views[] = {
	{"calls", write_calls, 0.5, TABLE, {NULL}},
	{"flat", write_flat, 0.1, TABLE, {NULL}},
	{"tree", write_tree, 0.5, CHAINS | VIEW_SHOWS_EVENTS, {NULL}},
	{"paths", write_paths, 0, CHAINS, {NULL}},
	{"source", write_source, 1, LISTING | VIEW_COMPARES, {NULL}},
	{"asm", write_asm, 1, LISTING, {NULL}},
	{"timeline", write_timeline, 1, VIEW_SHOWS_TIMES | VIEW_HAS_HEADER, {NULL}},
	{"info",
	 write_info,
	 0,
	 VIEW_SHOWS_DIFFERENCES | VIEW_SHOWS_EVENTS | VIEW_HAS_HEADER | VIEW_TAKES_CENSUS,
	 {NULL}},
	{"opreport", write_opreport, 0, VIEW_LISTS_ENTRIES, {NULL}},
	{"html", write_page, 0.5, PICTURE | VIEW_EXPLORES, {"*.html", "*.htm"}},
	{"flame", write_flame, 0.05, PICTURE | VIEW_ROOTS_OWNERS, {"*.flame.svg", "*.flame"}},
	{"dot", write_picture, 0.5, PICTURE, {"*.dot", "*.gv"}},
	{"svg", write_picture, 0.5, PICTURE, {"*.svg"}},
	{"png", write_picture, 0.5, PICTURE | VIEW_IS_BINARY, {"*.png"}},
	{"pdf", write_picture, 0.5, PICTURE | VIEW_IS_BINARY, {"*.pdf"}},
	{"folded",
	 write_folded,
	 0,
	 VIEW_SHOWS_DIFFERENCES | VIEW_ROOTS_OWNERS | VIEW_EXPORTS_CHAINS,
	 {"*.folded", "*.collapsed"}},
	{"pprof",
	 write_pprof,
	 0,
	 EXPORT | VIEW_EXPORTS_CHAINS | VIEW_IS_BINARY,
	 {"*.pprof", "*.pb.gz", "*.pprof.gz"}},
	{"markdown", write_markdown, 0.5, TABLE & ~VIEW_SHOWS_EVENTS, {"*.md", "*.markdown"}},
	{"json", write_json, 0, VIEW_COMPARES | VIEW_SHOWS_DIFFERENCES | VIEW_SHOWS_EVENTS, {"*.json"}},
	{"callgrind", write_callgrind, 0, EXPORT, {"*.callgrind", "callgrind.out*"}},
};

const struct view *view_named(const char *name, struct ut_error *error)
{
	const char *names[UT_COUNT(views) + 1] = {0};
	for (size_t i = 0; i < UT_COUNT(views); i++)
		names[i] = views[i].name;
	unsigned choice;
	return cli_option_choice("--format", name, names, &choice, error) ? &views[choice] : NULL;
}

const struct view *view_for_file(const char *path)
{
	for (const struct view *view = views; path && view < views + UT_COUNT(views); view++)
		for (size_t i = 0; i < UT_COUNT(view->file_names) && view->file_names[i]; i++)
			if (!fnmatch(view->file_names[i], ut_base_name(path), FNM_CASEFOLD))
				return view;
	return views;
}
