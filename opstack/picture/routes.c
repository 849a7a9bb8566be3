#include "opstack/picture/routes.h"

#include <math.h>

/* A step is twice a candidate's number, plus this if its direct caller is no candidate. */
enum { AFTER_GAP = 1 };

static void add_route(struct routes *routes, struct route route, const uint32_t *steps)
{
	struct ut_slot *slot = ut_index_find(&routes->index, route.hash, id,
					     routes->list.at[id].length == route.length &&
						     routes->list.at[id].measure == route.measure &&
						     !memcmp(routes->steps.at + routes->list.at[id].first,
							     steps, route.length * sizeof(*steps)));
	if (slot->id) {
		cg_add(&routes->list.at[slot->id - 1].count, route.count);
		return;
	}
	ut_index_claim(&routes->index, slot, route.hash, routes->list.count);
	route.first = routes->steps.count;
	ut_extend(&routes->steps, steps, route.length);
	ut_push(&routes->list, route);
}

struct collector {
	const uint32_t *numbers;
	struct routes *routes; /* for each worker */
};

/* Steps replace the nodes in place, so they too have the leaf first. */
static void collect(void *context, struct cg_visit *visit)
{
	const struct collector *collector = context;
	uint32_t *steps = visit->nodes;
	size_t length = 0;
	for (size_t i = 0; i < visit->depth; i++) {
		uint32_t number = collector->numbers[visit->nodes[i]];
		if (number == CG_NONE && length)
			steps[length - 1] |= AFTER_GAP;
		else if (number != CG_NONE && length && steps[length - 1] / 2 == number)
			steps[length - 1] = 2 * number;
		else if (number != CG_NONE)
			steps[length++] = 2 * number;
	}
	if (length)
		add_route(&collector->routes[visit->worker],
			  (struct route){0, length, visit->measure,
					 (uint32_t)ut_hash(steps, length * sizeof(*steps), 0), visit->count},
			  steps);
}

struct routes routes_create(const struct candidates *candidates, unsigned thinning)
{
	unsigned jobs = cg_graph_jobs(candidates->report->graph);
	UT_AUTO struct routes *workers = ut_alloc_lines(jobs, sizeof(*workers));
	struct collector collector = {candidates->numbers, workers};
	if (thinning > 1)
		cg_visit_samples(candidates->report->graph, thinning, collect, &collector);
	else
		cg_visit_chains(candidates->report->graph, collect, &collector);
	for (unsigned i = 1; i < jobs; i++) {
		ut_each (route, &workers[i].list)
			add_route(workers, *route, workers[i].steps.at + route->first);
		routes_free(&workers[i]);
	}
	return *workers;
}

static double part_of(const struct cg_figures *figures, const struct route *route)
{
	return (double)route->count.weight / (double)UT_MAX(figures->all[route->measure].weight, 1);
}

/* A route's chance is in proportion to its weight. Its hash decides, and the sum is in whole numbers, so the
 * order of the routes does not matter. */
struct routes routes_sample(const struct routes *routes, const struct cg_figures *figures, size_t steps)
{
	const double unit = 1e9;
	uint64_t mean_length = 1;
	ut_each (route, &routes->list)
		mean_length += (uint64_t)(part_of(figures, route) * unit) * route->length;
	double draws = (double)steps * unit / (double)mean_length;
	struct routes sample = {};
	ut_each (route, &routes->list) {
		double chance = routes->steps.count <= steps ? 1 : fmin(part_of(figures, route) * draws, 1);
		if (route->hash >= chance * 0x1p32)
			continue;
		struct route drawn = *route;
		drawn.count.weight = (uint64_t)fmin((double)route->count.weight / chance, 0x1p63);
		add_route(&sample, drawn, routes->steps.at + route->first);
	}
	return sample;
}

void routes_free(struct routes *routes)
{
	free(routes->list.at);
	free(routes->steps.at);
	free(routes->index.slots);
}

/* Goes down a route from one kept function to the next. */
struct descent {
	const uint32_t *leaf, *at;
	const bool *is_kept;
	struct route_call call;
};

static struct descent descent_of(const struct routes *routes, const struct route *route, const bool *is_kept)
{
	const uint32_t *leaf = routes->steps.at + route->first;
	return (struct descent){leaf, leaf + route->length, is_kept, {{CG_NONE, CG_NONE}}};
}

static inline bool descend(struct descent *descent)
{
	for (bool has_gap = false; descent->at > descent->leaf;) {
		uint32_t step = *--descent->at, caller = descent->call.ends.callee;
		if (!descent->is_kept[step / 2]) {
			has_gap = true;
			continue;
		}
		descent->call = (struct route_call){{caller, step / 2}, has_gap || step & AFTER_GAP};
		if (caller != CG_NONE && caller != step / 2)
			return true;
		has_gap = false;
	}
	return false;
}

bridge_map routes_find_bridges(const struct routes *routes, const bool *is_kept)
{
	bridge_map bridges = {};
	ut_each (route, &routes->list)
		for (struct descent descent = descent_of(routes, route, is_kept); descend(&descent);) {
			if (!descent.call.is_indirect)
				continue;
			struct bridge *bridge = ut_map_put(&bridges, descent.call.ends);
			if (bridge->last != route)
				cg_add(&bridge->count[route->measure], route->count);
			bridge->last = route;
		}
	return bridges;
}

struct cg_count *routes_follow(const struct routes *routes, const bool *is_kept, const route_path *path)
{
	struct cg_count *counts = ut_alloc(path->count, sizeof(*counts));
	ut_each (route, &routes->list) {
		struct descent descent = descent_of(routes, route, is_kept);
		for (size_t reached = 0;
		     route->measure == CG_MAIN && reached < path->count && descend(&descent);) {
			const struct route_call *wanted = &path->at[reached];
			if (!memcmp(&wanted->ends, &descent.call.ends, sizeof(wanted->ends)) &&
			    wanted->is_indirect == descent.call.is_indirect)
				cg_add(&counts[reached++], route->count);
		}
	}
	return counts;
}
