/* The chains of a dataset, which the page gets as a tree. */
#ifndef OPSTACK_PAGE_CHAINS_H
#define OPSTACK_PAGE_CHAINS_H

#include "libcg/cg.h"
#include "libutil/output.h"

struct page_chain {
	uint32_t number; /* its place among all, once they are sorted */
	enum cg_activity activity;
	uint32_t depth;
	uint32_t frames[]; /* root first */
};

/* One thread's. A zeroed one is empty. */
struct chain_table {
	UT_VECTOR(struct page_chain *) chains;
	struct ut_arena arena;
} UT_OWN_CACHE_LINES;

void chain_table_free(struct chain_table *table);

struct chain_tree {
	UT_VECTOR(const struct page_chain *) chains; /* by number */
	size_t nodes;
	/* For each chain: how many frames of the one before it drops, and how many it adds; and those. */
	struct ut_output dropped, added, frames;
};

/* Numbers the chains of the JOBS tables, whose frames are below FRAME_COUNT. Equal ones get one number. */
struct chain_tree chain_tree_create(struct chain_table *tables, unsigned jobs, size_t frame_count);
void chain_tree_free(struct chain_tree *tree);

#endif
