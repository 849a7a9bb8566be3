#include "opstack/listing/choice.h"

#include "libutil/sort.h"
#include "opstack/details.h"
#include "opstack/waits/sites.h"

enum { FUNCTIONS = 5 };

static bool is_named(const struct report *report, const struct cg_name *name, const char *word)
{
	return cg_name_is_listed(name, report->query, &(ut_words){&word, 1}, &(ut_words){0});
}

/* The words of -i that are the name of none of the ENTRIES. Free `at`. */
static ut_words unmatched_words(const struct report *report, const struct entries *entries)
{
	ut_words words = {0};
	ut_each (word, &report->options->kept_entries) {
		bool is_matched = false;
		ut_each (entry, &entries->shown)
			is_matched =
				is_matched || is_named(report, report_node(report, entry->node)->name, *word);
		if (!is_matched)
			ut_push(&words, *word);
	}
	return words;
}

/* Adds the functions into which one of these NAMES is inlined. */
static void add_hosts(struct report *report, const ut_words *names, struct entries *entries)
{
	const struct cg_figures *figures = report->figures;
	UT_AUTO bool *is_taken = ut_alloc(figures->nodes.count, sizeof(*is_taken));
	ut_each (entry, &entries->shown)
		is_taken[entry->node] = true;
	struct details details =
		details_create(report->graph, &(struct cg_detail_options){CG_BY_LINE, NULL, true});
	for (uint32_t node = 0; node < figures->nodes.count; node++) {
		for (uint32_t i = details.starts[node]; !is_taken[node] && i < details.starts[node + 1];
		     i++) {
			const struct cg_name *function =
				details.figures->nodes.at[details.nodes[i]].name->function;
			is_taken[node] = function && function->form == CG_INLINED &&
					 cg_name_is_listed(function, report->query, names, &(ut_words){0}) &&
					 cg_name_is_listed(report_node(report, node)->name, report->query,
							   &(ut_words){0}, &report->options->dropped_entries);
			if (is_taken[node])
				ut_push(&entries->shown,
					{cg_rank(figures, report_node(report, node)->total), node});
		}
	}
	details_free(&details);
	ut_sort_keyed(&entries->shown);
}

/* A wait's self is in the kernel, whose lines say little. */
static struct entries choose_wait_sites(const struct report *report)
{
	struct entries entries = {0};
	wait_sites sites = wait_sites_find(report);
	UT_AUTO bool *is_taken = ut_alloc(report->figures->nodes.count, sizeof(*is_taken));
	ut_each (site, &sites) {
		const struct cg_node *node = report_node(report, site->node);
		if (is_taken[site->node] || !cg_name_is_listed(node->name, report->query, &(ut_words){0},
							       &report->options->dropped_entries))
			continue;
		is_taken[site->node] = true;
		if (report_passes(report, site->node))
			ut_push(&entries.shown, {entries.shown.count, site->node});
		else
			entries.below_threshold++;
	}
	free(sites.at);
	return entries;
}

struct entries listing_choose(struct report *report, size_t *left_out)
{
	const struct options *options = report->options;
	bool are_named = options->kept_entries.count;
	struct entries entries = !are_named && report_has_wait_sites(report)
					 ? choose_wait_sites(report)
					 : entries_choose(report, are_named ? BY_TOTAL : BY_SELF,
							  are_named ? 0 : report->threshold);
	ut_words unmatched = unmatched_words(report, &entries);
	if (unmatched.count)
		add_hosts(report, &unmatched, &entries);
	free(unmatched.at);
	if (!are_named)
		entries_rank_by_any_event(report, &entries);
	size_t most = options->has_nodes ? options->nodes
					 : (are_named || report->request->threshold >= 0 ? 0 : FUNCTIONS);
	size_t count = most ? UT_MIN(entries.shown.count, most) : entries.shown.count;
	*left_out = entries.below_threshold + entries.shown.count - count;
	entries.shown.count = count;
	entries_sort(report, &entries);
	return entries;
}

bool listing_fail_to_find(const struct report *report, struct ut_error *error)
{
	enum { MOST_SIMILAR = 3, LONGEST_NAME = 80 };
	const char *word = report->options->kept_entries.at[0];
	UT_AUTO char *similar = NULL;
	size_t count = 0;
	for (size_t i = 0; i < report->figures->nodes.count && count < MOST_SIMILAR; i++) {
		UT_AUTO char *name = report_brief_text(report, report->figures->nodes.at[i].name);
		if (strcasestr(name, word) && strlen(name) <= LONGEST_NAME) {
			ut_append_item(&similar, name);
			count++;
		}
	}
	return ut_fail(error, "no function with samples is called %s; %s%s", word,
		       similar ? "some that are like it: " : "--format=flat lists them",
		       similar ? similar : "");
}
