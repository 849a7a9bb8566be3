#include "opstack/picture/candidates.h"

#include <math.h>

#include "libutil/sort.h"
#include "libutil/text.h"
#include "opstack/entries.h"

enum { LEADING_SELFS = 10, LEADING_SELFS_UNDER_XEN = 4 };

static void propose(struct candidates *candidates, struct candidate candidate, size_t limit)
{
	if (candidates->numbers[candidate.node] != CG_NONE || candidates->list.count >= limit)
		return;
	candidates->numbers[candidate.node] = (uint32_t)candidates->list.count;
	candidate.caption = caption_create(candidates->report, candidate.node, candidates->hottest);
	ut_push(&candidates->list, candidate);
}

static bool is_in_xen(const struct report *report, uint32_t node)
{
	return report_node(report, node)->name->image->layer == SYM_XEN;
}

struct guest_search {
	struct candidates *candidates;
	size_t limit;
	uint32_t leaf; /* the last one whose guest was found */
	ut_u32s callers;
	bool wants_caller;
};

/* The walk takes the heaviest callers first. The guest's first frame is mostly a stub that all hypercalls
 * share, so its caller is noted too. */
static bool find_guest(void *context, const struct cg_branch *branch)
{
	struct guest_search *search = context;
	uint32_t node = branch->path[branch->depth - 1];
	if (search->wants_caller && branch->depth > 2 &&
	    !is_in_xen(search->candidates->report, branch->path[branch->depth - 2]))
		ut_push(&search->callers, node);
	search->wants_caller = false;
	if (search->leaf == branch->path[0])
		return false;
	if (!is_in_xen(search->candidates->report, node)) {
		propose(search->candidates, (struct candidate){node, .is_essential = true}, search->limit);
		search->leaf = branch->path[0];
		search->wants_caller = true;
	}
	return true;
}

/* The hypervisor's heaviest selfs, and for each the guest code that entered Xen. */
static void propose_xen(struct candidates *candidates, const struct entries *selfs, size_t limit)
{
	struct report *report = candidates->report;
	UT_AUTO bool *is_leading = ut_alloc(report->figures->nodes.count, sizeof(bool));
	ut_each (entry, &selfs->shown) {
		if (!is_in_xen(report, entry->node) ||
		    (report->request->threshold >= 0 && !report_passes(report, entry->node)))
			continue;
		propose(candidates, (struct candidate){entry->node, .is_essential = true},
			UT_MIN((limit + 1) / 2, LEADING_SELFS));
		is_leading[entry->node] = candidates->numbers[entry->node] != CG_NONE;
	}
	if (!candidates->list.count)
		return;
	struct cg_tree *tree =
		cg_tree_create(report->graph, &(struct cg_tree_options){.is_inverted = true,
									.drops_unknown_roots = true,
									.wanted_leaves = is_leading});
	struct guest_search search = {candidates, limit, CG_NONE};
	cg_tree_walk(tree, find_guest, &search);
	cg_tree_destroy(tree);
	ut_each (caller, &search.callers)
		if (report_passes(report, *caller))
			propose(candidates, (struct candidate){*caller}, limit);
	free(search.callers.at);
}

/* In a comparison, what did not change is only the setting. */
static double weight_of(const struct cg_figures *figures, const struct cg_count *counts)
{
	double size = cg_size(figures, counts);
	return figures->is_comparison ? fabs(cg_change(figures, counts)) + size / 4 : size;
}

static const struct cg_arc *heaviest_call(const struct cg_figures *figures, const struct cg_arc_list *arcs)
{
	const struct cg_arc *heaviest = nullptr;
	ut_each (arc, arcs)
		if ((*arc)->caller != (*arc)->callee &&
		    (!heaviest || weight_of(figures, (*arc)->count) > weight_of(figures, heaviest->count)))
			heaviest = *arc;
	return heaviest;
}

/* A function tells something where samples end, where they part or meet, and where a branch begins. One that
 * takes all from one caller and hands all to one callee tells nothing. */
static double worth_of(const struct report *report, uint32_t id)
{
	const struct cg_figures *figures = report->figures;
	const struct cg_node *node = report_node(report, id);
	const struct cg_arc *in = heaviest_call(figures, &node->callers),
			    *out = heaviest_call(figures, &node->callees);
	double total = weight_of(figures, report_total(report, id)), self = weight_of(figures, node->self);
	double parting = fdim(total, out ? weight_of(figures, out->count) : 0), meeting = 0,
	       branching = total / 8;
	if (in && ut_compare_text(cg_name_symbol(node->name), "main")) {
		double taken = weight_of(figures, in->count);
		meeting = fdim(total, taken);
		branching = fmin(taken, fdim(weight_of(figures, report_total(report, in->caller)), taken));
	}
	bool is_unnamed = node->name->form == CG_SPLIT || node->name->form == CG_UNNAMED;
	return 2 * self + (cg_name_is_waker(node->name) ? total : 0) +
	       (parting + meeting / 2 + branching) / (is_unnamed ? 3 : 1);
}

static void propose_by_worth(struct candidates *candidates, struct candidate_limits limits)
{
	struct report *report = candidates->report;
	struct entries totals = entries_choose(report, BY_TOTAL, report->threshold), telling = {};
	ut_each (entry, &totals.shown) {
		double worth = worth_of(report, entry->node);
		if (worth > weight_of(report->figures, report_total(report, entry->node)) / 10)
			ut_push(&telling.shown, {~(uint64_t)(fmin(worth, 1e9) * 1e9), entry->node});
	}
	ut_sort_keyed(&telling.shown);
	ut_each (entry, &telling.shown)
		propose(candidates, (struct candidate){entry->node}, limits.telling);
	ut_each (entry, &totals.shown)
		propose(candidates, (struct candidate){entry->node, .is_filler = true}, limits.all);
	free(totals.shown.at);
	free(telling.shown.at);
}

struct candidates candidates_create(struct report *report, struct candidate_limits limits)
{
	size_t count = report->figures->nodes.count;
	struct candidates candidates = {report, .numbers = ut_alloc(count, sizeof(uint32_t)),
					.hottest = caption_hottest(report->figures)};
	for (size_t node = 0; node < count; node++)
		candidates.numbers[node] = CG_NONE;
	struct entries selfs = entries_choose(report, BY_SELF, 0);
	propose_xen(&candidates, &selfs, limits.telling);
	size_t leading =
		candidates.list.count ? candidates.list.count + LEADING_SELFS_UNDER_XEN : LEADING_SELFS;
	ut_each (entry, &selfs.shown)
		if (report_passes(report, entry->node) &&
		    (!candidates.list.count ||
		     cg_size(report->figures, report_node(report, entry->node)->self) >= report->threshold))
			propose(&candidates, (struct candidate){entry->node},
				UT_MIN(leading, (limits.telling + 1) / 2));
	free(selfs.shown.at);
	propose_by_worth(&candidates, limits);
	return candidates;
}

void candidates_free(struct candidates *candidates)
{
	ut_each (candidate, &candidates->list)
		caption_free(&candidate->caption);
	free(candidates->list.at);
	free(candidates->numbers);
}
