#include "opstack/page/chains.h"

#include "libutil/parallel.h"
#include "libutil/sort.h"

void chain_table_free(struct chain_table *table)
{
	free(table->chains.at);
	ut_arena_free(&table->arena);
}

struct item {
	uint64_t key;
	struct page_chain *chain;
};

/* Chains whose first DEPTH frames are equal. */
struct group {
	struct item *begin, *end;
	size_t depth;
};
typedef UT_VECTOR(struct group) group_list;

struct sorter {
	unsigned bits; /* of a frame in a key, which holds as many as fit */
	group_list tasks;
};

enum { AHEAD = 8 };

/* Sorts GROUP by its next frames, and adds the parts that those do not tell apart to GROUPS. */
static void split(const struct sorter *sorter, struct group group, group_list *groups)
{
	size_t end = group.depth + 64 / sorter->bits;
	for (struct item *item = group.begin; item < group.end; item++) {
		if (group.end - item > AHEAD)
			__builtin_prefetch(item[AHEAD].chain);
		item->key = 0;
		for (size_t i = group.depth; i < end; i++)
			item->key = item->key << sorter->bits |
				    (i < item->chain->depth ? item->chain->frames[i] + 1 : 0);
	}
	ut_sort_by_key(group.begin, (size_t)(group.end - group.begin), sizeof(struct item));
	for (struct item *first = group.begin, *next = first; first < group.end; first = next) {
		while (next < group.end && next->key == first->key)
			next++;
		if (next - first > 1 && first->key % ((uint64_t)1 << sorter->bits))
			ut_push(groups, {first, next, end});
	}
}

static void sort_group(void *context, size_t task, unsigned worker)
{
	(void)worker;
	const struct sorter *sorter = context;
	group_list groups = {0};
	ut_push(&groups, sorter->tasks.at[task]);
	while (groups.count) {
		struct group group = groups.at[--groups.count];
		split(sorter, group, &groups);
	}
	free(groups.at);
}

static void sort_items(struct item *items, size_t count, unsigned jobs, size_t frame_count)
{
	struct sorter sorter = {64 - (unsigned)__builtin_clzll(frame_count | 1)};
	group_list large = {0};
	ut_push(&large, {items, items + count});
	while (large.count) {
		struct group group = large.at[--large.count];
		if ((size_t)(group.end - group.begin) * jobs > count)
			split(&sorter, group, &large);
		else
			ut_push(&sorter.tasks, group);
	}
	ut_parallel(jobs, sorter.tasks.count, sort_group, &sorter);
	free(large.at);
	free(sorter.tasks.at);
}

static void add_chain(struct chain_tree *tree, struct page_chain *chain)
{
	static const struct page_chain none;
	const struct page_chain *last = tree->chains.count ? ut_last(&tree->chains) : &none;
	uint32_t shared = 0;
	while (shared < UT_MIN(last->depth, chain->depth) && last->frames[shared] == chain->frames[shared])
		shared++;
	if (shared < chain->depth) {
		ut_push(&tree->chains, chain);
		ut_put_varint(&tree->dropped, last->depth - shared);
		ut_put_varint(&tree->added, chain->depth - shared);
		for (uint32_t i = shared; i < chain->depth; i++)
			ut_put_varint(&tree->frames, chain->frames[i]);
		tree->nodes += chain->depth - shared;
	}
	chain->number = (uint32_t)tree->chains.count - 1;
}

struct chain_tree chain_tree_create(struct chain_table *tables, unsigned jobs, size_t frame_count)
{
	UT_VECTOR(struct item) items = {0};
	ut_reserve(&items, 1);
	for (unsigned i = 0; i < jobs; i++) {
		ut_each (chain, &tables[i].chains)
			ut_push(&items, {0, *chain});
	}
	sort_items(items.at, items.count, jobs, frame_count);
	struct chain_tree tree = {0};
	for (size_t i = 0; i < items.count; i++) {
		if (i + AHEAD < items.count) {
			__builtin_prefetch(items.at[i + AHEAD].chain);
			__builtin_prefetch((char *)items.at[i + AHEAD].chain + 64);
		}
		add_chain(&tree, items.at[i].chain);
	}
	free(items.at);
	return tree;
}

void chain_tree_free(struct chain_tree *tree)
{
	free(tree->chains.at);
	free(tree->dropped.buffer.at);
	free(tree->added.buffer.at);
	free(tree->frames.buffer.at);
}
