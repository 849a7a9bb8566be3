#include "opstack/compare/causes.h"

#include <math.h>

#include "opstack/compare/ambiguous.h"
#include "opstack/waits/standings.h"

enum { MOST_CAUSES = 4, TRUNK_PERCENT = 80 };

/* Of the stacks through the node that is being looked into. */
struct inner_node {
	struct cg_count total[CG_COMPARED];
	uint64_t heights; /* above the leaf, summed over its samples */
	uint64_t stack;	  /* the last that counted, so that recursion counts once */
};

struct caller_chain {
	struct {
		uint32_t nodes[CAUSE_CALLERS];
	} key;
	struct cg_count counts[CG_COMPARED];
};
typedef UT_MAP(struct caller_chain) chain_map;

/* One thread's, of which the first thread's become the whole. */
struct UT_OWN_CACHE_LINES sums {
	struct inner_node *nodes;
	chain_map chains;
	uint64_t stack;
};

enum mark { IS_TAKEN = 1, IS_PIVOT = 2 };

struct search {
	const struct cg_figures *figures;
	const struct cg_graph *graph;
	uint8_t *standings, *marks;
	enum standing least_standing;	      /* of a node that is blamed */
	struct cg_count (*left)[CG_COMPARED]; /* of each node's total, outside the causes so far */
	struct sums *sums;
	const bool *is_ambiguous;
	uint32_t subject;
};

static double size_of_change(const struct search *search, const struct cg_count *counts)
{
	return fabs(cg_growth(search->figures, counts));
}

static bool may_be_named(const struct search *search, uint32_t node, enum standing least)
{
	return search->standings[node] >= least && !search->is_ambiguous[node];
}

static bool may_be_blamed(const struct search *search, uint32_t node)
{
	const struct cg_node *entry = &search->figures->nodes.at[node];
	return may_be_named(search, node, search->least_standing) &&
	       cg_is_significant(search->figures, search->left[node], entry->total_spread);
}

/* How much of the node is change. One that nearly everything runs under, like main, explains nothing. */
static double purity_of(const struct search *search, uint32_t node)
{
	const struct cg_figures *figures = search->figures;
	const struct cg_count *counts = search->left[node];
	double size = size_of_change(search, counts);
	bool is_trunk = cg_share(figures, counts, CG_BASE) >= TRUNK_PERCENT &&
			size_of_change(search, figures->nodes.at[node].self) < size / 2;
	return size / (cg_amount(figures, counts, CG_MAIN) + cg_amount(figures, counts, CG_BASE)) /
	       (is_trunk ? 1000 : 1);
}

/* Of the nodes that have a good part of the largest change, the one that has the least besides. */
static uint32_t choose_pivot(const struct search *search, double least)
{
	const double good_part = 0.35, nearly = 0.85;
	const struct cg_figures *figures = search->figures;
	ut_u32s suspects = {};
	double largest = 0, purest = 0;
	for (uint32_t node = 0; node < figures->nodes.count; node++) {
		if (size_of_change(search, search->left[node]) <= least || !may_be_blamed(search, node))
			continue;
		ut_push(&suspects, node);
		double growth = cg_growth(figures, search->left[node]);
		largest = fabs(growth) > fabs(largest) ? growth : largest;
	}
	size_t kept = 0;
	ut_each (node, &suspects) {
		if (cg_growth(figures, search->left[*node]) / largest >= good_part) {
			purest = fmax(purest, purity_of(search, *node));
			suspects.at[kept++] = *node;
		}
	}
	suspects.count = kept;
	uint32_t pivot = CG_NONE;
	ut_each (node, &suspects)
		if (purity_of(search, *node) >= purest * nearly &&
		    (pivot == CG_NONE || size_of_change(search, search->left[*node]) >
						 size_of_change(search, search->left[pivot])))
			pivot = *node;
	free(suspects.at);
	return pivot;
}

static bool is_of_cause(const struct search *search, const struct cg_visit *visit)
{
	unsigned marks = 0;
	for (size_t i = 0; i < visit->depth; i++)
		marks |= search->marks[visit->nodes[i]];
	return marks == IS_PIVOT;
}

static void count_nodes(void *context, struct cg_visit *visit)
{
	const struct search *search = context;
	struct sums *sums = &search->sums[visit->worker];
	if (!is_of_cause(search, visit))
		return;
	sums->stack++;
	for (size_t i = 0; i < visit->depth; i++) {
		struct inner_node *node = &sums->nodes[visit->nodes[i]];
		if (node->stack == sums->stack)
			continue;
		node->stack = sums->stack;
		cg_add(&node->total[visit->measure], visit->count);
		node->heights += i * visit->count.samples;
	}
}

/* The program's own callers say more than a runtime's or the kernel's between them. */
static void count_callers(void *context, struct cg_visit *visit)
{
	const struct search *search = context;
	size_t at = 0, length = 0;
	while (at < visit->depth && visit->nodes[at] != search->subject)
		at++;
	if (at + 1 >= visit->depth || !is_of_cause(search, visit))
		return;
	uint8_t standing = search->standings[visit->nodes[standings_find_site(search->standings, visit->nodes,
									      at, visit->depth)]];
	struct caller_chain chain;
	memset(&chain.key, 0xff, sizeof(chain.key));
	for (uint32_t last = search->subject; ++at < visit->depth && length < CAUSE_CALLERS;)
		if (may_be_named(search, visit->nodes[at], standing) && visit->nodes[at] != last &&
		    visit->nodes[at] != search->subject)
			last = chain.key.nodes[length++] = visit->nodes[at];
	cg_add(&ut_map_put(&search->sums[visit->worker].chains, chain.key)->counts[visit->measure],
	       visit->count);
}

static double height_of(const struct inner_node *node)
{
	return (double)node->heights / (double)(node->total[CG_MAIN].samples + node->total[CG_BASE].samples);
}

/* Takes the pivot's stacks out of what is left. The subject is the innermost node with most of their change.
 */
static struct cause look_into(struct search *search, uint32_t pivot)
{
	const double most = 0.75;
	const struct cg_figures *figures = search->figures;
	struct inner_node *whole = search->sums->nodes;
	for (unsigned i = 0; i < cg_graph_jobs(search->graph); i++)
		memset(search->sums[i].nodes, 0, figures->nodes.count * sizeof(*whole));
	cg_visit_chains(search->graph, count_nodes, search);
	for (unsigned i = 1; i < cg_graph_jobs(search->graph); i++) {
		for (size_t node = 0; node < figures->nodes.count; node++) {
			cg_add_all(figures, whole[node].total, search->sums[i].nodes[node].total);
			whole[node].heights += search->sums[i].nodes[node].heights;
		}
	}
	struct cause cause = {pivot, .counts = {search->left[pivot][CG_MAIN], search->left[pivot][CG_BASE]}};
	double growth = cg_growth(figures, cause.counts);
	for (uint32_t node = 0; node < figures->nodes.count; node++) {
		if (cg_growth(figures, whole[node].total) / growth >= most &&
		    may_be_named(search, node, search->least_standing) &&
		    !cg_name_is_unknown(figures->nodes.at[node].name) &&
		    height_of(&whole[node]) < height_of(&whole[cause.node]))
			cause.node = node;
		for (unsigned side = 0; side < CG_COMPARED; side++) {
			struct cg_count *left = &search->left[node][side];
			left->samples -= UT_MIN(left->samples, whole[node].total[side].samples);
			left->weight -= UT_MIN(left->weight, whole[node].total[side].weight);
		}
	}
	memset(search->left[pivot], 0, sizeof(search->left[pivot]));
	return cause;
}

/* The caller, after those that the cause has, through which more than half of the change came; or CG_NONE. */
static uint32_t next_caller(const struct search *search, const struct cause *cause)
{
	struct step {
		uint32_t key;
		struct cg_count counts[CG_COMPARED];
	};
	UT_MAP(struct step) steps = {};
	for (unsigned i = 0; i < cg_graph_jobs(search->graph); i++) {
		ut_each (chain, &search->sums[i].chains)
			if (!memcmp(chain->key.nodes, cause->callers,
				    cause->caller_count * sizeof(*cause->callers)))
				cg_add_all(search->figures,
					   ut_map_put(&steps, chain->key.nodes[cause->caller_count])->counts,
					   chain->counts);
	}
	uint32_t best = CG_NONE;
	double largest = 0.5;
	ut_each (step, &steps) {
		double part =
			cg_growth(search->figures, step->counts) / cg_growth(search->figures, cause->counts);
		if (part > largest || (best != CG_NONE && part >= largest && step->key < best)) {
			best = step->key;
			largest = part;
		}
	}
	ut_map_free(&steps);
	return best;
}

static void find_callers(struct search *search, struct cause *cause, uint32_t pivot)
{
	search->subject = cause->node;
	cg_visit_chains(search->graph, count_callers, search);
	bool has_pivot = cause->node == pivot || search->standings[pivot] != OF_PROGRAM;
	for (uint32_t caller;
	     cause->caller_count < CAUSE_CALLERS && (caller = next_caller(search, cause)) != CG_NONE;) {
		cause->callers[cause->caller_count++] = caller;
		has_pivot |= caller == pivot;
	}
	if (!has_pivot &&
	    cg_share(search->figures, search->figures->nodes.at[pivot].total, CG_BASE) < TRUNK_PERCENT)
		cause->callers[cause->caller_count++] = pivot;
	for (unsigned i = 0; i < cg_graph_jobs(search->graph); i++)
		ut_map_free(&search->sums[i].chains);
}

static void sort_causes(const struct search *search, cause_list *causes)
{
	for (size_t i = causes->count - 1; i && size_of_change(search, causes->at[i].counts) >
							size_of_change(search, causes->at[i - 1].counts);
	     i--) {
		struct cause smaller = causes->at[i - 1];
		causes->at[i - 1] = causes->at[i];
		causes->at[i] = smaller;
	}
}

cause_list causes_find(const struct report *report)
{
	const struct cg_figures *figures = report->figures;
	size_t count = figures->nodes.count, jobs = cg_graph_jobs(report->graph);
	UT_AUTO uint8_t *standings = standings_of_nodes(report), *marks = ut_alloc(count, 1);
	UT_AUTO struct sums *sums = ut_alloc_lines(jobs, sizeof(*sums));
	UT_AUTO bool *is_ambiguous = ambiguous_nodes(report);
	struct search search = {figures, report->graph, standings,
				marks,	 OF_WAKER,	ut_alloc(count, sizeof(*search.left)),
				sums,	 is_ambiguous};
	for (size_t node = 0; node < count; node++) {
		memcpy(search.left[node], report_total(report, (uint32_t)node), sizeof(search.left[node]));
		/* Every wait ends in the kernel. */
		if (report_measure(report)->scale.has_waits && standings[node] == OF_PROGRAM)
			search.least_standing = OF_PROGRAM;
	}
	for (size_t i = 0; i < jobs; i++)
		sums[i].nodes = ut_alloc(count, sizeof(struct inner_node));
	cause_list causes = {};
	for (uint32_t pivot;
	     causes.count < MOST_CAUSES &&
	     (pivot = choose_pivot(&search, causes.count ? size_of_change(&search, causes.at->counts) / 10
							 : 0)) != CG_NONE;) {
		marks[pivot] = IS_PIVOT;
		struct cause cause = look_into(&search, pivot);
		find_callers(&search, &cause, pivot);
		marks[pivot] = IS_TAKEN;
		ut_push(&causes, cause);
		sort_causes(&search, &causes);
	}
	for (size_t i = 0; i < jobs; i++)
		free(sums[i].nodes);
	free(search.left);
	return causes;
}

const char *cause_verb(const struct report *report, const struct cause *cause)
{
	const struct cg_count *total = report_node(report, cause->node)->total;
	if (!total[CG_MAIN].samples || !total[CG_BASE].samples)
		return total[CG_MAIN].samples ? "is new" : "is gone";
	return cg_growth(report->figures, cause->counts) > 0 ? "grew" : "shrank";
}
