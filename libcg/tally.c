#include "libcg/tally.h"

void cg_tally_init(struct cg_tally *tally, size_t node_count)
{
	*tally = (struct cg_tally){.nodes = ut_alloc(node_count, sizeof(*tally->nodes)),
				   .node_count = node_count};
}

void cg_tally_free(struct cg_tally *tally)
{
	free(tally->nodes);
	ut_map_free(&tally->arcs);
}

/* `stack` numbers the last stack that was counted, so that recursion counts once. */
struct node_count {
	struct cg_count total;
	uint64_t stack;
};

struct arc_count {
	struct cg_arc_key key;
	struct cg_count count;
	uint64_t stack;
};

struct counter {
	struct node_count *nodes;
	struct cg_count *selfs;
	UT_MAP(struct arc_count) arcs;
	uint64_t stack;
	size_t node_count;
} UT_OWN_CACHE_LINES;

static void count_stack(void *context, unsigned worker, uint32_t *nodes, size_t depth, struct cg_count count)
{
	struct counter *counter = &((struct counter *)context)[worker];
	if (!counter->nodes) {
		counter->nodes = ut_alloc(counter->node_count, sizeof(*counter->nodes));
		counter->selfs = ut_alloc(counter->node_count, sizeof(*counter->selfs));
	}
	uint64_t stack = ++counter->stack;
	cg_add(&counter->selfs[nodes[0]], count);
	for (size_t i = 0; i < depth; i++) {
		struct node_count *node = &counter->nodes[nodes[i]];
		if (node->stack != stack)
			cg_add(&node->total, count);
		node->stack = stack;
		if (i)
			ut_map_prefetch(&counter->arcs, {nodes[i], nodes[i - 1]});
	}
	for (size_t i = 1; i < depth; i++) {
		struct arc_count *arc = ut_map_put(&counter->arcs, {nodes[i], nodes[i - 1]});
		if (arc->stack != stack)
			cg_add(&arc->count, count);
		arc->stack = stack;
	}
}

void cg_tally_stacks(struct cg_tally *tally, struct cg_pass pass)
{
	unsigned jobs = pass.naming->profile->request->jobs, side = pass.side;
	UT_AUTO struct counter *counters = ut_alloc_lines(jobs, sizeof(*counters));
	for (unsigned i = 0; i < jobs; i++)
		counters[i].node_count = tally->node_count;
	pass.visit = count_stack;
	pass.context = counters;
	cg_pass_run(&pass);
	for (struct counter *counter = counters; counter < counters + jobs; counter++) {
		for (size_t i = 0; counter->nodes && i < tally->node_count; i++) {
			cg_add(&tally->nodes[i].self[side], counter->selfs[i]);
			cg_add(&tally->nodes[i].total[side], counter->nodes[i].total);
			cg_add(&tally->all[side], counter->selfs[i]);
		}
		ut_each (arc, &counter->arcs)
			cg_add(&ut_map_put(&tally->arcs, arc->key)->count[side], arc->count);
		ut_map_free(&counter->arcs);
		free(counter->nodes);
		free(counter->selfs);
	}
}

static void add_arc(struct cg_tally *tally, const struct cg_pass *pass, uint32_t caller, uint32_t callee,
		    struct cg_count count)
{
	const struct cg_step *steps = pass->naming->steps.at;
	struct cg_arc_key key = {pass->node_of_step[caller], pass->node_of_step[callee]};
	if ((pass->is_filtered && (steps[caller].marks || steps[callee].marks)) ||
	    (pass->joins_repeats && key.caller == key.callee))
		return;
	cg_add(&ut_map_put(&tally->arcs, key)->count[pass->side], count);
}

void cg_tally_stored_arcs(struct cg_tally *tally, const struct cg_pass *pass)
{
	const struct cg_naming *naming = pass->naming;
	cg_each_shard (shard, naming->profile) {
		const uint32_t *step_of_frame = naming->shards[shard - naming->profile->shards].steps;
		ut_each (arc, &shard->arcs) {
			if (shard->contexts.at[arc->key.context].key.side != pass->side)
				continue;
			/* The calls inlined at the callee are counted with its own self or its own arcs. */
			uint32_t callee = step_of_frame[arc->key.callee];
			while (naming->steps.at[callee].key.outer)
				callee = naming->steps.at[callee].key.outer;
			for (uint32_t caller = step_of_frame[arc->key.caller]; caller;
			     caller = naming->steps.at[caller].key.outer) {
				add_arc(tally, pass, caller, callee, arc->count);
				callee = caller;
			}
		}
	}
}
