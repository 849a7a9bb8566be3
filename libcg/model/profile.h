/* The one model that every reader fills. Nothing changes it once it is loaded. */
#ifndef CG_MODEL_PROFILE_H
#define CG_MODEL_PROFILE_H

#include <pthread.h>

#include "libcg/model/spans.h"

/* A selection, and the event that will be asked of it. Samples that no scope keeps are only counted. */
struct cg_scope {
	const struct cg_selection *selection;
	const char *event; /* as in a query */
	bool wants_wakers;
	ut_u32s inputs; /* the selection's, as numbers in the profile */
};

/* What loading keeps apart. */
enum cg_keep {
	CG_KEEP_CPUS = 1,
	CG_KEEP_THREADS = 2,
	CG_KEEP_PROCESSES = 4,
	CG_KEEP_APPS = 8,
	CG_KEEP_ALL = 16,
	CG_KEEP_CALLS = 32, /* from interrupts, in the kernel; that takes its symbols */
	CG_KEEP_TIMES = 64, /* in a log of samples */
	CG_KEEP_INPUTS = 128,
};

/* An event as one input has it. */
struct cg_input_event {
	struct {
		uint32_t input, event;
	} key;
	uint64_t rank; /* the least is the input's default */
	struct cg_scale scale;
	const char *note; /* as in the census */
};

struct cg_input_problem {
	struct cg_input_problem_key {
		enum cg_problem_kind kind;
		uint32_t input;
		const char *path, *message;
		uint32_t event;	 /* CG_NONE unless it concerns one alone */
		uint32_t scopes; /* a bit for each that it concerns */
	} key;
	uint64_t count;
};

struct cg_rooted_catalog {
	const char *root;
	struct sym_catalog *catalog;
};

struct cg_profile {
	struct cg_load_options options;
	UT_VECTOR(struct cg_scope) scopes;
	unsigned keeps;
	struct cg_shard *shards; /* one for each job */
	UT_VECTOR(struct cg_input) inputs;
	UT_VECTOR(struct cg_rooted_catalog) catalogs;
	UT_MAP(struct cg_input_problem) problems;
	struct cg_spans spans;

	pthread_mutex_t lock; /* of what follows, while it is being loaded */
	ut_words events;
	UT_MAP(struct cg_input_event) input_events;
	struct ut_pool event_keys; /* by which cg_loader_event() knows them; each value is an event + 1 */
	struct ut_pool strings;
};

/* What an input counts if it does not say. */
#define CG_NAMELESS_EVENT "samples"

/* Takes over the options' `named_files`. */
struct cg_profile *cg_profile_create(const struct cg_load_options *options);

#define cg_each_shard(shard, profile) \
	for (struct cg_shard *shard = (profile)->shards; \
	     shard < (profile)->shards + (profile)->options.jobs; shard++)

static inline const struct cg_context *cg_context_of_span(const struct cg_profile *profile,
							  const struct cg_span_sum *sum)
{
	return &profile->shards[sum->kind.stack.shard].contexts.at[sum->off_cpu_context].key;
}

/* Does a query keep it as a sample of the event that TRAIT stands for, off-cpu or wall? */
static inline bool cg_keeps_span(const struct cg_profile *profile, const struct cg_span_sum *sum,
				 enum cg_span_trait trait)
{
	uint32_t context = trait == CG_OF_WALL ? sum->wall_context : sum->off_cpu_context;
	return sum->kind.traits & trait && context != CG_NONE &&
	       profile->shards[sum->kind.stack.shard].contexts.at[context].scopes;
}

/* For sym_image_inputs(). With many inputs, some share a bit. */
static inline uint64_t cg_input_bit(size_t input)
{
	return (uint64_t)1 << input % 64;
}

/* When the earliest input that has the image was made, in nanoseconds since 1970; 0 if unknown. */
uint64_t cg_image_recorded_by(const struct cg_profile *profile, struct sym_image *image);

/* The last input's catalog: for the user's root, or failing that for DEFAULT_ROOT, which may be nullptr. */
struct sym_catalog *cg_profile_catalog(struct cg_profile *profile, const char *default_root,
				       struct ut_error *error);

/* These two may be called from any thread. The second takes nullptr too. */
const char *cg_profile_intern(struct cg_profile *profile, const char *text, size_t length);
const char *cg_profile_intern_text(struct cg_profile *profile, const char *text);

#endif
