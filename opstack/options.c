#include "opstack/options.h"

#include "libcg/read/loader.h"
#include "libutil/text.h"
#include "opstack/views/views.h"

static const char usage[] = "Examples:\n"
			    "  perf record -g ./prog && opstack     where the time goes, and who calls it\n"
			    "  opstack /your/binary                 only that program, with its libraries\n"
			    "  opstack -o hot.svg                   the call graph as a picture\n"
			    "  opstack --format=flame -o flame.svg  a flame graph\n"
			    "  opstack --format=tree --focus=parse  the call tree through one function\n"
			    "  opstack --base=old.data new.data     what changed\n"
			    "\n"
			    "Usage: opstack [OPTION]... [PROFILE]... [SPEC]... [IMAGE]...\n"
			    "Reports on sampled call graphs from perf, OProfile, pprof and folded stacks.\n"
			    "With no PROFILE: the newer of ./perf.data and ./oprofile_data.\n";

enum {
	FORMAT = UT_LONG_OPTION,
	GROUP_BY,
	CLASSES,
	SEPARATE,
	LAYER,
	INLINE,
	INVERTED,
	NODES,
	BASE,
	FOCUS,
	IGNORE,
	HIDE
};

static const struct ut_option table[] = {
	{"format", FORMAT, "VIEW",
	 "calls (default), flat, tree, paths, info, dot,\nsvg, png, pdf, flame, folded, callgrind, "
	 "pprof,\nopreport, json; or by the ending of -o"},
	{"callgraph", 'c', NULL, "--format=calls"},
	{"symbols", 'l', NULL, "--format=flat"},
	{"group-by", GROUP_BY, "KIND", "function (default), line, file, object,\ndirectory, image, domain"},
	{"classes", CLASSES, "FILE", "group by your own classes"},
	{"separate", SEPARATE, "LIST", "keep cpu, tid, tgid or app apart"},
	{"merge", 'm', "LIST", "accepted; merging is the default"},
	{"inline", INLINE, NULL, "show inlined calls"},
	{"focus", FOCUS, "RE", "keep the stacks through matching functions"},
	{"ignore", IGNORE, "RE", "drop the stacks through them"},
	{"hide", HIDE, "RE", "drop their frames, and join the neighbours"},
	{"layer", LAYER, "LIST", "keep only xen, kernel, modules or apps"},
	{"exclude-dependent", 'x', NULL, "leave out libraries and the kernel"},
	{"include-symbols", 'i', "LIST", "only these functions"},
	{"exclude-symbols", 'e', "LIST", "all but these functions"},
	{"base", BASE, "PROFILE", "compare with PROFILE; or write { OLD } { NEW }"},
	{"inverted", INVERTED, NULL, "start the tree or flame graph at the leaves"},
	{"nodes", NODES, "N", "nodes in a graph (80), chains in paths (20);\n0 for all"},
	{"sort", 's', "LIST", "sample, image, app-name, symbol, debug, vma"},
	{"reverse-sort", 'r', NULL, "reverse the order"},
	{"demangle", 'D', "STYLE", "none, normal (default) or smart"},
	{"debug-info", 'g', NULL, "add each function's file and line"},
	{"show-address", 'w', NULL, "add each function's address"},
	{"long-filenames", 'f', NULL, "show whole paths"},
	{"no-header", 'n', NULL, "print no header"},
	{"accumulated", 'a', NULL, "add running totals"},
	{"global-percent", '%', NULL, "in opreport, percentages of the whole profile"},
	{0},
};

static bool set_sort_keys(struct options *options, const char *list, struct ut_error *error)
{
	static const char *const keys[] = {"sample", "image", "app-name", "symbol", "debug", "vma", NULL};
	UT_AUTO char *copy = ut_strdup(list);
	for (char *rest = copy, *word; (word = strsep(&rest, ","));) {
		unsigned key;
		if (!ut_option_choice("--sort", word, keys, &key, error))
			return false;
		ut_push(&options->sort_keys, key);
	}
	return true;
}

/* The whole argument counts as a name too, since a C++ name holds commas. */
static bool add_symbols(struct cg_request *request, ut_words *list, const char *argument)
{
	ut_push(list, argument);
	ut_split_list(argument, &request->strings, list);
	return true;
}

static bool apply(void *target, int id, const char *argument, struct ut_error *error)
{
	static const char *const styles[] = {"none", "normal", "smart", NULL};
	static const char *const merges[] = {"cpu", "tid", "tgid", "lib", "unitmask", "all", NULL};
	struct options *options = target;
	struct cg_request *request = &options->request;
	unsigned merged = 0;
	switch (id) {
	case FORMAT: return (options->view = view_named(argument, error));
	case 'c': return (options->view = view_named("calls", error));
	case 'l': return options->view || (options->view = view_named("flat", error));
	case GROUP_BY:
		return ut_option_choice("--group-by", argument, cg_grouping_names, &request->group_by, error);
	case CLASSES: options->classes = argument; return true;
	case SEPARATE:
		return ut_option_choices("--separate", argument, cg_separation_names, &request->separate,
					 error);
	case 'm': return ut_option_choices("--merge", argument, merges, &merged, error);
	case INLINE: request->expands_inlines = true; return true;
	case FOCUS:
	case IGNORE:
	case HIDE: ut_push(&request->patterns[CG_FOCUS + id - FOCUS], argument); return true;
	case LAYER: return ut_option_choices("--layer", argument, sym_layer_names, &request->layers, error);
	case 'x': request->excludes_dependent = true; return true;
	case 'i':
		if (ut_ends_with(argument, "perf.data") || cg_is_profile(argument))
			return ut_fail_usage(error,
					     "-i is --include-symbols here, as in opreport; to read that "
					     "profile, type: opstack %s",
					     argument);
		return add_symbols(request, &request->kept_symbols, argument);
	case 'e': return add_symbols(request, &request->dropped_symbols, argument);
	case BASE: ut_push(&request->bases, argument); return true;
	case INVERTED: options->is_inverted = true; return true;
	case NODES:
		options->has_nodes = true;
		return ut_option_number("--nodes", argument, 0, INT32_MAX, &options->nodes, error);
	case 's': return set_sort_keys(options, argument, error);
	case 'r': options->is_reversed = true; return true;
	case 'D': return ut_option_choice("--demangle", argument, styles, &request->demangling, error);
	case 'g': request->wants_locations = true; return true;
	case 'w': options->shows_addresses = true; return true;
	case 'f': request->long_filenames = true; return true;
	case 'n': options->omits_header = true; return true;
	case 'a': options->accumulates = true; return true;
	default: options->has_global_percent = true; return true;
	}
}

static bool reconcile(struct options *options, struct ut_error *error)
{
	struct cg_request *request = &options->request;
	if (!options->view)
		options->view = view_for_file(request->output);
	request->can_compare = options->view->traits & VIEW_COMPARES;
	if (request->side_count > 1 && !request->can_compare)
		return ut_fail_usage(error,
				     "--format=%s cannot show a comparison; use calls, flat, dot, svg, png, "
				     "pdf, flame or json",
				     options->view->name);
	if (options->classes && request->group_by != CG_BY_FUNCTION)
		return ut_fail_usage(error, "--classes is a grouping of its own; leave out --group-by");
	if (options->classes && !cg_classes_read(&request->classes, options->classes, error))
		return false;
	if (options->classes)
		request->group_by = CG_BY_CLASS;
	if (options->view->traits & VIEW_LISTS_ENTRIES) {
		options->kept_entries = request->kept_symbols;
		options->dropped_entries = request->dropped_symbols;
		request->kept_symbols = request->dropped_symbols = (ut_words){0};
	}
	request->symbols.wants_dwarf =
		request->expands_inlines || request->wants_locations || request->classes.uses_objects ||
		(request->group_by >= CG_BY_LINE && request->group_by <= CG_BY_DIRECTORY);
	return true;
}

bool options_parse(struct options *options, int argc, char **argv, bool *is_done, struct ut_error *error)
{
	const struct cg_tool tool = {usage, {"Views", table, apply, options}};
	return cg_request_parse(&options->request, &tool, argc, argv, is_done, error) &&
	       (*is_done || reconcile(options, error));
}

void options_free(struct options *options)
{
	cg_request_free(&options->request);
	free(options->sort_keys.at);
	free(options->kept_entries.at);
	free(options->dropped_entries.at);
}
