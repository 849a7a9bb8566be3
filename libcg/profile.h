/* The one model that every reader fills. Each thread has a shard of its own, so reading needs no
 * locks; the profile is the sum of its shards. */
#ifndef CG_PROFILE_H
#define CG_PROFILE_H

#include <pthread.h>

#include "libcg/request.h"
#include "libcg/stacks.h"

enum cg_address_kind {
	CG_EXACT,
	CG_CALL,	/* the byte before a return address; marked only where a kernel may be probed */
	CG_KERNEL_CALL, /* perf says so, but it may be an interrupted pc */
};

struct cg_frame {
	struct cg_frame_key {
		uint64_t address; /* to look up: of a return address, the byte before it */
		struct sym_image *image;
		uint32_t part; /* with --separate, a number in the profile's `parts` */
		uint32_t kind;
	} key;
};

enum cg_stack_fault { CG_BROKEN, CG_CUT_BY_DEPTH, CG_CUT_BY_DUMP, CG_CUT_BY_RULES, CG_STACK_FAULTS };

struct cg_faults {
	uint32_t kinds;	       /* a bit for each cg_stack_fault */
	uint32_t chain_length; /* if not 0, the stack is cut by depth unless its input has a longer chain */
};

/* Who took a sample. Numbers that are not recorded are CG_ALL. */
struct cg_context {
	struct sym_image *app; /* the program that ran, or NULL */
	const char *comm;      /* from cg_profile_intern(), or NULL */
	uint32_t numbers[CG_DOMAIN];
	uint32_t event, input, side;
	struct cg_faults faults;       /* only in the contexts that stacks are stored under */
	uint32_t decimals, no_padding; /* its weights are in units of 10 to the minus this */
};

struct cg_context_tally {
	struct cg_context key;
	bool is_checked, is_selected;
	uint32_t reduced;      /* the context that its stacks are stored under */
	bool has_samples;      /* of a reduced context: some of its stacks are left */
	uint64_t samples;      /* selected or not */
	uint64_t kept_samples; /* by the tags */
	struct cg_count sum;   /* of the stacks that are stored under it */
};

/* OProfile keeps no stacks: only selfs, which are stored as stacks of one frame, and these. */
struct cg_stored_arc {
	struct {
		uint32_t context, caller, callee;
	} key;
	struct cg_count count;
};

struct cg_shard {
	struct cg_profile *profile;
	UT_MAP(struct cg_frame) frames;
	UT_MAP(struct cg_context_tally) contexts;
	struct cg_stacks stacks; /* leaf first; those with a count of 0 are dropped */
	UT_VECTOR(struct cg_stored_arc) arcs;
	size_t merged_arcs;
	bool has_overflowed;  /* a sum */
	ut_bytes frame_roles; /* what cg_shard_is_broken() has found out */
} UT_OWN_CACHE_LINES;

struct cg_event {
	const char *name;
	uint64_t order;	   /* the least is the default */
	uint32_t decimals; /* as in a context; known once all is read */
};

struct cg_input {
	const char *path;
	uint32_t side;
	bool has_base; /* so it is on both sides */
	uint32_t longest_chain;
	char *format; /* its kind, version and byte order, in words */
	bool has_arcs_only, has_time, has_call_chains, is_xenoprof;
};

/* A cause of loss or of missing names. */
struct cg_problem {
	struct cg_problem_key {
		const char *kind, *path, *message;
		uint32_t side;
		uint32_t event; /* CG_ALL unless it concerns one alone */
	} key;
	uint64_t count;
};

struct cg_rooted_catalog {
	const char *root;
	struct sym_catalog *catalog;
};

/* What --separate keeps apart. */
struct cg_part {
	struct cg_part_key {
		const char *app;
		uint32_t numbers[CG_TGID + 1], no_padding;
	} key;
};

struct cg_profile {
	const struct cg_request *request;
	struct cg_shard *shards; /* one for each job */
	UT_VECTOR(struct cg_input) inputs;
	UT_VECTOR(struct cg_rooted_catalog) catalogs;
	UT_MAP(struct cg_problem) problems;
	UT_MAP(struct cg_part) parts;
	unsigned side_count; /* the request's, unless an input is a comparison in itself */
	unsigned side;	     /* to which new problems belong */
	bool has_domains;
	uint32_t chosen_event[CG_SIDES];

	pthread_mutex_t lock; /* of what follows */
	UT_VECTOR(struct cg_event) events;
	struct ut_pool strings;
};

/* What folded stacks count, since they do not say. */
#define CG_NAMELESS_EVENT "samples"

struct cg_profile *cg_profile_create(const struct cg_request *request);
void cg_profile_destroy(struct cg_profile *profile);

#define cg_each_shard(shard, profile) \
	for (struct cg_shard *shard = (profile)->shards; \
	     shard < (profile)->shards + (profile)->request->jobs; shard++)

/* The catalog for the user's root, or failing that for DEFAULT_ROOT, which may be NULL. */
struct sym_catalog *cg_profile_catalog(struct cg_profile *profile, const char *default_root,
				       struct ut_error *error);

/* Says that the input being read has a base of its own. False if the report has no place for one. */
bool cg_profile_take_base(struct cg_profile *profile);

/* COUNT samples of EVENT, which may be CG_ALL, were lost for this CAUSE. */
void cg_profile_loss(struct cg_profile *profile, const char *path, uint32_t event, uint64_t count,
		     const char *cause);
/* Adds COUNT to the problem with this kind, path and message. */
void cg_profile_problem(struct cg_profile *profile, const char *kind, const char *path, uint64_t count,
			const char *format, ...) UT_PRINTF(5, 6);

/* These two may be called from any thread. POSITION orders the events of the input being read. */
const char *cg_profile_intern(struct cg_profile *profile, const char *text, size_t length);
uint32_t cg_profile_event(struct cg_profile *profile, const char *name, uint64_t position);

/* Starts to load an image that is likely to be needed. */
void cg_profile_prefetch(const struct cg_profile *profile, struct sym_image *image);

/* A context in the input being read, about which nothing else is known yet. */
struct cg_context cg_profile_context(const struct cg_profile *profile, uint32_t event);

uint32_t cg_shard_context(struct cg_shard *shard, const struct cg_context *context);

/* Counts the samples, and says whether the reader should go on to add their stack. */
static inline bool cg_shard_admit(struct cg_shard *shard, uint32_t context, uint64_t samples, bool is_in_time)
{
	struct cg_context_tally *tally = &shard->contexts.at[context];
	tally->samples += samples;
	tally->kept_samples += is_in_time && tally->is_selected ? samples : 0;
	return is_in_time && tally->is_selected;
}

static inline uint32_t cg_frame_hash(struct cg_frame_key key)
{
	return (uint32_t)ut_mix(key.address + ((uint64_t)key.part << 40), (uintptr_t)key.image + key.kind);
}

/* Field by field: a map would read the key back as bytes, and stall on the stores that made it. */
static inline uint32_t cg_shard_keyed_frame(struct cg_shard *shard, struct cg_frame_key key)
{
	uint32_t hash = cg_frame_hash(key);
	const struct cg_frame *known = shard->frames.at;
	struct ut_slot *slot =
		ut_index_find(&shard->frames.index, hash, id,
			      known[id].key.address == key.address && known[id].key.image == key.image &&
				      known[id].key.part == key.part && known[id].key.kind == key.kind);
	if (!slot->id) {
		ut_index_claim(&shard->frames.index, slot, hash, shard->frames.count);
		ut_push(&shard->frames, {key});
	}
	return slot->id - 1;
}

static inline uint32_t cg_shard_frame(struct cg_shard *shard, struct sym_image *image, uint64_t address,
				      enum cg_address_kind kind)
{
	return cg_shard_keyed_frame(shard, (struct cg_frame_key){address, image, 0, kind});
}

/* Does a stack of user frames, leaf first, lose its way? It does if it runs into junk, or has no caller
 * at all, before it reaches the start of its thread; what lies beyond that is always junk. */
bool cg_shard_is_broken(struct cg_shard *shard, const uint32_t *frames, size_t depth);

bool cg_shard_has_thread_root(struct cg_shard *shard, const uint32_t *frames, size_t depth);

/* Adds up equal arcs once there are many, so that memory does not grow with the number of inputs. */
void cg_shard_merge_arcs(struct cg_shard *shard);

/* The context under which the stacks of CONTEXT that have these faults are stored. */
uint32_t cg_shard_faulty_context(struct cg_shard *shard, uint32_t context, struct cg_faults faults);

static inline void cg_shard_add_faulty(struct cg_shard *shard, uint32_t context, struct cg_faults faults,
				       const uint32_t *frames, size_t depth, struct cg_count count)
{
	context = faults.kinds || faults.chain_length ? cg_shard_faulty_context(shard, context, faults)
						      : shard->contexts.at[context].reduced;
	shard->has_overflowed |= !cg_add_checked(&shard->contexts.at[context].sum, count);
	cg_stacks_add(&shard->stacks, context, frames, depth, count);
}

static inline void cg_shard_add(struct cg_shard *shard, uint32_t context, const uint32_t *frames,
				size_t depth, struct cg_count count)
{
	cg_shard_add_faulty(shard, context, (struct cg_faults){0}, frames, depth, count);
}

#endif
