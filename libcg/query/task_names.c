#include "libcg/query/task_names.h"

#include "libutil/text.h"

struct candidate {
	struct {
		struct cg_task_key task;
		const char *text;
	} key;
	uint64_t votes;
};
typedef UT_MAP(struct candidate) candidate_map;

struct voter {
	const struct cg_context *context;
	uint64_t votes;
};
typedef UT_VECTOR(struct voter) voter_list;

static bool keeps_only_waits(const struct cg_profile *profile)
{
	cg_each_shard (shard, profile) {
		ut_each (known, &shard->contexts)
			if (known->scopes &&
			    !ut_map_get(&profile->input_events, {known->key.input, known->key.event})
				     ->scale.has_waits)
				return false;
	}
	return true;
}

/* Each sample has a vote. But the number of waits says little, so alone they vote by time. */
static voter_list list_voters(const struct cg_profile *profile)
{
	voter_list voters = {};
	cg_each_shard (shard, profile) {
		ut_each (known, &shard->contexts)
			ut_push(&voters, {&known->key, known->samples});
	}
	if (!profile->spans.sums.count || !keeps_only_waits(profile))
		return voters;
	ut_each (sum, &profile->spans.sums)
		if (cg_keeps_span(profile, sum, CG_OF_OFF_CPU) || cg_keeps_span(profile, sum, CG_OF_WALL))
			ut_push(&voters, {cg_context_of_span(profile, sum), sum->count.weight});
	return voters;
}

static const char *app_of(const struct cg_context *context)
{
	return context->app ? sym_image_record(context->app)->name : nullptr;
}

static struct cg_task_key key_of(enum cg_task_fact fact, const struct cg_context *context)
{
	return (struct cg_task_key){fact, context->input,
				    context->numbers[fact == CG_THREAD_COMM ? CG_TID : CG_TGID]};
}

static const char *look_up(const cg_task_names *names, enum cg_task_fact fact,
			   const struct cg_context *context)
{
	const struct cg_task_name *name = ut_map_get(names, key_of(fact, context));
	return name ? name->text : nullptr;
}

static void propose(candidate_map *candidates, enum cg_task_fact fact, const struct voter *voter,
		    const char *text)
{
	struct cg_task_key task = key_of(fact, voter->context);
	if (!text || task.id == CG_NONE)
		return;
	struct candidate *candidate = ut_map_put(candidates, {task, text});
	candidate->votes = ut_add_up_to_most(candidate->votes, voter->votes);
}

/* Frees the candidates too. */
static void elect(cg_task_names *names, candidate_map *candidates)
{
	ut_each (candidate, candidates) {
		struct cg_task_name *name = ut_map_put(names, candidate->key.task);
		if (!name->text || candidate->votes > name->votes ||
		    (candidate->votes == name->votes && strcmp(candidate->key.text, name->text) < 0))
			*name = (struct cg_task_name){name->key, candidate->key.text, candidate->votes};
	}
	ut_map_free(candidates);
}

cg_task_names cg_find_task_names(const struct cg_profile *profile)
{
	cg_task_names names = {};
	candidate_map candidates = {};
	voter_list voters = list_voters(profile);
	ut_each (voter, &voters) {
		const struct cg_context *context = voter->context;
		propose(&candidates, CG_THREAD_COMM, voter, context->comm ? context->comm : app_of(context));
		propose(&candidates, CG_PROCESS_APP, voter, app_of(context));
		propose(&candidates, CG_PROCESS_COMM, voter, context->comm);
	}
	elect(&names, &candidates);
	/* A main thread that only waits may have no samples but those from before its exec. */
	ut_each (voter, &voters) {
		const struct cg_context *context = voter->context;
		if (context->numbers[CG_TID] == context->numbers[CG_TGID] &&
		    !ut_compare_text(app_of(context), look_up(&names, CG_PROCESS_APP, context)))
			propose(&candidates, CG_LEADER_COMM, voter, context->comm);
	}
	elect(&names, &candidates);
	free(voters.at);
	return names;
}

const char *cg_thread_name(const cg_task_names *names, const struct cg_context *context)
{
	return context->numbers[CG_TID] == CG_NONE ? context->comm : look_up(names, CG_THREAD_COMM, context);
}

const char *cg_process_name(const cg_task_names *names, const struct cg_context *context)
{
	static const enum cg_task_fact facts[] = {CG_LEADER_COMM, CG_PROCESS_APP, CG_PROCESS_COMM};
	const char *name = context->numbers[CG_TGID] == CG_NONE ? app_of(context) : nullptr;
	for (size_t i = 0; !name && i < UT_COUNT(facts); i++)
		name = look_up(names, facts[i], context);
	return name;
}
