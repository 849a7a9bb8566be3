/* The threads, processes, cpus and programs that a query keeps apart. */
#ifndef CG_QUERY_OWNERS_H
#define CG_QUERY_OWNERS_H

#include "libcg/model/profile.h"

struct cg_owner_entry {
	struct cg_owner key;
};

struct cg_owner_table {
	UT_MAP(struct cg_owner_entry) all;
	UT_VECTOR(uint32_t *) numbers; /* for each shard */
};

struct cg_owners {
	struct cg_owner_table of_buckets;  /* empty if the query keeps none apart */
	uint32_t *ranks;		   /* of those, by cg_compare_owners() */
	struct cg_owner_table of_contexts; /* their threads, if it wants times or the profile has waits */
	UT_VECTOR(uint32_t *) threads_of_buckets; /* likewise; right for those that keep threads apart */
	struct ut_pool strings;
};

void cg_find_owners(struct cg_owners *owners, const struct cg_profile *profile, const struct cg_query *query);
void cg_owners_free(struct cg_owners *owners);

static inline size_t cg_owner_number(const struct cg_owners *owners, const struct cg_owner *owner)
{
	return (size_t)((const struct cg_owner_entry *)owner - owners->of_buckets.all.at);
}

static inline uint32_t cg_owner_of_bucket(const struct cg_owners *owners, size_t shard, uint32_t bucket)
{
	return owners->ranks ? owners->of_buckets.numbers.at[shard][bucket] : CG_NONE;
}

#endif
