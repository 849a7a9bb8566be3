#include "libcg/tree.h"

#include "libcg/estimate.h"
#include "libutil/sort.h"

struct item {
	uint64_t key;
	const struct cg_stack *chain; /* its context is its side */
};

struct table {
	struct cg_stacks chains;
} UT_OWN_CACHE_LINES;

struct cg_tree {
	const struct cg_graph *graph;
	struct cg_tree_options options;
	unsigned jobs, side;
	struct table *tables; /* one for each thread, so a chain may be in several */
	UT_VECTOR(struct item) items;
};

static size_t keep_nearest(const struct cg_tree *tree, uint32_t *nodes, size_t depth)
{
	size_t kept = 1;
	for (size_t i = 1; i < depth && kept < tree->options.nearest; i++) {
		if (cg_identity_is_unknown(&tree->graph->nodes.at[nodes[i]].is))
			break;
		if (nodes[i] != nodes[kept - 1])
			nodes[kept++] = nodes[i];
	}
	return kept;
}

static void add_chain(void *context, unsigned worker, uint32_t *nodes, size_t depth, struct cg_count count)
{
	struct cg_tree *tree = context;
	while (tree->options.drops_unknown_roots && depth > 1 &&
	       cg_identity_is_unknown(&tree->graph->nodes.at[nodes[depth - 1]].is))
		depth--;
	if (tree->options.nearest)
		depth = keep_nearest(tree, nodes, depth);
	if (depth == 1 && tree->options.needs_callers)
		return;
	for (size_t i = 0; tree->options.renamed && i < depth; i++)
		nodes[i] = tree->options.renamed[nodes[i]];
	for (size_t low = 0, high = depth - 1; !tree->options.is_inverted && low < high; low++, high--) {
		uint32_t swapped = nodes[low];
		nodes[low] = nodes[high];
		nodes[high] = swapped;
	}
	cg_stacks_add(&tree->tables[worker].chains, tree->side, nodes, depth, count);
}

struct cg_tree *cg_tree_create(const struct cg_graph *graph, const struct cg_tree_options *options)
{
	const struct cg_request *request = graph->naming->profile->request;
	struct cg_tree *tree = ut_alloc(1, sizeof(*tree));
	*tree = (struct cg_tree){.graph = graph, .options = *options, .jobs = request->jobs};
	tree->tables = ut_alloc_lines(tree->jobs, sizeof(*tree->tables));
	for (; tree->side < graph->naming->profile->side_count; tree->side++) {
		struct cg_pass pass = cg_graph_pass(graph, tree->side);
		pass.wanted_leaves = options->wanted_leaves;
		pass.visit = add_chain;
		pass.context = tree;
		cg_visit_chains(graph, &pass, options->nearest ? options->nearest : CG_ESTIMATE_DEPTH);
	}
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
	for (unsigned i = 0; i < tree->jobs; i++)
		cg_stacks_free(&tree->tables[i].chains);
	free(tree->tables);
	free(tree->items.at);
	free(tree);
}

struct pending {
	uint64_t rank;
	struct item *begin, *end; /* the chains through the branch */
	struct cg_branch branch;
};
typedef UT_VECTOR(struct pending) pending_branches;

/* Pushes the children of PARENT so that the first to visit is on top. */
static void push_children(pending_branches *stack, const struct pending *parent, enum cg_branch_order order)
{
	size_t depth = parent->branch.depth, first = stack->count;
	for (struct item *item = parent->begin; item < parent->end; item++)
		item->key = item->chain->depth > depth ? (uint64_t)item->chain->frames[depth] + 1 : 0;
	ut_sort_by_key(parent->begin, (size_t)(parent->end - parent->begin), sizeof(struct item));
	for (struct item *end = parent->end; end > parent->begin && end[-1].key;) {
		struct pending child = {.begin = end,
					.end = end,
					.branch = {.path = end[-1].chain->frames, .depth = depth + 1}};
		for (; child.begin > parent->begin && child.begin[-1].key == end[-1].key; child.begin--) {
			const struct cg_stack *chain = child.begin[-1].chain;
			cg_add(&child.branch.total[chain->context], chain->count);
			if (chain->depth == depth + 1)
				cg_add(&child.branch.own[chain->context], chain->count);
		}
		child.branch.only_depth = end - child.begin == 1 ? child.begin->chain->depth : 0;
		child.rank = child.branch.total[CG_NEW].weight;
		ut_push(stack, child);
		end = child.begin;
	}
	if (order == CG_BY_WEIGHT && stack->count > first)
		ut_sort_by_key(stack->at + first, stack->count - first, sizeof(struct pending));
}

void cg_tree_walk(struct cg_tree *tree, enum cg_branch_order order,
		  bool (*visit)(void *context, const struct cg_branch *branch), void *context)
{
	pending_branches stack = {0};
	push_children(&stack,
		      &(struct pending){.begin = tree->items.at, .end = tree->items.at + tree->items.count},
		      order);
	while (stack.count) {
		struct pending next = stack.at[--stack.count];
		if (visit(context, &next.branch))
			push_children(&stack, &next, order);
	}
	free(stack.at);
}

/* The whole chain that ends at BRANCH, or the only one that runs through it. Its count may be 0. */
static struct cg_chain chain_at(const struct cg_branch *branch)
{
	const struct cg_count *count = branch->only_depth ? branch->total : branch->own;
	return (struct cg_chain){~count[CG_NEW].weight,
				 branch->path,
				 branch->only_depth ? branch->only_depth : branch->depth,
				 {count[CG_NEW], count[CG_BASE]}};
}

struct chain_visitor {
	const struct cg_graph *graph;
	double threshold;
	bool (*visit)(void *context, const uint32_t *path, size_t depth, struct cg_count count);
	void *context;
	bool goes_on;
};

static bool visit_chain(void *context, const struct cg_branch *branch)
{
	struct chain_visitor *visitor = context;
	struct cg_chain chain = chain_at(branch);
	if (visitor->goes_on && chain.count[CG_NEW].samples &&
	    cg_share(visitor->graph, chain.count, CG_NEW) >= visitor->threshold)
		visitor->goes_on =
			visitor->visit(visitor->context, chain.path, chain.depth, chain.count[CG_NEW]);
	return visitor->goes_on && !branch->only_depth;
}

void cg_tree_each_chain(struct cg_tree *tree, double threshold,
			bool (*visit)(void *context, const uint32_t *path, size_t depth,
				      struct cg_count count),
			void *context)
{
	cg_tree_walk(tree, CG_BY_NUMBER, visit_chain,
		     &(struct chain_visitor){tree->graph, threshold, visit, context, true});
}

struct top_chains {
	const struct cg_graph *graph;
	cg_chains best;
	size_t limit;
	double threshold;
	uint64_t least_weight; /* that can still get in */
};

static void cut_to_limit(struct top_chains *top)
{
	ut_sort_keyed(&top->best);
	if (top->best.count >= top->limit) {
		top->best.count = top->limit;
		top->least_weight = ut_last(&top->best).count[CG_NEW].weight + 1;
	}
}

static bool consider_chain(void *context, const struct cg_branch *branch)
{
	struct top_chains *top = context;
	struct cg_chain chain = chain_at(branch);
	if (chain.count[CG_NEW].samples && chain.count[CG_NEW].weight >= top->least_weight &&
	    cg_share(top->graph, chain.count, CG_NEW) >= top->threshold) {
		ut_push(&top->best, chain);
		if (top->best.count / 2 >= top->limit)
			cut_to_limit(top);
	}
	return !branch->only_depth && branch->total[CG_NEW].weight >= top->least_weight &&
	       cg_share(top->graph, branch->total, CG_NEW) >= top->threshold;
}

cg_chains cg_tree_heaviest(struct cg_tree *tree, size_t limit, double threshold)
{
	struct top_chains top = {.graph = tree->graph, .limit = limit, .threshold = threshold};
	cg_tree_walk(tree, CG_BY_WEIGHT, consider_chain, &top);
	cut_to_limit(&top);
	return top.best;
}
