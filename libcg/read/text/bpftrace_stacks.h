/* From the entries of bpftrace's maps to samples. */
#ifndef CG_BPFTRACE_STACKS_H
#define CG_BPFTRACE_STACKS_H

#include "libcg/read/loader.h"

enum { BT_MOST_STACKS = 2 };

struct bt_entry {
	const char *map;
	const char *label; /* the keys that are neither stacks nor a task's numbers */
	uint64_t position, value;
	uint32_t numbers[2];		   /* pid and tid */
	size_t starts[BT_MOST_STACKS + 1]; /* of each stack in `frames`, and their end */
};

/* What one thread has read. */
struct UT_OWN_CACHE_LINES bt_harvest {
	struct ut_pool strings;
	UT_VECTOR(struct bt_entry) entries;
	ut_words frames;
};

/* There is a harvest for each job. */
bool bt_add_stacks(struct cg_loader *loader, struct sym_catalog *catalog, const struct bt_harvest *harvests,
		   struct ut_error *error);

#endif
