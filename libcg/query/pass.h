/* A pass over the stacks of one measure, as chains, on several threads. */
#ifndef CG_QUERY_PASS_H
#define CG_QUERY_PASS_H

#include "libcg/name/naming.h"
#include "libcg/query/measures.h"
#include "libcg/query/owners.h"

/* All that a query has decided before anything is counted. */
struct cg_prepared {
	const struct cg_profile *profile;
	struct cg_query query;
	struct cg_measuring measuring;
	struct cg_owners owners;
	struct cg_naming naming;
	uint8_t *marks; /* see cg_mark_locations() */
};

struct cg_owned_node {
	struct cg_owned_key {
		uint32_t number, owner;
	} key;
	uint32_t node;
};
typedef UT_MAP(struct cg_owned_node) cg_owned_nodes;

struct cg_pass {
	const struct cg_prepared *prepared;
	unsigned measure;
	const struct cg_stacks
		*estimate;	 /* of locations, tagged by owner, in place of the profile's; or nullptr */
	const uint32_t *numbers; /* to hand out for each location */
	const cg_owned_nodes *owned; /* or if not nullptr, what each of those is for each owner */
	const uint32_t
		*outers; /* in a listing: for each number, that of its `outer` or CG_NONE; or nullptr */
	const bool *wanted_leaves;	   /* by what is handed out; nullptr for all */
	const struct cg_input *only_input; /* if the profile keeps them apart; or nullptr */
	bool is_filtered;
	bool is_of_log; /* so that each sample is visited, with its time and thread */
	unsigned
		thinning; /* if above 1, the log gives one sample in so many, and it weighs for all of them */
	uint32_t **tokens; /* for each shard, from cg_make_tokens(); the stacks set them, and the log reads
			      them */
	cg_visitor *visit;
	void *context;
};

/* Where a stack that the query selects begins. */
uint32_t cg_first_frame(const struct cg_query *query, const struct cg_shard *shard,
			const struct cg_stack *stack);

/* Room for a token for each stack; allocated. */
uint32_t *cg_make_tokens(const struct cg_shard *shard);

void cg_pass_run(const struct cg_pass *pass);

#endif
