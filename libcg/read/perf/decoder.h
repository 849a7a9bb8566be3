/* The state of a thread that decodes samples. */
#ifndef CG_READ_PERF_DECODER_H
#define CG_READ_PERF_DECODER_H

#include "libcg/read/perf/chain_cache.h"
#include "libcg/read/perf/frame_cache.h"
#include "libcg/read/perf/machine.h"
#include "libcg/read/perf/survey.h"
#include "libcg/read/perf/waits/step.h"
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
	struct pf_wait_plan wait_plan;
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
	uint64_t time, position;
	ut_u64s increments;
};

/* What held for an earlier sample of one event by one thread on one cpu. */
struct pf_sampler {
	const struct pf_attr *attr;
	uint32_t pid, tid, cpu;
	uint32_t generation; /* of the machine */
	uint32_t context;    /* unless the event is unwanted */
	bool is_kept;	     /* by a query */
	struct pf_view view;
	uint32_t missed_scopes;
};

enum { PF_SAMPLER_BITS = 10 };

struct UT_OWN_CACHE_LINES pf_decoder {
	const struct pf_recording *recording;
	struct cg_shard *shard;
	bool prefetches; /* since every image that it meets will be reported */
	bool has_time_ranges;
	uint32_t unknown_frame;
	uint8_t *buffer;
	struct pf_sieve sieve;
	UT_VECTOR(struct pf_waiting) waiting;
	UT_VECTOR(struct pf_step) steps;
	pf_runs runs; /* until the reader takes them */
	uint64_t damaged_samples, unread_bytes;
	ut_u64s unwanted; /* samples, for each attr */

	uint32_t longest_chain;
	struct pf_sampler samplers[1 << PF_SAMPLER_BITS];

	/* Of the sample in hand. */
	const struct pf_sampler *sampler;
	struct pf_stack *stack; /* `built`, or one in `chains` */

	/* Of the stack that is being built. */
	uint64_t time;
	ut_u32s frames;
	struct cg_faults faults;
	bool is_lasting; /* the same chain will give the same frames */
	struct pf_stack built;

	struct pf_chain_cache chains;
	struct pf_frame_cache cache;
	struct sym_unwinder *unwinder;
	UT_VECTOR(struct pf_cached_rule) rules; /* for each frame of the shard */
};

#endif
