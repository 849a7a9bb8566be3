/* The chains of a dataset, which the page gets as a tree. */
#ifndef OPSTACK_PAGE_CHAINS_H
#define OPSTACK_PAGE_CHAINS_H

#include "opstack/page/tally.h"

struct page_chain {
	uint32_t token; /* one more than its place in its table times the jobs, plus the table's number */
	enum cg_activity activity;
	uint32_t depth;
	uint32_t frames[]; /* root first */
};

/* One thread's. A zeroed one is empty. */
struct UT_OWN_CACHE_LINES chain_table {
	UT_VECTOR(struct page_chain *) chains;
	struct ut_arena arena;
};

void chain_table_free(struct chain_table *table);

struct chain_tree {
	UT_VECTOR(const struct page_chain *) chains; /* by number */
	struct tally_chain *by_token;
	size_t nodes;
	UT_VECTOR(struct tree_part) parts;
};

/* Numbers the chains of the JOBS tables, whose frames are below FRAME_COUNT. Equal ones get one number. */
struct chain_tree chain_tree_create(struct chain_table *tables, unsigned jobs, size_t frame_count);
/* For each chain, how many frames of the one before it drops; how many it adds; and then those frames. */
void chain_tree_write(const struct chain_tree *tree, struct ut_output *out);
void chain_tree_free(struct chain_tree *tree);

#endif
