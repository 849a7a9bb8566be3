/* Naming: from the frames of all shards to nodes. Each distinct address is looked up once. */
#ifndef CG_RESOLVE_H
#define CG_RESOLVE_H

#include "libcg/node.h"

/* What the filters make of a step. */
enum cg_mark {
	CG_MARK_FOCUS = 1 << CG_FOCUS,
	CG_MARK_IGNORE = 1 << CG_IGNORE,
	CG_MARK_HIDE = 1 << CG_HIDE,
	CG_MARK_EXCLUDED = 8, /* hidden, along with the samples that were taken in it */
};

/* A frame stands for a list of steps: one, or with --inline one for each inlined call. */
struct cg_step {
	struct cg_step_key {
		uint32_t node, function;
		uint32_t outer; /* the next step towards the root; 0, which is no step, ends the list */
	} key;
	uint32_t alone; /* the same step without an outer one */
	uint32_t marks;
};

struct cg_named {
	struct cg_identity identity;
	uint32_t rank, part_rank; /* by cg_compare_wholes() and cg_compare_parts() */
};

/* A recorded image that has frames. */
struct cg_image {
	struct sym_image *key;
	const struct cg_home *home;
	bool has_unnamed_code;
	uint64_t samples, unnamed_samples; /* on the reported side, before --focus and the like */
};

struct cg_shard_names {
	uint32_t *steps;  /* for each frame */
	uint32_t *images; /* for each frame: its image's number times 2, plus 1 if it is unnamed */
};

struct cg_naming {
	const struct cg_profile *profile;
	UT_VECTOR(struct cg_home *) homes;
	UT_MAP(struct cg_image) images;
	UT_VECTOR(struct cg_named) nodes;
	UT_MAP(struct cg_step) steps;
	struct cg_shard_names *shards;
	uint32_t hidden_step; /* takes the samples of which every frame is hidden */
	bool has_filters, has_domains;
	struct ut_pool strings;
};

void cg_resolve(struct cg_naming *naming, struct cg_profile *profile);
void cg_naming_free(struct cg_naming *naming);

#endif
