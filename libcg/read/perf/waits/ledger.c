#include "libcg/read/perf/waits/ledger.h"

#include "libcg/read/facts.h"
#include "libutil/text.h"

/* Scopes that want the same of each span. */
struct pf_lane {
	uint64_t from, to;
	bool wants_wakers;
	uint32_t scopes;
};

struct pf_ledger_entry {
	struct pf_entry_key {
		struct cg_span_kind kind;
		uint32_t task, lane;
	} key;
	struct cg_count count;
};

static void add_to_lane(struct pf_ledger *ledger, const struct cg_loader_scope *scope)
{
	const struct cg_selection *selection = scope->selection;
	struct pf_lane own = {0, UINT64_MAX, scope->wants_wakers, scope->bit};
	if (selection->has_time) {
		own.from = selection->from ? ut_add_up_to_most(ledger->first_time, selection->from) : 0;
		own.to = ut_add_up_to_most(ledger->first_time, selection->to);
	}
	ut_each (lane, &ledger->lanes) {
		if (lane->from == own.from && lane->to == own.to && lane->wants_wakers == own.wants_wakers) {
			lane->scopes |= scope->bit;
			return;
		}
	}
	ut_push(&ledger->lanes, own);
}

void pf_ledger_init(struct pf_ledger *ledger, const struct cg_loader *loader, uint64_t first_time)
{
	*ledger =
		(struct pf_ledger){loader, first_time, loader->profile->keeps & (CG_KEEP_CPUS | CG_KEEP_ALL)};
	ledger->is_timeless = !loader->has_time_ranges && !(loader->profile->keeps & CG_KEEP_TIMES);
	ut_each (scope, &loader->scopes) {
		ledger->keeps_cpus |= scope->selection->numbers[CG_CPU].count > 0;
		add_to_lane(ledger, scope);
	}
}

static inline bool is_entry_of(const struct pf_entry_key *key, const struct cg_span_kind *kind, uint32_t task,
			       uint32_t lane)
{
	return key->task == task && key->lane == lane && key->kind.traits == kind->traits &&
	       key->kind.activity == kind->activity && key->kind.waker == kind->waker &&
	       key->kind.stack.id == kind->stack.id && key->kind.stack.shard == kind->stack.shard &&
	       key->kind.waker_stack.id == kind->waker_stack.id &&
	       key->kind.waker_stack.shard == kind->waker_stack.shard;
}

/* Without the traits, which seldom tell two entries apart. */
static inline uint32_t hash_of(const struct cg_span_kind *kind, uint32_t task, uint32_t lane)
{
	return (uint32_t)ut_mix((uint64_t)(kind->stack.id ^ kind->stack.shard << 24) << 32 |
					(kind->waker_stack.id ^ kind->waker_stack.shard << 24),
				(uintptr_t)kind->waker +
					((uint64_t)task << 32 | lane << 16 | kind->activity));
}

/* Field by field: a map would read the key back as bytes, and stall on the stores that made it. */
[[gnu::always_inline]] static inline uint32_t
entry_of(struct pf_ledger *ledger, const struct cg_span_kind *kind, uint32_t task, uint32_t lane)
{
	uint32_t hash = hash_of(kind, task, lane);
	struct ut_slot *slot = ut_index_find(&ledger->entries.index, hash, id,
					     is_entry_of(&ledger->entries.at[id].key, kind, task, lane));
	if (!slot->id) {
		ut_index_claim(&ledger->entries.index, slot, hash, ledger->entries.count);
		ut_push(&ledger->entries, {{*kind, task, lane}});
	}
	return slot->id - 1;
}

void pf_ledger_add(struct pf_ledger *ledger, uint32_t task, const struct cg_span_kind *kind, uint64_t from,
		   uint64_t length)
{
	struct cg_profile *profile = ledger->loader->profile;
	for (uint32_t number = 0; number < ledger->lanes.count; number++) {
		const struct pf_lane *lane = &ledger->lanes.at[number];
		uint64_t start = UT_MAX(from, lane->from),
			 end = UT_MIN(ut_add_up_to_most(from, length), lane->to);
		if (start >= end)
			continue;
		const struct cg_span_kind *wanted = kind;
		struct cg_span_kind plain;
		if (kind->waker && !lane->wants_wakers) {
			plain = *kind;
			cg_forget_waker(&plain);
			wanted = &plain;
		}
		uint32_t id = entry_of(ledger, wanted, task, number);
		ledger->has_overflowed |=
			!cg_add_checked(&ledger->entries.at[id].count, (struct cg_count){1, end - start});
		if (profile->keeps & CG_KEEP_TIMES)
			ut_push(&profile->spans.log,
				{start < ledger->first_time ? CG_EARLY | (ledger->first_time - start)
							    : start - ledger->first_time,
				 end - start, (uint32_t)profile->spans.sums.count + id});
	}
}

static const struct cg_span_kind running = {CG_NO_STACK, CG_NO_STACK, .traits = CG_OF_THREAD_TIMES};

/* These are half of all spans, and mostly need no search. */
void pf_ledger_add_running(struct pf_ledger *ledger, uint32_t task, uint64_t from, uint64_t length)
{
	if (ledger->is_timeless)
		cg_add(&ledger->tasks.at[task].running, (struct cg_count){1, length});
	else
		pf_ledger_add(ledger, task, &running, from, length);
}

static void enter_running_time(struct pf_ledger *ledger)
{
	for (uint32_t task = 0; task < ledger->tasks.count; task++) {
		struct cg_count count = ledger->tasks.at[task].running;
		for (uint32_t lane = 0; count.samples && lane < ledger->lanes.count; lane++) {
			uint32_t id = entry_of(ledger, &running, task, lane);
			ledger->has_overflowed |= !cg_add_checked(&ledger->entries.at[id].count, count);
		}
	}
}

/* The time on a cpu that no sample stands for is a sample without a stack. */
static void add_unsampled_time(struct pf_ledger *ledger)
{
	size_t lanes = ledger->lanes.count;
	UT_AUTO int64_t *left = ut_alloc(ledger->tasks.count * lanes, sizeof(*left));
	ut_each (entry, &ledger->entries) {
		uint64_t *sum = (uint64_t *)&left[entry->key.task * lanes + entry->key.lane];
		if (entry->key.kind.activity == CG_RUNNING)
			*sum += entry->key.kind.traits & CG_OF_WALL ? -entry->count.weight
								    : entry->count.weight;
	}
	const struct cg_span_kind unsampled = {CG_NO_STACK, CG_NO_STACK, .traits = CG_OF_WALL};
	for (size_t i = 0; i < ledger->tasks.count * lanes; i++) {
		if (left[i] > 0) {
			uint32_t id =
				entry_of(ledger, &unsampled, (uint32_t)(i / lanes), (uint32_t)(i % lanes));
			cg_add(&ledger->entries.at[id].count, (struct cg_count){1, (uint64_t)left[i]});
		}
	}
}

static struct cg_context context_of(const struct pf_ledger *ledger, const struct pf_entry_key *key,
				    uint32_t event)
{
	const struct pf_task_key *task = &ledger->tasks.at[key->task].key;
	struct cg_context context = cg_loader_context(ledger->loader, event);
	context.app = task->app;
	context.comm = task->comm;
	context.numbers[CG_TGID] = task->pid;
	context.numbers[CG_TID] = task->tid;
	context.numbers[CG_CPU] = task->cpu;
	context.missed_scopes = ~ledger->lanes.at[key->lane].scopes;
	return context;
}

static uint32_t admit(const struct pf_ledger *ledger, const struct pf_ledger_entry *entry, uint32_t event,
		      enum cg_span_trait trait)
{
	if (event == CG_NONE)
		return CG_NONE;
	struct cg_shard *shard = &ledger->loader->profile->shards[entry->key.kind.stack.shard];
	struct cg_context context = context_of(ledger, &entry->key, event);
	uint32_t id = cg_loader_find_context(ledger->loader, shard, &context);
	cg_shard_admit(shard, id, entry->key.kind.traits & trait ? entry->count.samples : 0);
	return id;
}

void pf_ledger_close(struct pf_ledger *ledger, uint32_t off_cpu_event, uint32_t wall_event)
{
	enter_running_time(ledger);
	ledger->loader->profile->shards->has_overflowed |= ledger->has_overflowed;
	add_unsampled_time(ledger);
	ut_each (entry, &ledger->entries) {
		struct cg_context context = context_of(ledger, &entry->key, wall_event);
		struct cg_span_sum sum = {entry->key.kind, entry->count,
					  admit(ledger, entry, off_cpu_event, CG_OF_OFF_CPU),
					  admit(ledger, entry, wall_event, CG_OF_WALL),
					  cg_loader_thread_scopes(ledger->loader, &context)};
		ut_push(&ledger->loader->profile->spans.sums, sum);
	}
	free(ledger->lanes.at);
	ut_map_free(&ledger->tasks);
	ut_map_free(&ledger->entries);
}
