#include "libcg/query/owners.h"

#include "libcg/query/task_names.h"
#include "libutil/sort.h"
#include "libutil/text.h"

static struct cg_owner owner_of(const struct cg_query *query, const cg_task_names *names,
				const struct cg_context *context)
{
	bool is_thread = cg_separates(query, CG_APART_THREAD),
	     is_process = cg_separates(query, CG_APART_PROCESS);
	struct cg_owner owner = {.app = cg_separates(query, CG_APART_APP) && context->app
						? sym_image_record(context->app)->name
						: nullptr,
				 .comm = is_thread ? cg_thread_name(names, context)
						   : (is_process ? cg_process_name(names, context) : nullptr),
				 .cpu = cg_separates(query, CG_APART_CPU) ? context->numbers[CG_CPU]
									  : CG_NONE,
				 .tid = is_thread ? context->numbers[CG_TID] : CG_NONE,
				 .tgid = is_thread || is_process ? context->numbers[CG_TGID] : CG_NONE};
	/* Ids differ from run to run. */
	if (query->base && owner.comm)
		owner.tid = owner.tgid = CG_NONE;
	return owner;
}

int cg_compare_owners(const struct cg_owner *a, const struct cg_owner *b)
{
	int order = ut_compare_text(a->app, b->app);
	order = order ? order : UT_ORDER(a->tgid, b->tgid);
	order = order ? order : UT_ORDER(a->tid, b->tid);
	order = order ? order : UT_ORDER(a->cpu, b->cpu);
	return order ? order : ut_compare_text(a->comm, b->comm);
}

static int by_owner(const void *a, const void *b)
{
	return cg_compare_owners(a, b);
}

/* A program's name is kept by its catalog, and there may be several of those. */
static uint32_t add_owner(struct cg_owners *owners, struct cg_owner_table *table, struct cg_owner owner)
{
	owner.app = ut_intern(&owners->strings, owner.app);
	owner.comm = ut_intern(&owners->strings, owner.comm);
	return ut_map_id(&table->all, owner);
}

static uint32_t *find_threads_of_buckets(const struct cg_shard *shard, const uint32_t *of_contexts)
{
	uint32_t *threads = ut_alloc(shard->buckets.count, sizeof(*threads));
	for (size_t i = 0; i < shard->contexts.count; i++)
		threads[shard->contexts.at[i].bucket] = of_contexts[i];
	for (size_t i = 0; i < shard->buckets.count; i++)
		if (shard->buckets.at[i].key.sound)
			threads[i] = threads[shard->buckets.at[i].key.sound - 1];
	return threads;
}

void cg_find_owners(struct cg_owners *owners, const struct cg_profile *profile, const struct cg_query *query)
{
	bool keeps_apart = query->separate || cg_groupings[query->group_by].is_by_owner;
	bool has_threads = query->wants_times || profile->spans.sums.count;
	if (!keeps_apart && !has_threads)
		return;
	cg_task_names names = cg_find_task_names(profile);
	const struct cg_query by_thread = {.group_by = CG_BY_THREAD};
	cg_each_shard (shard, profile) {
		uint32_t *numbers = ut_push(&owners->of_buckets.numbers,
					    ut_alloc(shard->buckets.count, sizeof(uint32_t)));
		for (size_t i = 0; keeps_apart && i < shard->buckets.count; i++)
			numbers[i] = add_owner(owners, &owners->of_buckets,
					       owner_of(query, &names, &shard->buckets.at[i].key.context));
		numbers = ut_push(&owners->of_contexts.numbers,
				  ut_alloc(shard->contexts.count, sizeof(uint32_t)));
		for (size_t i = 0; has_threads && i < shard->contexts.count; i++)
			numbers[i] = add_owner(owners, &owners->of_contexts,
					       owner_of(&by_thread, &names, &shard->contexts.at[i].key));
		ut_push(&owners->threads_of_buckets, find_threads_of_buckets(shard, numbers));
	}
	ut_map_free(&names);
	if (keeps_apart)
		owners->ranks = ut_ranks(owners->of_buckets.all.at, owners->of_buckets.all.count,
					 sizeof(struct cg_owner_entry), by_owner);
}

static void free_table(struct cg_owner_table *table)
{
	ut_each (numbers, &table->numbers)
		free(*numbers);
	free(table->numbers.at);
	ut_map_free(&table->all);
}

void cg_owners_free(struct cg_owners *owners)
{
	free_table(&owners->of_buckets);
	free_table(&owners->of_contexts);
	ut_each (threads, &owners->threads_of_buckets)
		free(*threads);
	free(owners->threads_of_buckets.at);
	free(owners->ranks);
	ut_pool_free(&owners->strings);
}
