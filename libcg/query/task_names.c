#include "libcg/query/task_names.h"

#include "libutil/text.h"

struct candidate {
	struct {
		struct cg_task_key task;
		const char *text;
	} key;
	uint64_t samples;
};
typedef UT_MAP(struct candidate) candidate_map;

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

static void propose(candidate_map *candidates, enum cg_task_fact fact, const struct cg_known_context *known,
		    const char *text)
{
	struct cg_task_key task = key_of(fact, &known->key);
	if (text && task.id != CG_NONE)
		ut_map_put(candidates, {task, text})->samples += known->samples;
}

/* Frees the candidates too. */
static void elect(cg_task_names *names, candidate_map *candidates)
{
	ut_each (candidate, candidates) {
		struct cg_task_name *name = ut_map_put(names, candidate->key.task);
		if (!name->text || candidate->samples > name->samples ||
		    (candidate->samples == name->samples && strcmp(candidate->key.text, name->text) < 0))
			*name = (struct cg_task_name){name->key, candidate->key.text, candidate->samples};
	}
	ut_map_free(candidates);
}

cg_task_names cg_find_task_names(const struct cg_profile *profile)
{
	cg_task_names names = {};
	candidate_map candidates = {};
	cg_each_shard (shard, profile) {
		ut_each (known, &shard->contexts) {
			propose(&candidates, CG_THREAD_COMM, known,
				known->key.comm ? known->key.comm : app_of(&known->key));
			propose(&candidates, CG_PROCESS_APP, known, app_of(&known->key));
			propose(&candidates, CG_PROCESS_COMM, known, known->key.comm);
		}
	}
	elect(&names, &candidates);
	/* A main thread that only waits may have no samples but those from before its exec. */
	cg_each_shard (shard, profile) {
		ut_each (known, &shard->contexts)
			if (known->key.numbers[CG_TID] == known->key.numbers[CG_TGID] &&
			    !ut_compare_text(app_of(&known->key),
					     look_up(&names, CG_PROCESS_APP, &known->key)))
				propose(&candidates, CG_LEADER_COMM, known, known->key.comm);
	}
	elect(&names, &candidates);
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
