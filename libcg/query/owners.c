#include "libcg/query/owners.h"
#include "libutil/sort.h"
#include "libutil/text.h"

static struct cg_owner owner_of(const struct cg_query *query, const struct cg_context *context)
{
	return (struct cg_owner){
		.app = cg_separates(query, CG_APART_APP) && context->app
			       ? sym_image_record(context->app)->name
			       : NULL,
		.cpu = cg_separates(query, CG_APART_CPU) ? context->numbers[CG_CPU] : CG_NONE,
		.tid = cg_separates(query, CG_APART_THREAD) ? context->numbers[CG_TID] : CG_NONE,
		.tgid = cg_separates(query, CG_APART_PROCESS) ? context->numbers[CG_TGID] : CG_NONE};
}

static int compare_owners(const void *first, const void *second)
{
	const struct cg_owner *a = first, *b = second;
	int order = ut_compare_text(a->app, b->app);
	order = order ? order : UT_ORDER(a->tgid, b->tgid);
	order = order ? order : UT_ORDER(a->tid, b->tid);
	order = order ? order : UT_ORDER(a->cpu, b->cpu);
	return order ? order : ut_compare_text(a->comm, b->comm);
}

void cg_find_owners(struct cg_owners *owners, const struct cg_profile *profile, const struct cg_query *query)
{
	if (!query->separate)
		return;
	cg_each_shard (shard, profile) {
		uint32_t *numbers =
			ut_push(&owners->of_buckets, ut_alloc(shard->buckets.count, sizeof(uint32_t)));
		for (size_t i = 0; i < shard->buckets.count; i++)
			numbers[i] =
				ut_map_id(&owners->all, owner_of(query, &shard->buckets.at[i].key.context));
	}
	owners->ranks = ut_ranks(owners->all.at, owners->all.count, sizeof(*owners->all.at), compare_owners);
}

void cg_owners_free(struct cg_owners *owners)
{
	ut_each (numbers, &owners->of_buckets)
		free(*numbers);
	free(owners->of_buckets.at);
	free(owners->ranks);
	ut_map_free(&owners->all);
}
