#include "libcg/problems.h"

#include "libcg/select.h"
#include "libutil/parallel.h"
#include "libutil/text.h"

/* The kinds whose count is of samples, and what is to be said of those. */
static const struct {
	const char *kind, *verdict;
} sample_kinds[] = {
	{"broken-stacks", "with broken stacks"},
	{"cut-by-depth", "with stacks cut short"},
	{"cut-by-dump", "with stacks cut short"},
	{"cut-by-rules", "with stacks cut short"},
	{"missing-dwarf", "without source information"},
	{"missing-", "unnamed"},
	{"stripped-file", "unnamed"},
	{"stale-file", "unnamed"},
	{"wrong-", "unnamed"},
	{"unreadable-file", "unnamed"},
	{"damaged-file", "unnamed"},
	{"ambiguous-", "unnamed"},
	{"unmapped", "unnamed"},
};

static const char *const fault_names[] = {
	[SYM_MISSING_FILE] = "missing-file",	   [SYM_MISSING_KERNEL] = "missing-kernel",
	[SYM_MISSING_MODULE] = "missing-module",   [SYM_MISSING_HYPERVISOR] = "missing-hypervisor",
	[SYM_MISSING_VDSO] = "missing-vdso",	   [SYM_MISSING_JIT_MAP] = "missing-jit-map",
	[SYM_STRIPPED_FILE] = "stripped-file",	   [SYM_STALE_FILE] = "stale-file",
	[SYM_WRONG_BUILD_ID] = "wrong-build-id",   [SYM_WRONG_KERNEL] = "wrong-kernel",
	[SYM_UNREADABLE_FILE] = "unreadable-file", [SYM_DAMAGED_FILE] = "damaged-file",
	[SYM_AMBIGUOUS_FILE] = "ambiguous-file",   [SYM_AMBIGUOUS_KEYS] = "ambiguous-keys",
};

static const char *const stack_cures[CG_STACK_FAULTS] = {
	"code without frame pointers hides its callers; record with perf record --call-graph dwarf, or build "
	"with -fno-omit-frame-pointer",
	"the kernel stops at kernel.perf_event_max_stack frames; raise that sysctl",
	"the stack dump ended first; record with --call-graph dwarf,65528",
	"unwinding met code whose file or unwind tables are missing; supply the binaries, or record "
	"generated code with --call-graph fp",
};

struct image_count {
	uint64_t samples[2]; /* named, unnamed */
};

struct leaf_count {
	const struct cg_naming *naming;
	struct image_count *counts; /* for each shard and image */
	uint64_t **by_context;	    /* for each shard */
};

static void count_leaves(void *context, size_t task, unsigned worker)
{
	(void)worker;
	const struct leaf_count *work = context;
	const struct cg_shard *shard = &work->naming->profile->shards[task];
	struct image_count *counts = work->counts + task * work->naming->images.count;
	uint64_t *by_context = work->by_context[task] = ut_alloc(shard->contexts.count, sizeof(*by_context));
	cg_each_stack (stack, &shard->stacks) {
		by_context[stack->context] += stack->count.samples;
		if (!stack->count.samples || shard->contexts.at[stack->context].key.side != CG_NEW)
			continue;
		uint32_t image = work->naming->shards[task].images[stack->frames[0]];
		counts[image / 2].samples[image % 2] += stack->count.samples;
	}
}

static void add_stack_problems(struct cg_profile *profile, const struct cg_context *context, uint64_t samples)
{
	if (!samples || context->side != CG_NEW || (!context->faults.kinds && !context->faults.chain_length))
		return;
	const struct cg_input *input = &profile->inputs.at[context->input];
	bool is_longest =
		context->faults.chain_length && context->faults.chain_length == input->longest_chain;
	for (size_t fault = 0; fault < CG_STACK_FAULTS; fault++)
		if (context->faults.kinds >> fault & 1 || (fault == CG_CUT_BY_DEPTH && is_longest))
			cg_profile_problem(profile, sample_kinds[fault].kind, input->path, samples, "%s",
					   stack_cures[fault]);
}

static void count_images(struct cg_summary *summary, struct cg_profile *profile, struct cg_naming *naming)
{
	unsigned jobs = naming->profile->request->jobs;
	UT_AUTO struct image_count *counts = ut_alloc(jobs * naming->images.count, sizeof(*counts));
	UT_AUTO uint64_t **by_context = ut_alloc(jobs, sizeof(*by_context));
	ut_parallel(jobs, jobs, count_leaves, &(struct leaf_count){naming, counts, by_context});
	for (unsigned job = 0; job < jobs; job++) {
		for (size_t i = 0; i < profile->shards[job].contexts.count; i++)
			add_stack_problems(profile, &profile->shards[job].contexts.at[i].key,
					   by_context[job][i]);
		free(by_context[job]);
	}
	for (size_t i = 0; i < jobs * naming->images.count; i++) {
		struct cg_image *image = &naming->images.at[i % naming->images.count];
		image->samples += counts[i].samples[0] + counts[i].samples[1];
		image->unnamed_samples += counts[i].samples[1];
		summary->selected += counts[i].samples[0] + counts[i].samples[1];
	}
}

static void add_image_problems(struct cg_profile *profile, const struct cg_image *image)
{
	const char *path = sym_image_path(image->key);
	unsigned layers = profile->request->layers;
	if ((!image->has_unnamed_code && !profile->request->symbols.wants_dwarf) ||
	    (layers && !(layers >> image->home->layer & 1)))
		return;
	struct sym_status status = sym_image_status(image->key);
	/* A stripped libc calls main in every profile; that is not worth a line. */
	bool is_minor = !image->unnamed_samples && status.fault == SYM_STRIPPED_FILE;
	if (status.fault && image->has_unnamed_code && !is_minor)
		cg_profile_problem(profile, fault_names[status.fault], path, image->unnamed_samples, "%s",
				   status.advice);
	if (status.dwarf_fault && image->samples)
		cg_profile_problem(profile, "missing-dwarf", path, image->samples, "%s", status.dwarf_fault);
	if (sym_image_record(image->key)->kind == SYM_UNKNOWN && image->unnamed_samples)
		cg_profile_problem(profile, "unmapped", path, image->unnamed_samples,
				   "the profile has no mapping for their addresses");
}

static void count_processes(struct cg_summary *summary, const struct cg_profile *profile)
{
	struct process {
		struct {
			uint32_t input, tgid;
		} key;
	};
	UT_MAP(struct process) processes = {0};
	cg_each_shard (shard, profile) {
		ut_each (tally, &shard->contexts) {
			if (!cg_is_reported(shard, tally) || tally->key.side != CG_NEW)
				continue;
			const struct cg_input *input = &profile->inputs.at[tally->key.input];
			summary->has_call_chains |= input->has_call_chains;
			if (tally->key.numbers[CG_TGID] != CG_ALL)
				ut_map_id(&processes, {tally->key.input, tally->key.numbers[CG_TGID]});
		}
	}
	summary->processes = processes.count;
	ut_map_free(&processes);
}

static int by_kind_and_count(const void *first, const void *second)
{
	const struct cg_problem *a = first, *b = second;
	int order = UT_ORDER(a->key.side, b->key.side);
	order = order ? order : strcmp(a->key.kind, b->key.kind);
	order = order ? order : UT_ORDER(b->count, a->count);
	order = order ? order : strcmp(a->key.path, b->key.path);
	return order ? order : strcmp(a->key.message, b->key.message);
}

static const char *verdict_of(const char *kind)
{
	for (size_t i = 0; i < UT_COUNT(sample_kinds); i++)
		if (ut_starts_with(kind, sample_kinds[i].kind))
			return sample_kinds[i].verdict;
	return NULL;
}

/* One line for the COUNT problems of one kind. */
static char *describe(const struct cg_summary *summary, const struct cg_problem *problems, size_t count)
{
	enum { MOST_NAMED = 3 };
	const char *kind = problems->key.kind, *verdict = verdict_of(kind);
	UT_AUTO char *paths = NULL;
	uint64_t sum = 0;
	size_t places = 0;
	for (size_t i = 0; i < count; i++) {
		sum = ut_add_up_to_most(sum, problems[i].count);
		if ((!i || problems[i].key.path != problems[i - 1].key.path) && places++ < MOST_NAMED)
			ut_append_item(&paths, verdict && count > 1 ? ut_base_name(problems[i].key.path)
								    : problems[i].key.path);
	}
	if (places > MOST_NAMED)
		ut_append(&paths, " and %zu more", places - MOST_NAMED);
	if (verdict && !sum)
		return ut_format("%s: callers %s: %s", paths, verdict, problems->key.message);
	if (verdict)
		return ut_format("%s: %s sample%s (%.1f%%) %s: %s", paths, ut_grouped(sum).text,
				 ut_plural(sum), UT_MIN(ut_percent(sum, summary->selected), 100), verdict,
				 problems->key.message);
	if (!strcmp(kind, "lost-samples"))
		return ut_format("%s: %s lost sample%s%s: %s", paths, ut_grouped(sum).text, ut_plural(sum),
				 count > 1 ? ", most of them because" : "", problems->key.message);
	if (sum > 1)
		return ut_format("%s: %s (%s in all)", paths, problems->key.message, ut_grouped(sum).text);
	return ut_format("%s: %s", paths, problems->key.message);
}

/* Leaves the problems that concern the reported events, each once. */
static void sift_problems(struct cg_profile *profile)
{
	__auto_type all = profile->problems;
	memset(&profile->problems, 0, sizeof(profile->problems));
	ut_each (problem, &all) {
		struct cg_problem_key key = problem->key;
		if (key.event != CG_ALL && key.event != profile->chosen_event[key.side])
			continue;
		key.event = CG_ALL;
		struct cg_problem *kept = ut_map_put(&profile->problems, key);
		kept->count = ut_add_up_to_most(kept->count, problem->count);
	}
	ut_map_free(&all);
}

void cg_summarise(struct cg_summary *summary, struct cg_profile *profile, struct cg_naming *naming)
{
	count_images(summary, profile, naming);
	ut_each (image, &naming->images)
		add_image_problems(profile, image);
	count_processes(summary, profile);
	sift_problems(profile);
	ut_sort(&profile->problems, by_kind_and_count);
	const struct cg_problem *all = profile->problems.at;
	for (size_t first = 0, end = 0; first < profile->problems.count; first = end) {
		const char *kind = all[first].key.kind;
		bool is_new = all[first].key.side == CG_NEW;
		for (; end < profile->problems.count && all[end].key.kind == kind &&
		       all[end].key.side == all[first].key.side;
		     end++)
			if (is_new && !strcmp(kind, "lost-samples"))
				summary->lost = ut_add_up_to_most(summary->lost, all[end].count);
		summary->is_damaged |=
			is_new && (ut_ends_with(kind, "-input") || !strcmp(kind, "damaged-records") ||
				   !strcmp(kind, "unreadable-lines"));
		ut_push(&summary->notes, describe(summary, all + first, end - first));
	}
}

void cg_notes_free(cg_notes *notes)
{
	ut_each (note, notes)
		free(*note);
	free(notes->at);
}
