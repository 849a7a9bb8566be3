#include "libcg/graph/spread.h"

#include <math.h>

struct node_sums {
	uint64_t self, total;
	uint64_t stack; /* the last that counted, so that recursion counts once */
};

/* One thread's, of one run. */
struct UT_OWN_CACHE_LINES sums {
	struct node_sums *nodes;
	uint64_t all, stack;
};

/* Over the runs so far, by Welford's method. */
struct moments {
	double mean, squares, least, most;
};

static void add_stack(void *context, struct cg_visit *visit)
{
	struct sums *sums = (struct sums *)context + visit->worker;
	sums->stack++;
	sums->all += visit->count.weight;
	sums->nodes[visit->nodes[0]].self += visit->count.weight;
	for (size_t i = 0; i < visit->depth; i++) {
		struct node_sums *node = &sums->nodes[visit->nodes[i]];
		node->total += node->stack != sums->stack ? visit->count.weight : 0;
		node->stack = sums->stack;
	}
}

static void add_value(struct moments *moments, double value, size_t runs)
{
	moments->least = runs > 1 ? fmin(moments->least, value) : value;
	moments->most = fmax(moments->most, value);
	double step = value - moments->mean;
	moments->mean += step / (double)runs;
	moments->squares += step * (value - moments->mean);
}

static struct cg_side_spread spread_of(struct moments moments, size_t runs)
{
	if (!(moments.mean > 0))
		return (struct cg_side_spread){};
	return (struct cg_side_spread){
		(float)(sqrt(moments.squares / (double)UT_MAX(runs - 1, 1)) / moments.mean),
		(float)(moments.least / moments.mean), (float)(moments.most / moments.mean)};
}

/* MOMENTS are of each node's self and total, and then of the whole. Empties the SUMS. */
static void add_run(const struct cg_figures *figures, struct moments *moments, struct sums *sums,
		    unsigned jobs, size_t runs)
{
	uint64_t all = 0;
	for (unsigned i = 0; i < jobs; sums[i++].all = 0)
		all += sums[i].all;
	double factor = figures->compares_shares ? 1 / (double)UT_MAX(all, 1) : 1;
	for (size_t node = 0; node < figures->nodes.count; node++) {
		uint64_t self = 0, total = 0;
		for (unsigned i = 0; i < jobs; sums[i++].nodes[node] = (struct node_sums){}) {
			self += sums[i].nodes[node].self;
			total += sums[i].nodes[node].total;
		}
		add_value(&moments[2 * node], (double)self * factor, runs);
		add_value(&moments[2 * node + 1], (double)total * factor, runs);
	}
	add_value(&moments[2 * figures->nodes.count], (double)all * factor, runs);
}

static void find_side(struct cg_network *network, const struct cg_prepared *prepared, unsigned side,
		      struct sums *sums)
{
	struct cg_figures *figures = &network->figures;
	const struct cg_measure *measure = &figures->measures.at[side];
	UT_AUTO struct moments *moments = ut_alloc(2 * figures->nodes.count + 1, sizeof(*moments));
	size_t runs = 0;
	ut_each (input, &measure->inputs) {
		struct cg_pass pass = {.only_input = *input, .visit = add_stack, .context = sums};
		cg_network_aim(network, prepared, side, &pass);
		pass.estimate = nullptr; /* which has lost the runs */
		cg_pass_run(&pass);
		add_run(figures, moments, sums, prepared->profile->options.jobs, ++runs);
	}
	figures->spread.of[side] = spread_of(moments[2 * figures->nodes.count], runs);
	for (size_t i = 0; i < figures->nodes.count; i++) {
		struct cg_node *node = &figures->nodes.at[i];
		node->self_spread.of[side] = spread_of(moments[2 * i], runs);
		/* Totals that come from arcs are not known for each run. */
		node->total_spread.of[side] = measure->has_stacks || !node->callees.count
						      ? spread_of(moments[2 * i + 1], runs)
						      : figures->spread.of[side];
	}
}

void cg_find_spreads(struct cg_network *network, const struct cg_prepared *prepared)
{
	if (!network->figures.has_runs)
		return;
	unsigned jobs = prepared->profile->options.jobs;
	UT_AUTO struct sums *sums = ut_alloc_lines(jobs, sizeof(*sums));
	for (unsigned i = 0; i < jobs; i++)
		sums[i].nodes = ut_alloc(network->figures.nodes.count, sizeof(struct node_sums));
	for (unsigned side = 0; side < CG_COMPARED; side++)
		find_side(network, prepared, side, sums);
	for (unsigned i = 0; i < jobs; i++)
		free(sums[i].nodes);
}
