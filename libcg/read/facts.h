/* What a reader tells the profile besides stacks: events, contexts and problems. */
#ifndef CG_READ_FACTS_H
#define CG_READ_FACTS_H

#include "libcg/model/needs.h"
#include "libcg/read/loader.h"

/* An event as the input has it. */
struct cg_event_facts {
	const char *name;
	uint64_t rank; /* the least is the default */
	struct cg_scale scale;
	const char *note;
};

/* The event's number. It may be called from any thread. */
uint32_t cg_loader_event(const struct cg_loader *loader, struct cg_event_facts facts);

/* A context about which nothing else is known yet. */
struct cg_context cg_loader_context(const struct cg_loader *loader, uint32_t event);
/* The context's number in SHARD. */
uint32_t cg_loader_find_context(const struct cg_loader *loader, struct cg_shard *shard,
				const struct cg_context *context);

/* The scopes that would keep the context if it were of their event. */
uint32_t cg_loader_thread_scopes(const struct cg_loader *loader, const struct cg_context *context);

static inline uint64_t cg_elapsed(uint64_t first_time, uint64_t time)
{
	return time > first_time ? time - first_time : 0;
}

/* For a context's `missed_scopes`. */
static inline uint32_t cg_loader_missed_scopes(const struct cg_loader *loader, uint64_t elapsed)
{
	uint32_t missed = 0;
	if (!loader->has_time_ranges)
		return 0;
	ut_each (scope, &loader->scopes)
		missed |= cg_selection_allows_time(scope->selection, elapsed) ? 0 : scope->bit;
	return missed;
}

/* The scopes that a moment on a cpu, which may be CG_NONE, concerns. */
uint32_t cg_loader_scopes_at(const struct cg_loader *loader, uint64_t elapsed, uint32_t cpu);

/* Adds COUNT to the problem with this kind, path and message. */
UT_PRINTF(5, 6) void cg_loader_problem(const struct cg_loader *loader, enum cg_problem_kind kind,
				       const char *path, uint64_t count, const char *format, ...);

constexpr uint32_t CG_ALL_SCOPES = UINT32_MAX;
#define CG_BUFFER_OVERFLOWED "perf's buffer overflowed; record with a larger -m or a lower -F"

/* COUNT samples of EVENT, which may be CG_NONE, were lost to SCOPES for this CAUSE. */
void cg_loader_loss(const struct cg_loader *loader, uint32_t scopes, uint32_t event, uint64_t count,
		    const char *cause);

/* Starts to load an image that is likely to be needed. */
void cg_loader_prefetch(const struct cg_loader *loader, struct sym_image *image);

#endif
