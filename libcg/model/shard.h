/* What one thread has read. Each has a shard of its own, so reading needs no locks; the profile is the sum of
 * its shards. */
#ifndef CG_MODEL_SHARD_H
#define CG_MODEL_SHARD_H

#include "libcg/model/stacks.h"

enum cg_address_kind {
	CG_EXACT,
	CG_CALL,	/* the byte before a return address; marked only where a kernel may be probed */
	CG_KERNEL_CALL, /* the recorder says so, but it may be an interrupted pc */
};

struct cg_frame {
	struct cg_frame_key {
		uint64_t address; /* to look up: of a return address, the byte before it */
		struct sym_image *image;
		enum cg_address_kind kind;
	} key;
};

enum cg_stack_fault { CG_IS_BROKEN = 1, CG_HIT_DEPTH = 2, CG_HIT_DUMP_END = 4, CG_LACKS_RULES = 8 };

struct cg_faults {
	uint16_t kinds;	       /* of cg_stack_fault */
	uint16_t chain_length; /* if not 0, the stack is cut by depth unless its input has a longer chain */
};

/* Who took a sample, and of what. Numbers that are not recorded are CG_NONE. */
struct cg_context {
	struct sym_image *app; /* the program that ran, or nullptr */
	const char *comm;      /* from cg_profile_intern(), or nullptr */
	uint32_t numbers[CG_NUMBER_TAGS];
	uint32_t event, input;
	uint32_t missed_scopes; /* a bit for each whose time range it lies outside */
	uint32_t decimals;	/* its weights are in units of 10 to the minus this */
	uint32_t is_base;	/* of an input that is a comparison in itself */
};

struct cg_known_context {
	struct cg_context key;
	uint32_t scopes; /* a bit for each that keeps its samples */
	uint32_t bucket;
	uint64_t samples;      /* kept or not */
	uint32_t last_special; /* bucket, plus 1 */
};

/* A stack's tag. It is a context less all that no query asks for, so that the equal stacks of different
 * threads or inputs are stored once. */
struct cg_bucket {
	struct cg_bucket_key {
		struct cg_context context;
		uint32_t scopes;
		uint32_t sound; /* if it has faults or waits, the same bucket without them, plus 1 */
		struct cg_faults faults;
		enum cg_activity activity;
	} key;
	struct cg_count sum;
};

/* An input without stacks has only selfs, which are stored as stacks of one frame, and these. */
struct cg_stored_arc {
	struct {
		uint32_t bucket, caller, callee;
	} key;
	struct cg_count count;
};

/* In a log, this marks a span that began before its input's first sample; the rest says how long before. */
constexpr uint64_t CG_EARLY = (uint64_t)1 << 63;

static inline uint64_t cg_early_part(uint64_t logged)
{
	return logged != CG_UNTIMED && logged & CG_EARLY ? logged - CG_EARLY : 0;
}

static inline uint64_t cg_start_of(uint64_t logged)
{
	return cg_early_part(logged) ? 0 : logged;
}

struct cg_logged_sample {
	uint64_t time, weight;
	uint32_t context, stack;
};

struct UT_OWN_CACHE_LINES cg_shard {
	UT_MAP(struct cg_frame) frames;
	UT_MAP(struct cg_known_context) contexts;
	UT_MAP(struct cg_bucket) buckets;
	struct cg_stacks stacks;      /* leaf first */
	struct cg_stacks span_stacks; /* while loading: see spans.h */
	UT_VECTOR(struct cg_stored_arc) arcs;
	size_t merged_arcs;
	UT_VECTOR(struct cg_logged_sample) log;
	bool keeps_log;
	bool has_overflowed;  /* a sum */
	ut_bytes frame_roles; /* what cg_is_broken() has found out */
};

void cg_shard_free(struct cg_shard *shard);

static inline uint32_t cg_frame_hash(struct cg_frame_key key)
{
	return (uint32_t)ut_mix(key.address, (uintptr_t)key.image + key.kind);
}

/* Field by field: a map would read the key back as bytes, and stall on the stores that made it. */
static inline uint32_t cg_shard_keyed_frame(struct cg_shard *shard, struct cg_frame_key key)
{
	uint32_t hash = cg_frame_hash(key);
	const struct cg_frame *known = shard->frames.at;
	struct ut_slot *slot =
		ut_index_find(&shard->frames.index, hash, id,
			      known[id].key.address == key.address && known[id].key.image == key.image &&
				      known[id].key.kind == key.kind);
	if (!slot->id) {
		ut_index_claim(&shard->frames.index, slot, hash, shard->frames.count);
		ut_push(&shard->frames, {key});
	}
	return slot->id - 1;
}

static inline uint32_t cg_shard_frame(struct cg_shard *shard, struct sym_image *image, uint64_t address,
				      enum cg_address_kind kind)
{
	return cg_shard_keyed_frame(shard, (struct cg_frame_key){address, image, kind});
}

/* Counts the samples, and says whether the reader should go on to add their stack. */
static inline bool cg_shard_admit(struct cg_shard *shard, uint32_t context, uint64_t samples)
{
	shard->contexts.at[context].samples += samples;
	return shard->contexts.at[context].scopes;
}

uint32_t cg_shard_special_bucket(struct cg_shard *shard, uint32_t context, struct cg_faults faults,
				 enum cg_activity activity);

struct cg_sample {
	uint32_t context;
	struct cg_count count;
	struct cg_faults faults;
	uint64_t time; /* since the first of its input */
	enum cg_activity activity;
};

void cg_shard_log(struct cg_shard *shard, struct cg_logged_sample sample);

/* SAMPLE is read field by field: a copy would stall on the narrow stores that made it. */
[[gnu::always_inline]] static inline void cg_shard_add_unlogged(struct cg_shard *shard,
								const struct cg_sample *sample,
								const uint32_t *frames, size_t depth)
{
	uint32_t bucket =
		sample->faults.kinds || sample->faults.chain_length || sample->activity
			? cg_shard_special_bucket(shard, sample->context, sample->faults, sample->activity)
			: shard->contexts.at[sample->context].bucket;
	shard->has_overflowed |= !cg_add_checked(&shard->buckets.at[bucket].sum, sample->count);
	cg_stacks_add(&shard->stacks, bucket, frames, depth, sample->count);
}

[[gnu::always_inline]] static inline void cg_shard_add(struct cg_shard *shard, struct cg_sample sample,
						       const uint32_t *frames, size_t depth)
{
	cg_shard_add_unlogged(shard, &sample, frames, depth);
	if (shard->keeps_log)
		cg_shard_log(shard,
			     (struct cg_logged_sample){sample.time, sample.count.weight, sample.context});
}

/* Completes the last cg_shard_add(). No other may follow. */
void cg_shard_settle(struct cg_shard *shard);

/* Adds up equal arcs once there are many, so that memory does not grow with the number of inputs. */
void cg_shard_merge_arcs(struct cg_shard *shard);

#endif
