#include "opstack/picture/subgraph.h"

#include <math.h>

#include "libutil/text.h"

enum {
	IMAGE_LETTERS = 20,
	PADDING = 6,
};

constexpr double passed_on = 0.95;    /* of a total; the rest may stray */
constexpr double letter_width = 0.58; /* by the font's size */

struct function {
	const struct arc *in, *out; /* the heaviest */
	size_t callers, callees;
	uint32_t box;
	bool is_folded;	  /* into its callee's box */
	bool leads_owner; /* it stands in for the root of its thread or process */
};

static bool is_about(const struct cg_figures *figures, const struct cg_count *a, const struct cg_count *b)
{
	for (unsigned i = 0; i < figures->measures.count; i++)
		if ((double)UT_MIN(a[i].weight, b[i].weight) <
		    passed_on * (double)UT_MAX(a[i].weight, b[i].weight))
			return false;
	return true;
}

static bool is_waking(const struct candidates *candidates, const struct arc *arc)
{
	return cg_name_is_waker(candidate_node(candidates, arc->ends.caller)->name) ||
	       cg_name_is_waker(candidate_node(candidates, arc->ends.callee)->name);
}

/* Does the arc's caller only pass the call on, and have nothing else to show? */
static bool passes_on(const struct candidates *candidates, const struct function *functions,
		      const struct arc *arc)
{
	const struct report *report = candidates->report;
	const struct cg_node *caller = candidate_node(candidates, arc->ends.caller),
			     *callee = candidate_node(candidates, arc->ends.callee);
	const struct cg_image *from = caller->name->image, *to = callee->name->image;
	return functions[arc->ends.caller].callees == 1 && functions[arc->ends.callee].callers == 1 &&
	       arc->ends.caller != arc->ends.callee && !candidates->list.at[arc->ends.caller].is_essential &&
	       cg_size(report->figures, caller->self) < report->threshold &&
	       !report->query->wants_locations && !is_waking(candidates, arc) && from->layer == to->layer &&
	       from->domain == to->domain && is_about(report->figures, arc->count, caller->total) &&
	       is_about(report->figures, arc->count, callee->total);
}

/* Under Xen, the region around a box says that it is of the hypervisor or of a kernel. */
static bool needs_naming(const struct report *report, const struct cg_name *name,
			 const struct cg_name *caller)
{
	const struct cg_image *image = name->image;
	bool has_region =
		report->summary->has_domains && (image->layer == SYM_XEN || image->layer == SYM_KERNEL);
	return image->name && !image->is_unknown && !has_region && (!caller || caller->image != image) &&
	       name->form != CG_SPLIT && name->form != CG_UNNAMED && report->query->group_by != CG_BY_IMAGE &&
	       strcmp(image->name, CG_SCHEDULER_IMAGE) != 0;
}

/* Allocated. It names the image where that changes, and the owner, which callees share, once or at each root.
 */
static char *describe_member(const struct candidates *candidates, uint32_t member,
			     const struct function *function, bool follows_gap)
{
	const struct arc *in = function->in;
	const struct cg_name *name = candidate_node(candidates, member)->name;
	char *line = ut_format("%s%s", follows_gap ? SUBGRAPH_GAP_MARK : "",
			       candidates->list.at[member].caption.name);
	if (needs_naming(candidates->report, name,
			 in ? candidate_node(candidates, in->ends.caller)->name : nullptr)) {
		UT_AUTO char *image = ut_strdup(report_image_label(candidates->report, name->image));
		ut_shorten(image, IMAGE_LETTERS);
		if (*image)
			ut_append(&line, " (%s)", image);
	}
	if (!in || function->leads_owner)
		ut_append(&line, "%s", candidates->list.at[member].caption.owner);
	return line;
}

/* There is always room for a self, since a page may select other samples. */
static void measure_box(const struct subgraph *subgraph, struct box *box)
{
	const struct report *report = subgraph->candidates->report;
	const struct candidate *owner = subgraph_owner(subgraph, box);
	size_t letters = strcspn(owner->caption.figures, "\n"),
	       lines = box->lines.count + 2 + report->query->wants_locations;
	ut_each (line, &box->lines)
		letters = UT_MAX(letters, ut_width(*line));
	double swell =
		cg_name_is_waker(report_node(report, owner->node)->name) ? M_SQRT2 : 1; /* an ellipse */
	box->width = swell * ((double)letters * letter_width * owner->caption.font_size + 2 * PADDING);
	box->height =
		ceil(swell * ((double)lines * SUBGRAPH_LINE_HEIGHT * owner->caption.font_size + PADDING));
}

/* Returns the caller that the box had to leave out because the totals have drifted apart, or CG_NONE. */
static uint32_t add_box(struct subgraph *subgraph, struct function *functions, uint32_t last)
{
	const struct candidates *candidates = subgraph->candidates;
	uint32_t first = last, rest = CG_NONE;
	while (functions[first].in && functions[functions[first].in->ends.caller].is_folded &&
	       rest == CG_NONE) {
		uint32_t caller = functions[first].in->ends.caller;
		if (is_about(candidates->report->figures, candidate_node(candidates, caller)->total,
			     candidate_node(candidates, last)->total))
			first = caller;
		else
			rest = caller;
	}
	struct box box = {.above = CG_NONE};
	for (uint32_t member = first;; member = functions[member].out->ends.callee) {
		bool follows_gap = member != first && functions[member].in->is_indirect;
		subgraph->has_gaps |= follows_gap;
		functions[member].box = (uint32_t)subgraph->boxes.count;
		ut_push(&box.members, member);
		ut_push(&box.lines, describe_member(candidates, member, &functions[member], follows_gap));
		if (member == last)
			break;
	}
	measure_box(subgraph, &box);
	subgraph->function_count += box.members.count;
	ut_push(&subgraph->boxes, box);
	return rest;
}

static void add_boxes(struct subgraph *subgraph, struct function *functions, const bool *is_kept)
{
	/* The second round finds the rings of functions that all pass the call on. */
	for (int round = 0; round < 2; round++)
		for (uint32_t i = 0; i < subgraph->candidates->list.count; i++) {
			if (!is_kept[i] || functions[i].box != CG_NONE || (functions[i].is_folded && !round))
				continue;
			for (uint32_t last = i; last != CG_NONE; last = add_box(subgraph, functions, last))
				functions[last].is_folded = false;
		}
}

/* Where calls go round, an owner has no root. */
static void find_leaders(const struct candidates *candidates, struct function *functions, const bool *is_kept)
{
	for (uint32_t i = 0; i < candidates->list.count; i++) {
		const struct cg_node *node = candidate_node(candidates, i);
		functions[i].leads_owner = is_kept[i] && node->owner;
		for (uint32_t j = 0; functions[i].leads_owner && j < candidates->list.count; j++) {
			const struct cg_node *other = candidate_node(candidates, j);
			functions[i].leads_owner = !(is_kept[j] && other->owner == node->owner &&
						     (other < node || !functions[j].in));
		}
	}
}

struct subgraph subgraph_create(const struct candidates *candidates, const bool *is_kept,
				const arc_list *arcs)
{
	struct subgraph subgraph = {candidates};
	UT_AUTO struct function *functions = ut_alloc(candidates->list.count, sizeof(*functions));
	for (size_t i = 0; i < candidates->list.count; i++)
		functions[i].box = CG_NONE;
	ut_each (arc, arcs) {
		struct function *caller = &functions[arc->ends.caller],
				*callee = &functions[arc->ends.callee];
		caller->out = caller->callees++ ? caller->out : arc;
		callee->callers++;
		if (!callee->in && caller != callee)
			callee->in = arc;
		subgraph.direct_arc_count += !arc->is_indirect;
	}
	ut_each (arc, arcs)
		functions[arc->ends.caller].is_folded = passes_on(candidates, functions, arc);
	find_leaders(candidates, functions, is_kept);
	add_boxes(&subgraph, functions, is_kept);
	ut_each (arc, arcs)
		if (!functions[arc->ends.caller].is_folded)
			ut_push(&subgraph.links,
				{*arc, functions[arc->ends.caller].box, functions[arc->ends.callee].box,
				 .least_rows = 1, .is_waking = is_waking(candidates, arc)});
	return subgraph;
}

void subgraph_free(struct subgraph *subgraph)
{
	ut_each (box, &subgraph->boxes) {
		ut_each (line, &box->lines)
			free(*line);
		free(box->lines.at);
		free(box->members.at);
	}
	free(subgraph->boxes.at);
	free(subgraph->links.at);
}
