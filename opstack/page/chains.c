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

static void sort_group(void *context, size_t task, unsigned)
{
	const struct sorter *sorter = context;
	group_list groups = {};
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
	group_list large = {};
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

enum { DROPPED, ADDED, FRAMES, COLUMNS };

/* A run of the sorted chains. */
struct tree_part {
	struct item *begin, *end;
	const struct page_chain *before;
	struct ut_output columns[COLUMNS];
	size_t nodes;
};

/* Leaves in each item's key its token, its activity, and in the lowest bit whether it is new. So numbering
 * need not fetch the chains again. */
static void write_part(void *parts, size_t task, unsigned)
{
	struct tree_part part = ((struct tree_part *)parts)[task];
	const struct page_chain *last = part.before;
	for (struct item *item = part.begin; item < part.end; last = item++->chain) {
		if (part.end - item > AHEAD) {
			__builtin_prefetch(item[AHEAD].chain);
			__builtin_prefetch((char *)item[AHEAD].chain + 64);
		}
		const struct page_chain *chain = item->chain;
		uint32_t shared = 0;
		while (shared < UT_MIN(last->depth, chain->depth) &&
		       last->frames[shared] == chain->frames[shared])
			shared++;
		item->key = (uint64_t)chain->token << 32 | chain->activity << 1 | (shared < chain->depth);
		if (shared == chain->depth)
			continue;
		ut_put_varint(&part.columns[DROPPED], last->depth - shared);
		ut_put_varint(&part.columns[ADDED], chain->depth - shared);
		for (uint32_t i = shared; i < chain->depth; i++)
			ut_put_varint(&part.columns[FRAMES], chain->frames[i]);
		part.nodes += chain->depth - shared;
	}
	((struct tree_part *)parts)[task] = part;
}

static void number_chains(struct chain_tree *tree, const struct item *items, size_t count)
{
	ut_reserve(&tree->chains, count);
	for (const struct item *item = items; item < items + count; item++) {
		if (item->key & 1)
			ut_push(&tree->chains, item->chain);
		tree->by_token[item->key >> 32] =
			(struct tally_chain){(uint32_t)tree->chains.count - 1, (uint32_t)item->key >> 1};
	}
	ut_each (part, &tree->parts)
		tree->nodes += part->nodes;
}

struct chain_tree chain_tree_create(struct chain_table *tables, unsigned jobs, size_t frame_count)
{
	enum { CHAINS_A_PART = 1 << 15 };
	static const struct page_chain none;
	size_t most = 0;
	for (unsigned i = 0; i < jobs; i++)
		most = UT_MAX(most, tables[i].chains.count);
	UT_VECTOR(struct item) items = {};
	ut_reserve(&items, most * jobs + 1);
	for (unsigned i = 0; i < jobs; i++) {
		ut_each (chain, &tables[i].chains)
			ut_push(&items, {0, *chain});
	}
	sort_items(items.at, items.count, jobs, frame_count);
	struct chain_tree tree = {.by_token = ut_alloc(most * jobs + 1, sizeof(*tree.by_token))};
	for (size_t i = 0; i < items.count; i += CHAINS_A_PART)
		ut_push(&tree.parts, {items.at + i, items.at + UT_MIN(i + CHAINS_A_PART, items.count),
				      i ? items.at[i - 1].chain : &none});
	ut_parallel(jobs, tree.parts.count, write_part, tree.parts.at);
	number_chains(&tree, items.at, items.count);
	free(items.at);
	return tree;
}

void chain_tree_write(const struct chain_tree *tree, struct ut_output *out)
{
	for (size_t column = 0; column < COLUMNS; column++) {
		ut_each (part, &tree->parts)
			ut_write(out, part->columns[column].buffer.at, part->columns[column].buffer.count);
	}
}

void chain_tree_free(struct chain_tree *tree)
{
	ut_each (part, &tree->parts)
		for (size_t column = 0; column < COLUMNS; column++)
			free(part->columns[column].buffer.at);
	free(tree->parts.at);
	free(tree->chains.at);
	free(tree->by_token);
}
