#include "opstack/ask.h"

#include "libutil/text.h"
#include "opstack/near_names.h"
#include "opstack/report.h"

struct checker {
	const struct options *options;
	const struct cg_graph *graph;
	cli_lines *warnings;
};

/* The words of -i or -e that choose entries. */
static ut_words *entry_words(struct options *options, unsigned filter)
{
	return filter == CG_KEPT_SYMBOLS ? &options->kept_entries : &options->dropped_entries;
}

/* And those that choose frames. */
static ut_words *frame_words(struct options *options, unsigned filter)
{
	struct cg_query *query = &options->request.query;
	return filter == CG_KEPT_SYMBOLS ? &query->kept_symbols : &query->dropped_symbols;
}

/* The WORDS that are the name of no entry. Free `at`. */
static ut_words miss_entries(const struct options *options, const struct cg_graph *graph,
			     const ut_words *words)
{
	ut_words misses = {};
	ut_each (word, words) {
		bool is_found = false;
		ut_each (node, &cg_graph_figures(graph)->nodes)
			is_found = is_found ||
				   report_is_named(&options->request.query, node, &(ut_words){word, 1});
		if (!is_found)
			ut_push(&misses, *word);
	}
	return misses;
}

/* The MISSES as the user typed them, each once. A list counts as a name too, since one may hold commas. */
static ut_words typed_misses(const ut_words *arguments, const ut_words *misses, struct ut_pool *pool)
{
	ut_words typed = {};
	ut_each (argument, arguments) {
		if (!ut_has_word(misses, *argument))
			continue;
		ut_words parts = {};
		ut_split_list(*argument, pool, &parts);
		if (!parts.count)
			ut_push(&typed, *argument);
		ut_each (part, &parts)
			if (ut_has_word(misses, *part) && !ut_has_word(&typed, *part))
				ut_push(&typed, *part);
		free(parts.at);
	}
	return typed;
}

/* MISSES are some of the filter's WORDS. */
static bool check_filter(const struct checker *checker, unsigned filter, const ut_words *words,
			 const ut_words *misses, struct ut_error *error)
{
	const struct options *options = checker->options;
	for (size_t i = 0; filter < CG_PATTERNS && i < misses->count; i++)
		if (!cg_check_pattern(filter, misses->at[i], error))
			return false;
	/* A gate on a function that is not there would pass for ever. */
	bool is_gate = options->has_gate && filter == CG_KEPT_SYMBOLS;
	if (options->allows_misses && !is_gate)
		return true;
	struct ut_pool pool = {};
	ut_words typed = {};
	if (filter >= CG_PATTERNS)
		typed = typed_misses(&options->symbol_arguments[filter - CG_PATTERNS], misses, &pool);
	const ut_words *said = filter < CG_PATTERNS ? misses : &typed;
	bool ok = !said->count || (misses->count < words->count && !is_gate);
	for (size_t i = 0; i < (ok ? said->count : 1); i++)
		ut_push(checker->warnings,
			near_names_describe(checker->graph, &options->request.query, filter, said->at[i]));
	free(typed.at);
	ut_pool_free(&pool);
	return ok || ut_fail(error, "%s", ut_last(checker->warnings));
}

static bool check_frames(const struct checker *checker, struct ut_error *error)
{
	for (unsigned filter = 0; filter < CG_FILTERS; filter++)
		if (!check_filter(checker, filter, cg_filter_words(&checker->options->request.query, filter),
				  &cg_graph_summary(checker->graph)->misses[filter], error))
			return false;
	return true;
}

static bool check_entries(const struct checker *checker, struct options *options, struct ut_error *error)
{
	/* A listing finds inlined functions too, and says so itself if it does not. */
	bool skips_kept = options->view->traits & VIEW_LISTS_CODE && !options->has_gate;
	bool ok = true;
	for (unsigned filter = CG_KEPT_SYMBOLS + skips_kept; ok && filter < CG_FILTERS; filter++) {
		ut_words misses = miss_entries(options, checker->graph, entry_words(options, filter));
		ok = check_filter(checker, filter, entry_words(options, filter), &misses, error);
		free(misses.at);
	}
	return ok;
}

/* Are the entries such as files or threads, of which no function's name can choose one? */
static bool has_coarse_entries(const struct options *options)
{
	enum cg_grouping grouping = options->request.query.group_by;
	return grouping != CG_BY_FUNCTION && !cg_groupings[grouping].is_within_function && !options->has_gate;
}

/* Puts symbols in place of each of the MISSES that is a plain name of functions. True if there was one. */
static bool replace_plain_names(struct cli_request *request, const struct cg_graph *graph, ut_words *words,
				const ut_words *misses)
{
	ut_words revised = {};
	bool has_replaced = false;
	ut_each (word, words) {
		size_t before = revised.count;
		for (size_t i = 0; ut_has_word(misses, *word) && i < cg_graph_summary(graph)->names.count;
		     i++) {
			const struct cg_name *name = cg_graph_summary(graph)->names.at[i];
			if (cg_name_is_plainly(name, &request->query, *word) &&
			    strcmp(name->text, *word) != 0)
				ut_push(&revised, ut_intern(&request->strings, name->text));
		}
		has_replaced |= revised.count > before;
		if (revised.count == before)
			ut_push(&revised, *word);
	}
	/* The graph points to the words as they are. */
	free(has_replaced ? words->at : revised.at);
	if (has_replaced)
		*words = revised;
	return has_replaced;
}

/* Gives the words of -i and -e that name nothing their second meaning. True if that changes the query. */
static bool revise_lists(struct options *options, const struct cg_graph *graph)
{
	bool has_changed = false;
	for (unsigned filter = CG_KEPT_SYMBOLS; filter < CG_FILTERS; filter++) {
		ut_words *entries = entry_words(options, filter),
			 misses = miss_entries(options, graph, entries);
		/* A list that names no file, image or thread is of functions, and filters frames as in other
		 * views. */
		if (has_coarse_entries(options) && entries->count && misses.count == entries->count) {
			*frame_words(options, filter) = *entries;
			*entries = (ut_words){};
			has_changed = true;
		} else {
			replace_plain_names(&options->request, graph, entries, &misses);
			has_changed |=
				replace_plain_names(&options->request, graph, frame_words(options, filter),
						    &cg_graph_summary(graph)->misses[filter]);
		}
		free(misses.at);
	}
	return has_changed;
}

/* The profile must answer the query with the lists as filters too. */
static bool load(struct cli_analysis *analysis, struct options *options, struct ut_error *error)
{
	struct cg_query *query = &options->request.query, asked = *query;
	if (has_coarse_entries(options) && options->view->traits & VIEW_LISTS_ENTRIES) {
		query->kept_symbols = options->kept_entries;
		query->dropped_symbols = options->dropped_entries;
	}
	bool ok = cli_load(analysis, &options->request, error);
	*query = asked;
	return ok;
}

bool ask(struct cli_analysis *analysis, struct options *options, cli_lines *warnings, struct ut_error *error)
{
	struct cli_request *request = &options->request;
	if (!load(analysis, options, error))
		return false;
	do {
		cg_graph_destroy(analysis->graph);
		analysis->graph = cg_ask(analysis->profile, &request->query, error);
	} while (analysis->graph && revise_lists(options, analysis->graph));
	struct checker checker = {options, analysis->graph, warnings};
	return analysis->graph && check_frames(&checker, error) &&
	       cli_accept(analysis->graph, request, error) && check_entries(&checker, options, error);
}
