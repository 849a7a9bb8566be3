/* Whole call chains, and the tree that they form. */
#include "libcg/graph/comparison.h"
#include "libcg/graph/estimate.h"
#include "libcg/graph/graph.h"
#include "libutil/sort.h"

struct item {
	uint64_t key;
	const struct cg_stack *chain; /* its tag is its measure */
};

struct UT_OWN_CACHE_LINES table {
	struct cg_stacks chains;
	ut_u32s path;
	ut_u32s places; /* for each node, where it last was in a chain that was being folded */
};

struct cg_tree {
	const struct cg_figures *figures;
	const struct cg_owners *owners;
	const uint32_t *roots; /* for each owner; or nullptr */
	struct cg_tree_options options;
	unsigned jobs;
	struct table *tables; /* one for each thread, so a chain may be in several */
	UT_VECTOR(struct item) items;
};

static size_t keep_nearest(const struct cg_tree *tree, uint32_t *nodes, size_t depth)
{
	size_t kept = 1;
	for (size_t i = 1; i < depth && kept < tree->options.nearest; i++) {
		if (cg_name_is_unknown(tree->figures->nodes.at[nodes[i]].name))
			break;
		if (nodes[i] != nodes[kept - 1])
			nodes[kept++] = nodes[i];
	}
	return kept;
}

/* Moves what is left of the chain to the end of NODES, and returns where that starts. */
static size_t fold_recursion(uint32_t *places, uint32_t *nodes, size_t depth)
{
	size_t start = depth;
	for (size_t i = depth; i--;) {
		uint32_t node = nodes[i], place = places[node];
		start = place >= start && place < depth && nodes[place] == node ? place : start - 1;
		nodes[start] = node;
		places[node] = (uint32_t)start;
	}
	return start;
}

static void add_chain(void *context, struct cg_visit *visit)
{
	struct cg_tree *tree = context;
	uint32_t *nodes = visit->nodes;
	size_t depth = visit->depth;
	while (tree->options.drops_unknown_roots && depth > 1 &&
	       cg_name_is_unknown(tree->figures->nodes.at[nodes[depth - 1]].name))
		depth--;
	struct table *table = &tree->tables[visit->worker];
	if (tree->options.folds_recursion) {
		ut_cover(&table->places, tree->figures->nodes.count);
		size_t start = fold_recursion(table->places.at, nodes, depth);
		nodes += start;
		depth -= start;
	}
	if (tree->options.nearest)
		depth = keep_nearest(tree, nodes, depth);
	if (depth == 1 && tree->options.needs_callers)
		return;
	size_t length = depth + (tree->roots != nullptr);
	uint32_t *path = ut_reserve(&table->path, length), *frames = path + length - depth;
	if (tree->roots)
		path[0] = tree->roots[cg_owner_number(tree->owners, tree->figures->nodes.at[nodes[0]].owner)];
	for (size_t i = 0; i < depth; i++)
		frames[i] = nodes[tree->options.is_inverted ? i : depth - 1 - i];
	for (size_t i = 0; tree->options.renamed && i < length; i++)
		path[i] = tree->options.renamed[path[i]];
	cg_stacks_add(&table->chains, visit->measure, path, length, visit->count);
}

struct cg_tree *cg_tree_create(const struct cg_graph *graph, const struct cg_tree_options *options)
{
	const struct cg_network *network = &graph->network;
	struct cg_tree *tree = ut_alloc(1, sizeof(*tree));
	*tree = (struct cg_tree){&network->figures, &graph->prepared.owners, network->roots, *options,
				 graph->prepared.profile->options.jobs};
	tree->tables = ut_alloc_lines(tree->jobs, sizeof(*tree->tables));
	cg_network_visit(network, &graph->prepared,
			 (struct cg_pass){.wanted_leaves = options->wanted_leaves,
					  .visit = add_chain,
					  .context = tree},
			 options->nearest ? options->nearest : CG_ESTIMATE_DEPTH);
	size_t count = 0;
	for (unsigned i = 0; i < tree->jobs; i++) {
		cg_stacks_freeze(&tree->tables[i].chains);
		count += tree->tables[i].chains.count;
	}
	ut_reserve(&tree->items, count);
	for (unsigned i = 0; i < tree->jobs; i++) {
		cg_each_stack (chain, &tree->tables[i].chains)
			ut_push(&tree->items, {0, chain});
	}
	return tree;
}

void cg_tree_destroy(struct cg_tree *tree)
{
	for (unsigned i = 0; i < tree->jobs; i++) {
		cg_stacks_free(&tree->tables[i].chains);
		free(tree->tables[i].path.at);
		free(tree->tables[i].places.at);
	}
	free(tree->tables);
	free(tree->items.at);
	free(tree);
}

struct pending {
	uint64_t rank;
	struct item *begin, *end; /* the chains through the branch */
	size_t depth;
	size_t counts, counts_end; /* where its totals and its own counts are, and where its siblings' end */
};

struct walk {
	const struct cg_figures *figures;
	bool is_by_weight, goes_by_change;
	UT_VECTOR(struct pending) stack;
	UT_VECTOR(struct cg_count) counts;
};

/* Of chains whose last node is NODE. */
static uint64_t rank_of(const struct cg_figures *figures, bool goes_by_change, const struct cg_count *counts,
			uint32_t node)
{
	if (goes_by_change)
		return cg_rank_beyond_noise(figures, counts, figures->nodes.at[node].total_spread);
	return figures->is_comparison ? ~cg_extent(figures, counts) : cg_rank(figures, counts);
}

/* Pushes the children of PARENT so that the first to visit is on top. */
static void push_children(struct walk *walk, struct pending parent)
{
	size_t depth = parent.depth, first = walk->stack.count, width = walk->figures->measures.count;
	for (struct item *item = parent.begin; item < parent.end; item++)
		item->key = item->chain->depth > depth ? (uint64_t)item->chain->frames[depth] + 1 : 0;
	ut_sort_by_key(parent.begin, (size_t)(parent.end - parent.begin), sizeof(struct item));
	walk->counts.count = parent.counts_end;
	for (struct item *end = parent.end; end > parent.begin && end[-1].key;) {
		struct pending child = {
			.begin = end, .end = end, .depth = depth + 1, .counts = walk->counts.count};
		ut_cover(&walk->counts, child.counts + 2 * width);
		struct cg_count *total = walk->counts.at + child.counts;
		for (; child.begin > parent.begin && child.begin[-1].key == end[-1].key; child.begin--) {
			const struct cg_stack *chain = child.begin[-1].chain;
			cg_add(&total[chain->tag], chain->count);
			if (chain->depth == depth + 1)
				cg_add(&total[width + chain->tag], chain->count);
		}
		child.rank = ~rank_of(walk->figures, walk->goes_by_change, total,
				      child.begin->chain->frames[depth]);
		ut_push(&walk->stack, child);
		end = child.begin;
	}
	for (size_t i = first; i < walk->stack.count; i++)
		walk->stack.at[i].counts_end = walk->counts.count;
	if (walk->is_by_weight && walk->stack.count > first + 1)
		ut_sort_by_key(walk->stack.at + first, walk->stack.count - first, sizeof(struct pending));
}

static void walk_tree(struct cg_tree *tree, bool is_by_weight,
		      bool (*visit)(void *context, const struct cg_branch *branch), void *context)
{
	struct walk walk = {tree->figures, is_by_weight, tree->options.goes_by_change};
	push_children(&walk,
		      (struct pending){.begin = tree->items.at, .end = tree->items.at + tree->items.count});
	while (walk.stack.count) {
		struct pending next = walk.stack.at[--walk.stack.count];
		const struct cg_stack *chain = next.begin->chain;
		const struct cg_count *total = walk.counts.at + next.counts;
		struct cg_branch branch = {chain->frames, next.depth, total,
					   total + tree->figures->measures.count,
					   next.end - next.begin == 1 ? chain->depth : 0};
		if (visit(context, &branch))
			push_children(&walk, next);
	}
	free(walk.stack.at);
	free(walk.counts.at);
}

void cg_tree_walk(struct cg_tree *tree, bool (*visit)(void *context, const struct cg_branch *branch),
		  void *context)
{
	walk_tree(tree, true, visit, context);
}

/* Of the whole chain that ends at BRANCH, or the only one that runs through it. They may be 0. */
static const struct cg_count *chain_counts(const struct cg_branch *branch)
{
	return branch->only_depth ? branch->total : branch->own;
}

static size_t chain_depth(const struct cg_branch *branch)
{
	return branch->only_depth ? branch->only_depth : branch->depth;
}

struct chain_visitor {
	const struct cg_figures *figures;
	double threshold;
	bool (*visit)(void *context, const uint32_t *path, size_t depth, const struct cg_count *counts);
	void *context;
	bool goes_on;
};

static bool visit_chain(void *context, const struct cg_branch *branch)
{
	struct chain_visitor *visitor = context;
	const struct cg_count *counts = chain_counts(branch);
	if (visitor->goes_on && cg_has_samples(visitor->figures, counts) &&
	    cg_size(visitor->figures, counts) >= visitor->threshold)
		visitor->goes_on =
			visitor->visit(visitor->context, branch->path, chain_depth(branch), counts);
	return visitor->goes_on && !branch->only_depth;
}

void cg_tree_each_chain(struct cg_tree *tree, double threshold,
			bool (*visit)(void *context, const uint32_t *path, size_t depth,
				      const struct cg_count *counts),
			void *context)
{
	walk_tree(tree, false, visit_chain,
		  &(struct chain_visitor){tree->figures, threshold, visit, context, true});
}

struct top_chains {
	const struct cg_figures *figures;
	cg_chains best;
	size_t limit;
	double threshold;
	bool goes_by_change;
	uint64_t worst_rank; /* of those that are in, once they are as many as the limit */
	bool is_full;
};

static void cut_to_limit(struct top_chains *top)
{
	ut_sort_keyed(&top->best);
	if (top->best.count >= top->limit) {
		top->best.count = top->limit;
		top->worst_rank = ut_last(&top->best).rank;
		top->is_full = true;
	}
}

static bool can_get_in(const struct top_chains *top, const struct cg_count *counts, uint64_t rank)
{
	return (!top->is_full || rank < top->worst_rank) && cg_size(top->figures, counts) >= top->threshold;
}

/* No chain in the branch has a better one. A change is at most all of one side. */
static uint64_t best_rank_in(const struct top_chains *top, const struct cg_count *total)
{
	if (!top->goes_by_change)
		return ~cg_extent(top->figures, total);
	uint64_t rank = UT_MIN(cg_rank(top->figures, (struct cg_count[]){total[CG_MAIN], {}}),
			       cg_rank(top->figures, (struct cg_count[]){{}, total[CG_BASE]}));
	return rank & CG_BEYOND_NOISE;
}

static bool consider_chain(void *context, const struct cg_branch *branch)
{
	struct top_chains *top = context;
	const struct cg_count *counts = chain_counts(branch);
	uint64_t rank = top->goes_by_change
				? rank_of(top->figures, true, counts, branch->path[chain_depth(branch) - 1])
				: ~cg_extent(top->figures, counts);
	if (cg_has_samples(top->figures, counts) && can_get_in(top, counts, rank)) {
		struct cg_chain chain = {rank, branch->path, chain_depth(branch)};
		memcpy(chain.count, counts, (1 + top->figures->is_comparison) * sizeof(*counts));
		ut_push(&top->best, chain);
		if (top->best.count / 2 >= top->limit)
			cut_to_limit(top);
	}
	return !branch->only_depth && can_get_in(top, branch->total, best_rank_in(top, branch->total));
}

cg_chains cg_tree_heaviest(struct cg_tree *tree, size_t limit, double threshold)
{
	struct top_chains top = {.figures = tree->figures,
				 .limit = limit,
				 .threshold = threshold,
				 .goes_by_change = tree->options.goes_by_change};
	cg_tree_walk(tree, consider_chain, &top);
	cut_to_limit(&top);
	return top.best;
}
