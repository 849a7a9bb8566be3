#include "opstack/entries.h"

#include "libutil/sort.h"
#include "libutil/text.h"

static const struct cg_count *counts_of(const struct report *report, uint32_t node, enum entry_basis basis)
{
	return basis == BY_TOTAL ? report_total(report, node) : report_node(report, node)->self;
}

static uint64_t rank_of(const struct report *report, uint32_t node, enum entry_basis basis)
{
	const struct cg_node *entry = report_node(report, node);
	return cg_rank_beyond_noise(report->figures, counts_of(report, node, basis),
				    basis == BY_TOTAL ? entry->total_spread : entry->self_spread);
}

static bool is_entry(const struct report *report, uint32_t node, enum entry_basis basis)
{
	/* Only opreport's layout has a place for the junk in which broken stacks end. */
	bool needs_samples = basis != BY_SELF_OR_ZERO || report->options->view->traits & VIEW_HAS_HEADER;
	return (!needs_samples ||
		cg_has_samples(report->figures,
			       counts_of(report, node, basis == BY_SELF ? BY_SELF : BY_TOTAL))) &&
	       report_lists(report, node);
}

bool entries_go_by_total(const struct report *report)
{
	ut_each (key, &report->options->sort_keys)
		if (*key == SORT_TOTAL || *key == SORT_SELF || *key == SORT_SAMPLE)
			return *key == SORT_TOTAL;
	return false;
}

struct entries entries_choose(struct report *report, enum entry_basis basis, double threshold)
{
	/* A function that is asked for by name is shown however light it is. */
	if (report->options->kept_entries.count && report->request->threshold < 0)
		threshold = 0;
	struct entries entries = {};
	for (uint32_t node = 0; node < report->figures->nodes.count; node++) {
		const struct cg_count *counts = counts_of(report, node, basis);
		if (!is_entry(report, node, basis))
			continue;
		if (cg_size(report->figures, counts) >= threshold) {
			ut_push(&entries.shown, {rank_of(report, node, basis), node});
		} else {
			entries.below_threshold++;
			cg_add(&entries.self_below_threshold, report_node(report, node)->self[CG_MAIN]);
		}
	}
	ut_sort_keyed(&entries.shown);
	return entries;
}

void entries_rank_by_any_event(const struct report *report, struct entries *entries)
{
	const struct cg_figures *figures = report->figures;
	if (figures->is_comparison || figures->measures.count == 1)
		return;
	ut_each (entry, &entries->shown)
		entry->rank = ~(uint64_t)(cg_size(figures, report_node(report, entry->node)->self) * 1e9);
	ut_sort_keyed(&entries->shown);
}

static int compare_by(struct report *report, enum sort_key key, const struct entry *first,
		      const struct entry *second)
{
	const struct cg_name *a = report_node(report, first->node)->name,
			     *b = report_node(report, second->node)->name;
	switch (key) {
	case SORT_SELF:
		return UT_ORDER(rank_of(report, first->node, BY_SELF),
				rank_of(report, second->node, BY_SELF));
	case SORT_TOTAL:
		return UT_ORDER(rank_of(report, first->node, BY_TOTAL),
				rank_of(report, second->node, BY_TOTAL));
	case SORT_IMAGE:
		return strcmp(report_image_label(report, a->image), report_image_label(report, b->image));
	case SORT_APP:
		return ut_compare_text(report_app(report, first->node), report_app(report, second->node));
	case SORT_SYMBOL:
		return strcmp(report_shown_label(report, first->node),
			      report_shown_label(report, second->node));
	case SORT_LOCATION: {
		int order = ut_compare_text(a->file, b->file);
		return order ? order : UT_ORDER(a->line, b->line);
	}
	case SORT_ADDRESS: return UT_ORDER(a->address, b->address);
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

struct cg_count *entries_running_totals(const struct report *report, const struct entries *entries)
{
	size_t width = report->figures->measures.count;
	struct cg_count *sums = ut_alloc(entries->shown.count, width * sizeof(*sums)), *sum = sums;
	ut_each (entry, &entries->shown) {
		if (sum > sums)
			cg_add_all(report->figures, sum, sum - width);
		cg_add_all(report->figures, sum, report_node(report, entry->node)->self);
		sum += width;
	}
	return sums;
}
