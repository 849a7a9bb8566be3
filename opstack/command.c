#include "opstack/command.h"

#include "libcli/endings.h"
#include "libutil/text.h"
#include "opstack/views/views.h"

static const char usage[] =
	"Examples:\n"
	"  opstack --run ./prog                 where the time goes, and who calls it\n"
	"  opstack --event=wall --run ./prog    and what it waits for\n"
	"  opstack --format=source -i parse     which line, in the last recording\n"
	"  opstack -o report.html               a page; or .svg, .flame.svg, .json, ...\n"
	"\n"
	"Usage: opstack [OPTION]... [PROFILE]... [SPEC]... [IMAGE]... [--run COMMAND...]\n";

enum {
	FORMAT = CLI_LONG_OPTION,
	RUN,
	GROUP_BY,
	CLASSES,
	SEPARATE,
	LAYER,
	INLINE,
	WAKERS,
	INVERTED,
	FOLD_RECURSION,
	NODES,
	BASE,
	NORMALIZE,
	RUNS,
	FAIL_ABOVE,
	FOCUS,
	IGNORE,
	HIDE,
	SHOW,
	ALLOW_NO_MATCH,
	SOURCE_PATH,
	NO_SOURCE,
};

enum { MOST_GATE_PERCENT = 1'000'000 };

static const struct cli_option table[] = {
	{"run", RUN, "COMMAND", "record COMMAND with perf first; ends the options", CLI_EVERYDAY,
	 CLI_TAKES_THE_REST},
	{"format", FORMAT, "VIEW",
	 "calls (default), flat, tree, paths, source, asm,\ntimeline, info, flame, svg, html, json; see "
	 "below",
	 CLI_EVERYDAY, CLI_OF_ONE_REPORT},
	{"symbols", 'l', nullptr, "a line for each function (--format=flat)", CLI_EVERYDAY,
	 CLI_OF_ONE_REPORT},
	{"sort", 's', "LIST", "self, total, symbol, image, app-name, debug, vma", CLI_EVERYDAY,
	 CLI_OF_ONE_REPORT},
	{"include-symbols", 'i', "LIST", "only these functions", CLI_EVERYDAY, CLI_OF_ONE_REPORT},
	{"focus", FOCUS, "RE", "keep the stacks through matching functions", CLI_EVERYDAY},
	{"ignore", IGNORE, "RE", "drop the stacks through them", CLI_EVERYDAY},
	{"hide", HIDE, "RE", "drop their frames, and join the neighbours", CLI_EVERYDAY},
	{"show", SHOW, "RE", "keep only their frames", CLI_EVERYDAY},
	{"base", BASE, "PROFILE", "what changed since PROFILE; or { OLD } { NEW }", CLI_EVERYDAY},

	{"group-by", GROUP_BY, "KIND",
	 "function (default), instruction, line, file,\nobject, directory, image, domain, layer,\nthread, "
	 "process",
	 CLI_ON_VIEWS},
	{"classes", CLASSES, "FILE", "group by your own classes", CLI_ON_VIEWS},
	{"separate", SEPARATE, "LIST", "keep cpu, tid, tgid or app apart", CLI_ON_VIEWS},
	{"inline", INLINE, nullptr, "show inlined calls", CLI_ON_VIEWS, CLI_OF_ONE_REPORT},
	{"wakers", WAKERS, nullptr, "follow each wait into the code that ended it", CLI_ON_VIEWS},
	{"inverted", INVERTED, nullptr, "start the tree or flame graph at the leaves", CLI_ON_VIEWS,
	 CLI_OF_ONE_REPORT},
	{"fold-recursion", FOLD_RECURSION, nullptr, "have each function once in a chain", CLI_ON_VIEWS,
	 CLI_OF_ONE_REPORT},
	{"nodes", NODES, "N",
	 "how many nodes in a graph, chains in paths,\nthreads in a timeline or functions in a\nlisting; 0 "
	 "for all",
	 CLI_ON_VIEWS, CLI_OF_ONE_REPORT},
	{"reverse-sort", 'r', nullptr, "reverse the order", CLI_ON_VIEWS, CLI_OF_ONE_REPORT},
	{"demangle", 'D', "STYLE", "short (default), normal (whole), smart or none", CLI_ON_VIEWS},
	{"debug-info", 'g', nullptr, "add each function's file and line", CLI_ON_VIEWS, CLI_OF_ONE_REPORT},
	{"show-address", 'w', nullptr, "add each function's address", CLI_ON_VIEWS, CLI_OF_ONE_REPORT},
	{"accumulated", 'a', nullptr, "add running totals", CLI_ON_VIEWS, CLI_OF_ONE_REPORT},
	{"long-filenames", 'f', nullptr, "show whole paths", CLI_ON_VIEWS},
	{"no-header", 'n', nullptr, "print no header", CLI_ON_VIEWS},

	{"exclude-symbols", 'e', "LIST", "all but these functions", CLI_ON_SAMPLES, CLI_OF_ONE_REPORT},
	{"exclude-dependent", 'x', nullptr, "leave out libraries and the kernel", CLI_ON_SAMPLES},
	{"layer", LAYER, "LIST", "keep only user (apps), kernel, modules or xen", CLI_ON_SAMPLES},
	{"allow-no-match", ALLOW_NO_MATCH, nullptr, "accept a filter that matches nothing", CLI_ON_SAMPLES},

	{"runs", RUNS, nullptr, "each input is one run: compare their means", CLI_ON_COMPARING},
	{"normalize", NORMALIZE, nullptr, "compare shares rather than amounts", CLI_ON_COMPARING},
	{"fail-above", FAIL_ABOVE, "PCT",
	 "exit with 3 if the whole, or a function of\n-i, has grown by more than PCT percent",
	 CLI_ON_COMPARING, CLI_OF_ONE_REPORT},

	{"source-path", SOURCE_PATH, "DIR", "where the sources are now; or OLD=NEW", CLI_ON_FILES},
	{"no-source", NO_SOURCE, nullptr, "give line numbers, but no source text", CLI_ON_FILES},

	{"callgraph", 'c', nullptr, "--format=calls", CLI_ON_OPROFILE, CLI_OF_ONE_REPORT},
	{"merge", 'm', "LIST", "accepted; merging is the default", CLI_ON_OPROFILE},
	{"global-percent", '%', nullptr, "in opreport, percentages of the whole profile", CLI_ON_OPROFILE},
	{},
};

static bool set_sort_keys(struct options *options, const char *list, struct ut_error *error)
{
	static const char *const keys[] = {
		[SORT_SELF] = "self",	   [SORT_TOTAL] = "total",  [SORT_SAMPLE] = "sample",
		[SORT_IMAGE] = "image",	   [SORT_APP] = "app-name", [SORT_SYMBOL] = "symbol",
		[SORT_LOCATION] = "debug", [SORT_ADDRESS] = "vma",  nullptr};
	UT_AUTO char *copy = ut_strdup(list);
	for (char *rest = copy, *word; (word = strsep(&rest, ","));) {
		unsigned key;
		if (!cli_option_choice("--sort", word, keys, &key, error))
			return false;
		ut_push(&options->sort_keys, key);
	}
	return true;
}

static bool set_grouping(struct cg_query *query, const char *word, struct ut_error *error)
{
	static const enum cg_grouping offered[] = {
		CG_BY_FUNCTION, CG_BY_INSTRUCTION, CG_BY_LINE,	CG_BY_FILE,   CG_BY_OBJECT, CG_BY_DIRECTORY,
		CG_BY_IMAGE,	CG_BY_DOMAIN,	   CG_BY_LAYER, CG_BY_THREAD, CG_BY_PROCESS};
	const char *names[UT_COUNT(offered) + 1] = {};
	for (size_t i = 0; i < UT_COUNT(offered); i++)
		names[i] = cg_groupings[offered[i]].name;
	unsigned choice;
	if (!cli_option_choice("--group-by", word, names, &choice, error))
		return false;
	query->group_by = offered[choice];
	return true;
}

static bool set_layers(struct cg_query *query, const char *list, struct ut_error *error)
{
	enum { USER = SYM_LAYER_COUNT };
	const char *names[USER + 2] = {[USER] = "user"};
	memcpy(names, sym_layer_names, SYM_LAYER_COUNT * sizeof(*names));
	unsigned layers = 0;
	if (!cli_option_choices("--layer", list, names, &layers, error))
		return false;
	query->layers |= (layers & ~(1U << USER)) | (layers >> USER) << SYM_APPS;
	return true;
}

static bool set_demangling(struct options *options, const char *word, struct ut_error *error)
{
	enum { SHORT = SYM_DEMANGLE_SMART + 1 };
	static const char *const styles[] = {[SYM_DEMANGLE_NONE] = "none",
					     [SYM_DEMANGLE_NORMAL] = "normal",
					     [SYM_DEMANGLE_SMART] = "smart",
					     [SHORT] = "short",
					     nullptr};
	unsigned style;
	if (!cli_option_choice("--demangle", word, styles, &style, error))
		return false;
	options->shows_whole_names = style != SHORT;
	options->request.query.demangling = style == SHORT ? SYM_DEMANGLE_NORMAL : style;
	return true;
}

/* The whole argument counts as a name too, since a C++ name holds commas. */
static bool add_symbols(struct options *options, unsigned filter, const char *argument)
{
	struct cli_request *request = &options->request;
	ut_words *list =
		filter == CG_KEPT_SYMBOLS ? &request->query.kept_symbols : &request->query.dropped_symbols;
	ut_push(&options->symbol_arguments[filter - CG_PATTERNS], argument);
	ut_push(list, argument);
	ut_split_list(argument, &request->strings, list);
	return true;
}

static bool apply(void *target, int id, const char *argument, struct ut_error *error)
{
	static const char *const separations[] = {[CG_APART_CPU] = "cpu",
						  [CG_APART_THREAD] = "tid",
						  [CG_APART_PROCESS] = "tgid",
						  [CG_APART_APP] = "app",
						  nullptr};
	static const char *const merges[] = {"cpu", "tid", "tgid", "lib", "unitmask", "all", nullptr};
	struct options *options = target;
	struct cli_request *request = &options->request;
	unsigned merged = 0;
	switch (id) {
	case RUN: ut_push(&options->command, argument); return true;
	case FORMAT: return (options->view = view_named(argument, error));
	case 'c': return (options->view = view_named("calls", error));
	case 'l': return options->view || (options->view = view_named("flat", error));
	case GROUP_BY: return set_grouping(&request->query, argument, error);
	case CLASSES: options->classes_path = argument; return true;
	case SEPARATE:
		return cli_option_choices("--separate", argument, separations, &request->query.separate,
					  error);
	case 'm': return cli_option_choices("--merge", argument, merges, &merged, error);
	case INLINE: request->query.expands_inlines = true; return true;
	case WAKERS: request->query.wants_wakers = true; return true;
	case FOCUS: ut_push(&request->query.patterns[CG_FOCUS], argument); return true;
	case IGNORE: ut_push(&request->query.patterns[CG_IGNORE], argument); return true;
	case HIDE: ut_push(&request->query.patterns[CG_HIDE], argument); return true;
	case SHOW: ut_push(&request->query.patterns[CG_SHOW], argument); return true;
	case ALLOW_NO_MATCH: options->allows_misses = true; return true;
	case LAYER: return set_layers(&request->query, argument, error);
	case 'x': request->query.own_code_only = true; return true;
	case 'i':
		if (ut_ends_with(argument, "perf.data") || cg_is_profile(argument))
			return ut_fail_usage(error,
					     "-i is --include-symbols here, as in opreport; to read that "
					     "profile, type: opstack %s",
					     argument);
		return add_symbols(options, CG_KEPT_SYMBOLS, argument);
	case 'e': return add_symbols(options, CG_DROPPED_SYMBOLS, argument);
	case BASE: ut_push(&request->bases, argument); return true;
	case RUNS: request->query.has_runs = true; return true;
	case NORMALIZE: request->query.compares_shares = true; return true;
	case FAIL_ABOVE:
		options->has_gate = true;
		return cli_option_percent("--fail-above", argument, MOST_GATE_PERCENT, &options->gate_percent,
					  error);
	case SOURCE_PATH: ut_push(&request->load.symbols.source_paths, argument); return true;
	case NO_SOURCE: options->omits_source = true; return true;
	case INVERTED: options->is_inverted = true; return true;
	case FOLD_RECURSION: options->folds_recursion = true; return true;
	case NODES:
		options->has_nodes = true;
		return cli_option_number("--nodes", argument, 0, INT32_MAX, &options->nodes, error);
	case 's': return set_sort_keys(options, argument, error);
	case 'r': options->is_reversed = true; return true;
	case 'D': return set_demangling(options, argument, error);
	case 'g': request->query.wants_locations = true; return true;
	case 'w': options->shows_addresses = true; return true;
	case 'f': request->query.long_filenames = true; return true;
	case 'n': options->omits_header = true; return true;
	case 'a': options->accumulates = true; return true;
	default: options->has_global_percent = true; return true;
	}
}

static bool choose_view(struct options *options, struct ut_error *error)
{
	const char *path = options->request.output, *format = cli_format_of_ending(path);
	if (!options->view)
		options->view = view_named(format ? format : "calls", error);
	return cli_check_ending(path, options->view->name, options->view->traits & VIEW_IS_BINARY, error);
}

static bool reconcile(struct options *options, struct ut_error *error)
{
	struct cli_request *request = &options->request;
	if (!choose_view(options, error))
		return false;
	request->query.shows_comparisons = options->view->traits & VIEW_COMPARES;
	request->query.shows_differences = options->view->traits & VIEW_SHOWS_DIFFERENCES;
	request->query.shows_several_events = options->view->traits & VIEW_SHOWS_EVENTS;
	if (request->query.base && !request->query.shows_comparisons)
		return ut_fail_usage(error,
				     "--format=%s cannot show a comparison; use calls, flat, tree, paths, "
				     "source, markdown, json or a picture",
				     options->view->name);
	if (request->query.wants_wakers && !request->query.event &&
	    !request->query.selection->words[CG_EVENTS].count)
		request->query.event = CG_OFF_CPU;
	if (request->query.wants_wakers && !cg_query_wants_waits(&request->query))
		return ut_fail_usage(error, "--wakers follows waits; give --event=off-cpu or --event=wall");
	if (options->classes_path && request->query.group_by != CG_BY_FUNCTION)
		return ut_fail_usage(error, "--classes is a grouping of its own; leave out --group-by");
	if (options->classes_path &&
	    !(request->query.classes = options->classes = cg_classes_read(options->classes_path, error)))
		return false;
	if (options->classes_path)
		request->query.group_by = CG_BY_CLASS;
	request->query.filters_groups = request->query.group_by != CG_BY_FUNCTION;
	if (options->view->traits & VIEW_LISTS_ENTRIES) {
		options->kept_entries = request->query.kept_symbols;
		options->dropped_entries = request->query.dropped_symbols;
		request->query.kept_symbols = request->query.dropped_symbols = (ut_words){};
	}
	request->query.wants_code = options->view->traits & VIEW_LISTS_CODE;
	if (request->query.wants_code && request->query.group_by != CG_BY_FUNCTION)
		return ut_fail_usage(error, "--format=%s lists functions; leave out --group-by and --classes",
				     options->view->name);
	request->query.expands_inlines &= !request->query.wants_code; /* it shows them in any case */
	request->query.wants_owner_roots = options->view->traits & VIEW_ROOTS_OWNERS;
	request->query.wants_all_events = options->view->traits & VIEW_EXPLORES;
	request->query.wants_code |=
		request->query.wants_all_events && request->query.group_by == CG_BY_FUNCTION;
	request->query.needs_times = options->view->traits & VIEW_SHOWS_TIMES;
	request->query.wants_times = request->query.needs_times || request->query.wants_all_events;
	request->query.wants_census = options->view->traits & VIEW_TAKES_CENSUS;
	return true;
}

bool command_parse(struct options *options, int argc, char **argv, bool *is_done, struct ut_error *error)
{
	const struct cli_tool tool = {
		usage,
		{[CLI_ON_VIEWS] =
			 "  Further formats: dot png pdf markdown folded pprof callgrind opreport\n"},
		{table, apply, options}};
	return cli_request_parse(&options->request, &tool, argc, argv, is_done, error) &&
	       (*is_done || reconcile(options, error));
}

void command_free(struct options *options)
{
	cli_request_free(&options->request);
	cg_classes_destroy(options->classes);
	free(options->command.at);
	for (size_t i = 0; i < UT_COUNT(options->symbol_arguments); i++)
		free(options->symbol_arguments[i].at);
	free(options->sort_keys.at);
	free(options->kept_entries.at);
	free(options->dropped_entries.at);
}
