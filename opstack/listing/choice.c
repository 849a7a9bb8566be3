#include "opstack/listing/choice.h"

#include "libutil/sort.h"
#include "opstack/details.h"
#include "opstack/near_names.h"
#include "opstack/waits/sites.h"

enum { FUNCTIONS = 5 };

/* The words of -i that are the name of none of the ENTRIES. Free `at`. */
static ut_words unmatched_words(const struct report *report, const struct entries *entries)
{
	ut_words words = {};
	ut_each (word, &report->options->kept_entries) {
		bool is_matched = false;
		ut_each (entry, &entries->shown)
			is_matched =
				is_matched || report_is_named(report->query, report_node(report, entry->node),
							      &(ut_words){word, 1});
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
		details_create(report->graph, &(struct cg_detail_options){CG_BY_LINE, nullptr, true});
	for (uint32_t node = 0; node < figures->nodes.count; node++) {
		for (uint32_t i = details.starts[node]; !is_taken[node] && i < details.starts[node + 1];
		     i++) {
			const struct cg_name *function =
				details.figures->nodes.at[details.nodes[i]].name->function;
			is_taken[node] = function && function->form == CG_INLINED &&
					 cg_name_is_listed(function, report->query, names, &(ut_words){}) &&
					 cg_name_is_listed(report_node(report, node)->name, report->query,
							   &(ut_words){}, &report->options->dropped_entries);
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
	struct entries entries = {};
	wait_sites sites = wait_sites_find(report);
	UT_AUTO bool *is_taken = ut_alloc(report->figures->nodes.count, sizeof(*is_taken));
	ut_each (site, &sites) {
		if (is_taken[site->node] || !report_lists(report, site->node))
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
	bool are_named = options->kept_entries.count, by_total = are_named || entries_go_by_total(report);
	struct entries entries = !are_named && report_has_wait_sites(report)
					 ? choose_wait_sites(report)
					 : entries_choose(report, by_total ? BY_TOTAL : BY_SELF,
							  are_named ? 0 : report->threshold);
	ut_words unmatched = unmatched_words(report, &entries);
	if (unmatched.count)
		add_hosts(report, &unmatched, &entries);
	free(unmatched.at);
	if (!by_total)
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
	UT_AUTO char *message = near_names_describe(report->graph, report->query, CG_KEPT_SYMBOLS,
						    report->options->kept_entries.at[0]);
	return ut_fail(error, "%s", message);
}
