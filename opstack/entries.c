#include "opstack/entries.h"

#include "libcg/filter.h"
#include "libutil/sort.h"

static bool is_listed(const struct report *report, uint32_t node)
{
	const struct options *options = report->options;
	if (!options->kept_entries.count && !options->dropped_entries.count)
		return true;
	const struct cg_identity *identity = &report_node(report, node)->is;
	UT_AUTO char *name = cg_identity_name(identity, report->request);
	return cg_symbol_lists_allow(&options->kept_entries, &options->dropped_entries, name,
				     cg_identity_symbol(identity));
}

struct entries entries_choose(struct report *report, enum entry_measure measure, double threshold)
{
	/* A function that is asked for by name is shown however light it is. */
	if (report->options->kept_entries.count && report->request->threshold < 0)
		threshold = 0;
	struct entries entries = {0};
	for (uint32_t node = 0; node < report->graph->nodes.count; node++) {
		const struct cg_count *counts =
			measure == BY_TOTAL ? report_total(report, node) : report_node(report, node)->self;
		if ((!counts[CG_NEW].samples && !counts[CG_BASE].samples && measure != BY_SELF_OR_ZERO) ||
		    !is_listed(report, node))
			continue;
		if (cg_size(report->graph, counts) >= threshold) {
			ut_push(&entries.shown, {cg_rank(report->graph, counts), node});
		} else {
			entries.below_threshold++;
			entries.self_below_threshold += report_node(report, node)->self[CG_NEW].samples;
		}
	}
	ut_sort_keyed(&entries.shown);
	return entries;
}

static int compare_by(struct report *report, enum sort_key key, const struct entry *first,
		      const struct entry *second)
{
	const struct cg_identity *a = &report_node(report, first->node)->is,
				 *b = &report_node(report, second->node)->is;
	switch (key) {
	case SORT_IMAGE:
		return strcmp(report_image_label(report, a->home), report_image_label(report, b->home));
	case SORT_APP: return a->part && b->part ? ut_compare_text(a->part->app, b->part->app) : 0;
	case SORT_SYMBOL:
		return strcmp(report_label(report, first->node), report_label(report, second->node));
	case SORT_LOCATION: {
		int order = ut_compare_text(a->label.file, b->label.file);
		return order ? order : UT_ORDER(a->label.line, b->label.line);
	}
	case SORT_ADDRESS: return UT_ORDER(a->label.address, b->label.address);
	default: return UT_ORDER(first->rank, second->rank);
	}
}

static int compare(const void *first, const void *second, void *context)
{
	struct report *report = context;
	const struct entry *a = first, *b = second;
	int order = 0;
	ut_each (key, &report->options->sort_keys)
		order = order ? order : compare_by(report, *key, a, b);
	order = order ? order : UT_ORDER(a->rank, b->rank);
	order = order ? order : UT_ORDER(a->node, b->node);
	return report->options->is_reversed ? -order : order;
}

void entries_sort(struct report *report, struct entries *entries)
{
	if (entries->shown.count && (report->options->sort_keys.count || report->options->is_reversed))
		qsort_r(entries->shown.at, entries->shown.count, sizeof(struct entry), compare, report);
}
