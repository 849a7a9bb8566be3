#include "libcg/graph/estimate.h"

#include "libutil/sort.h"

/* Samples are shared out in whole numbers, and portions of less than this part of the profile are not
 * divided further. That bounds the number of stacks. */
enum { FINEST_PART = 16384 };

/* A caller, or the root, and the sum of the arcs before it. */
struct choice {
	uint64_t before;
	uint64_t caller;
};

struct fork {
	size_t first, count;
	uint64_t sum;
	uint32_t phase; /* moves on with each use, so that rounding favours no caller */
};

struct portion {
	uint32_t node, depth; /* the node is CG_NONE where the stack ends */
	struct cg_count count;
};

struct estimator {
	UT_VECTOR(struct choice) choices;
	struct fork *forks;
	UT_VECTOR(struct portion) pending;
	uint64_t smallest_portion;
};

static void add_choice(struct estimator *estimator, struct fork *fork, uint32_t caller, uint64_t samples)
{
	if (!samples || fork->sum + samples < samples)
		return;
	ut_push(&estimator->choices, {fork->sum, caller});
	fork->sum += samples;
	fork->count++;
}

static void build_fork(struct estimator *estimator, const struct cg_figures *figures, uint32_t id,
		       unsigned measure)
{
	const struct cg_node *node = &figures->nodes.at[id];
	struct fork *fork = &estimator->forks[id];
	*fork = (struct fork){.first = estimator->choices.count, .phase = 1U << 31};
	uint64_t leaving = node->self[measure].samples;
	ut_each (arc, &node->callees)
		leaving += (*arc)->callee != id ? (*arc)->count[measure].samples : 0;
	ut_each (arc, &node->callers)
		if ((*arc)->caller != id)
			add_choice(estimator, fork, (*arc)->caller, (*arc)->count[measure].samples);
	/* What came through no arc is where the recorded stacks ended. */
	add_choice(estimator, fork, CG_NONE, leaving > fork->sum ? leaving - fork->sum : !fork->sum);
}

static uint64_t scale(uint64_t whole, uint64_t part, uint64_t of, double phase)
{
	double scaled = (double)whole * (double)part / (double)of + phase;
	return part >= of || scaled >= (double)whole ? whole : (uint64_t)scaled;
}

static void share_out(struct estimator *estimator, struct portion portion)
{
	struct fork *fork = &estimator->forks[portion.node];
	const struct choice *choices = estimator->choices.at + fork->first;
	double phase = fork->phase / 4294967296.0;
	fork->phase += 0x9e3779b9;
	if (portion.count.samples <= estimator->smallest_portion) {
		size_t chosen = ut_count_up_to(choices, fork->count, sizeof(*choices),
					       (uint64_t)(phase * (double)fork->sum)) -
				1;
		ut_push(&estimator->pending,
			{(uint32_t)choices[chosen].caller, portion.depth + 1, portion.count});
		return;
	}
	struct cg_count given = {};
	for (size_t i = 0; i < fork->count && given.samples < portion.count.samples; i++) {
		struct cg_count upto;
		upto.samples =
			scale(portion.count.samples, i + 1 < fork->count ? choices[i + 1].before : fork->sum,
			      fork->sum, phase);
		upto.weight = scale(portion.count.weight, upto.samples, portion.count.samples, 0.5);
		if (upto.samples > given.samples) {
			ut_push(&estimator->pending,
				{(uint32_t)choices[i].caller,
				 portion.depth + 1,
				 {upto.samples - given.samples, upto.weight - given.weight}});
			given = upto;
		}
	}
}

void cg_estimate(const struct cg_figures *figures, const struct cg_pass *pass, size_t depth_limit)
{
	struct estimator estimator = {.forks = ut_alloc(figures->nodes.count, sizeof(struct fork)),
				      .smallest_portion =
					      figures->all[pass->measure].samples / FINEST_PART + 1};
	for (uint32_t id = 0; id < figures->nodes.count; id++)
		build_fork(&estimator, figures, id, pass->measure);
	uint32_t path[CG_ESTIMATE_DEPTH], copy[CG_ESTIMATE_DEPTH];
	for (uint32_t id = 0; id < figures->nodes.count; id++) {
		struct cg_count self = figures->nodes.at[id].self[pass->measure];
		if (self.samples && (!pass->wanted_leaves || pass->wanted_leaves[id]))
			ut_push(&estimator.pending, {id, 0, self});
		while (estimator.pending.count) {
			struct portion portion = estimator.pending.at[--estimator.pending.count];
			if (portion.node == CG_NONE ||
			    portion.depth == UT_MIN(depth_limit, CG_ESTIMATE_DEPTH)) {
				pass->visit(
					pass->context,
					&(struct cg_visit){0, pass->measure,
							   memcpy(copy, path, portion.depth * sizeof(*path)),
							   portion.depth, portion.count});
			} else {
				path[portion.depth] = portion.node;
				share_out(&estimator, portion);
			}
		}
	}
	free(estimator.choices.at);
	free(estimator.pending.at);
	free(estimator.forks);
}
