#include "opstack/picture/path.h"

enum { LEAST_PERCENT = 20 };

typedef UT_VECTOR(struct link *) link_list;

static bool is_heavy_descent(const struct link *link)
{
	return !link->is_upward && !link->is_waking && link->from != link->to &&
	       link->arc.size >= LEAST_PERCENT;
}

/* It begins at a box that no heavy link leads to. */
static link_list follow_heaviest(const struct subgraph *subgraph)
{
	UT_AUTO bool *is_callee = ut_alloc(subgraph->boxes.count, sizeof(bool)),
		     *is_passed = ut_alloc(subgraph->boxes.count, sizeof(bool));
	ut_each (link, &subgraph->links)
		is_callee[link->to] |= is_heavy_descent(link);
	link_list links = {};
	for (size_t i = 0; i < subgraph->links.count;) {
		struct link *link = &subgraph->links.at[i++];
		if (is_heavy_descent(link) && !is_passed[link->to] &&
		    (links.count ? link->from == ut_last(&links)->to : !is_callee[link->from])) {
			is_passed[link->from] = true;
			ut_push(&links, link);
			i = 0;
		}
	}
	return links;
}

/* Heavy arcs in a row need not carry the same samples. Allocated: for each, those that came all the way. */
static struct cg_count *weigh(const struct subgraph *subgraph, const struct routes *routes,
			      const link_list *links)
{
	UT_AUTO bool *is_kept = ut_alloc(subgraph->candidates->list.count, sizeof(bool));
	ut_each (box, &subgraph->boxes)
		ut_each (member, &box->members)
			is_kept[*member] = true;
	route_path path = {};
	ut_each (link, links)
		ut_push(&path, {(*link)->arc.ends, (*link)->arc.is_indirect});
	struct cg_count *counts = routes_follow(routes, is_kept, &path);
	free(path.at);
	return counts;
}

void path_mark(struct subgraph *subgraph, const struct routes *routes)
{
	const struct cg_figures *figures = subgraph->candidates->report->figures;
	link_list links = follow_heaviest(subgraph);
	UT_AUTO struct cg_count *counts = weigh(subgraph, routes, &links);
	for (size_t i = 0; i < links.count && cg_share(figures, &counts[i], CG_MAIN) >= LEAST_PERCENT; i++) {
		struct link *link = links.at[i];
		link->is_on_path = subgraph->boxes.at[link->from].is_on_path =
			subgraph->boxes.at[link->to].is_on_path = true;
		subgraph->path = counts[i];
	}
	free(links.at);
}
