/* From the samples of a chunk to stacks in a shard. Each thread has a decoder of its own. */
#ifndef CG_PERF_DECODE_H
#define CG_PERF_DECODE_H

#include "libcg/read/perf/fields.h"
#include "libcg/read/perf/frame_cache.h"
#include "libcg/read/perf/machine.h"
#include "libcg/read/perf/scan.h"
#include "libsym/unwind/rule.h"

/* The user frames of samples that were taken before the kernel could read them. */
struct pf_deferred_chain {
	struct {
		uint64_t cookie, tid;
	} key;
	uint64_t time;
	struct ut_cursor entries;
	void *allocation;
};
typedef UT_MAP(struct pf_deferred_chain) pf_deferred_chains;

/* What all decoders read, and none changes. */
struct pf_recording {
	struct pf_header header;
	struct pf_machine machine;
	pf_deferred_chains deferred;
	uint64_t first_time;
	bool is_timed;
	bool is_complete; /* no further deferred chain will come */
	enum sym_machine native;
};

struct pf_cached_rule {
	const struct sym_rule *rule;
	bool is_known;
};

/* A sample whose deferred chain has not come yet. */
struct pf_waiting {
	struct pf_record record; /* its body is allocated */
	uint64_t position;
	ut_u64s increments;
};

struct pf_decoder {
	const struct pf_recording *recording;
	struct cg_shard *shard;
	bool prefetches; /* since every image that it meets will be reported */
	uint8_t *buffer;
	UT_VECTOR(struct pf_waiting) waiting;
	uint64_t damaged_samples, unread_bytes;

	/* Of the sample in hand; most of it holds for the next one too. */
	struct pf_view view;
	uint32_t pid, tid, cpu, missed_scopes, context;
	const struct pf_attr *attr;
	ut_u32s frames;
	struct cg_faults faults;
	uint32_t longest_chain;

	uint32_t unknown_frame;
	struct pf_frame_cache cache;
	struct sym_unwinder *unwinder;
	UT_VECTOR(struct pf_cached_rule) rules; /* for each frame of the shard */
} UT_OWN_CACHE_LINES;

void pf_decoder_init(struct pf_decoder *decoder, const struct pf_recording *recording,
		     struct cg_shard *shard);
void pf_decoder_free(struct pf_decoder *decoder);

void pf_decode_chunk(struct pf_decoder *decoder, const struct pf_chunk *chunk);
/* Tries the waiting samples again. */
void pf_decode_waiting(struct pf_decoder *decoder);

/* stack.c: sets the decoder's `frames` and `faults`. False if the sample must wait. */
bool pf_build_stack(struct pf_decoder *decoder, const struct pf_sample *sample, enum pf_mode mode);

/* Warms the frame cache for the record at NEXT, on the guess that it is a sample like the last. */
void pf_prefetch_frames(const struct pf_decoder *decoder, struct ut_cursor next);

/* rules.c: the unwind rule at a frame of the shard, or NULL. */
const struct sym_rule *pf_rule_of(struct pf_decoder *decoder, uint32_t frame);

/* link_register.c: a function that has made no call may have its caller only in the link register. Each
 * takes the position of an exact pc in `frames`, which its callers follow to the end. */
/* perf records the register beside an AArch64 chain. LINK is its frame. */
void pf_add_link_register(struct pf_decoder *decoder, size_t pc, uint32_t link);
/* PowerPC's kernel puts it second, whatever it holds. ENTRIES are the chain's, from the pc on. */
void pf_sift_link_register(struct pf_decoder *decoder, size_t pc, struct ut_cursor entries);

/* registers.c */
enum sym_machine pf_native_machine(const struct pf_header *header);
/* False if the sample has no registers that can be unwound. */
bool pf_load_registers(enum sym_machine native, const struct pf_sample *sample, struct sym_thread *thread);

#endif
