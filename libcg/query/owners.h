/* The threads, processes, cpus and programs that a query keeps apart. */
#ifndef CG_QUERY_OWNERS_H
#define CG_QUERY_OWNERS_H

#include "libcg/model/profile.h"

struct cg_owner_entry {
	struct cg_owner key;
};

/* All is zero if it keeps none apart. */
struct cg_owners {
	UT_MAP(struct cg_owner_entry) all;
	uint32_t *ranks;		  /* an order that does not depend on how the profile was read */
	UT_VECTOR(uint32_t *) of_buckets; /* for each shard */
};

void cg_find_owners(struct cg_owners *owners, const struct cg_profile *profile, const struct cg_query *query);
void cg_owners_free(struct cg_owners *owners);

static inline uint32_t cg_owner_of_bucket(const struct cg_owners *owners, size_t shard, uint32_t bucket)
{
	return owners->of_buckets.count ? owners->of_buckets.at[shard][bucket] : CG_NONE;
}

#endif
