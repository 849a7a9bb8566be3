#include "libcg/graph/summary.h"

#include "libcg/graph/cures.h"
#include "libcg/graph/runtimes.h"
#include "libcg/model/needs.h"
#include "libcg/query/census.h"
#include "libcg/query/filter.h"
#include "libutil/parallel.h"
#include "libutil/text.h"

static const enum cg_problem_kind kind_of_fault[] = {
	[SYM_MISSING_FILE] = CG_MISSING_FILE,	    [SYM_MISSING_KERNEL] = CG_MISSING_KERNEL,
	[SYM_MISSING_MODULE] = CG_MISSING_MODULE,   [SYM_MISSING_HYPERVISOR] = CG_MISSING_HYPERVISOR,
	[SYM_MISSING_VDSO] = CG_MISSING_VDSO,	    [SYM_MISSING_JIT_MAP] = CG_MISSING_JIT_MAP,
	[SYM_STRIPPED_FILE] = CG_STRIPPED_FILE,	    [SYM_STALE_FILE] = CG_STALE_FILE,
	[SYM_WRONG_BUILD_ID] = CG_WRONG_BUILD_ID,   [SYM_WRONG_KERNEL] = CG_WRONG_KERNEL,
	[SYM_UNREADABLE_FILE] = CG_UNREADABLE_FILE, [SYM_DAMAGED_FILE] = CG_DAMAGED_FILE,
	[SYM_AMBIGUOUS_FILE] = CG_AMBIGUOUS_FILE,   [SYM_AMBIGUOUS_KEYS] = CG_AMBIGUOUS_KEYS,
};

struct summariser {
	struct cg_summary *summary;
	const struct cg_prepared *prepared;
	size_t own_measures; /* those that are not a base's */
};

static void add_problem(struct summariser *summariser, enum cg_problem_kind kind, const char *path,
			uint64_t count, const char *message)
{
	ut_push(&summariser->summary->problems, {kind, false, path, message, count});
}

static void add_input_problems(struct summariser *summariser, const struct cg_sample_set *set,
			       struct cg_measure *measures)
{
	const struct cg_measuring *measuring = &summariser->prepared->measuring;
	bool is_of_base = set != measuring->sets;
	ut_each (problem, &set->profile->problems) {
		const struct cg_input_problem_key *key = &problem->key;
		if (!set->input_places[key->input] || !(key->scopes & set->scope_bit))
			continue;
		bool is_relevant = false;
		for (size_t i = 0; i < measuring->measures.count; i++) {
			const struct cg_measured *measured = &measuring->measures.at[i];
			/* Waits are made of other events' records, and any loss leaves a gap in them. */
			bool is_of_event = key->event == CG_NONE || key->event == measured->event ||
					   (key->kind == CG_LOST_SAMPLES && measures[i].scale.has_waits);
			if (measured->set != set || !is_of_event)
				continue;
			is_relevant = true;
			if (key->kind == CG_LOST_SAMPLES)
				measures[i].lost = ut_add_up_to_most(measures[i].lost, problem->count);
		}
		if (is_relevant)
			ut_push(&summariser->summary->problems,
				{key->kind, is_of_base, key->path, key->message, problem->count});
	}
	for (size_t i = 0; i < set->profile->inputs.count; i++) {
		const struct cg_input *input = &set->profile->inputs.at[i];
		if (set->input_places[i] && input->has_base && !measuring->sets[CG_BASE].is_base)
			ut_push(&summariser->summary->problems,
				{CG_UNUSED_BASE, is_of_base, input->path, nullptr, 1});
	}
	const ut_words *words = &set->selection->words[CG_IMAGES];
	for (size_t i = 0; i < words->count; i++)
		if (!set->is_word_used[i])
			add_problem(summariser, CG_UNUSED_WORD, words->at[i], 1, nullptr);
}

static void add_wait_problems(struct summariser *summariser, const struct cg_sample_set *set,
			      const struct cg_measure *measure)
{
	const struct cg_profile *profile = set->profile;
	bool is_of_base = set != summariser->prepared->measuring.sets;
	uint64_t stackless = 0, waits = 0;
	for (size_t i = 0; i < profile->spans.sums.count; i++) {
		const struct cg_span_sum *sum = &profile->spans.sums.at[i];
		stackless += set->has_spans[i] && sum->kind.traits & CG_LACKS_STACK ? sum->count.weight : 0;
		waits += set->has_spans[i] && sum->kind.traits & CG_OF_OFF_CPU ? sum->count.weight : 0;
	}
	for (size_t i = 0; i < profile->spans.sums.count; i++) {
		const struct cg_span_sum *sum = &profile->spans.sums.at[i];
		enum cg_problem_kind kind = CG_PROBLEM_KINDS;
		if (sum->kind.traits & (CG_LACKS_END | CG_SPANS_LOSS))
			kind = sum->kind.traits & CG_LACKS_END ? CG_INCOMPLETE_WAITS : CG_LOST_WAITS;
		else if (sum->kind.activity == CG_SINCE_BEFORE &&
			 !ut_compare_text(measure->event, CG_OFF_CPU))
			kind = CG_EARLY_WAITS;
		else if (sum->kind.traits & CG_LACKS_STACK && measure->scale.has_waits &&
			 stackless > waits / 100)
			kind = CG_STACKLESS_WAITS;
		if (kind != CG_PROBLEM_KINDS && set->has_spans[i])
			ut_push(&summariser->summary->problems,
				{kind, is_of_base,
				 profile->inputs.at[cg_context_of_span(profile, sum)->input].path, nullptr,
				 sum->count.samples});
	}
}

static void add_stack_problems(struct summariser *summariser, const struct cg_bucket_key *bucket,
			       struct cg_count count)
{
	static const struct {
		enum cg_stack_fault fault;
		enum cg_problem_kind kind;
	} kinds[] = {{CG_IS_BROKEN, CG_BROKEN_STACKS},
		     {CG_HIT_DEPTH, CG_CUT_BY_DEPTH},
		     {CG_HIT_DUMP_END, CG_CUT_BY_DUMP},
		     {CG_LACKS_RULES, CG_CUT_BY_RULES}};
	const struct cg_input *input = &summariser->prepared->profile->inputs.at[bucket->context.input];
	uint32_t faults = bucket->faults.kinds;
	if (bucket->faults.chain_length && bucket->faults.chain_length == input->longest_chain)
		faults |= CG_HIT_DEPTH;
	for (size_t i = 0; i < UT_COUNT(kinds); i++)
		if (faults & kinds[i].fault)
			ut_push(&summariser->summary->problems,
				{kinds[i].kind, false, input->path, nullptr, count.samples, count.weight});
}

static void count_buckets(struct summariser *summariser, size_t measure, struct cg_count *selected)
{
	const struct cg_profile *profile = summariser->prepared->profile;
	const struct cg_measured *measured = &summariser->prepared->measuring.measures.at[measure];
	cg_each_shard (shard, profile) {
		ut_each (bucket, &shard->buckets) {
			struct cg_count left = measured->set->shards.at[shard - profile->shards]
						       .left[bucket - shard->buckets.at];
			if (!left.samples || !cg_measures_bucket(measured, bucket))
				continue;
			left = cg_rescale(measured, bucket, left);
			cg_add(selected, left);
			if (bucket->key.sound && measure < summariser->own_measures)
				add_stack_problems(summariser, &bucket->key,
						   (struct cg_count){left.samples,
								     measure == CG_MAIN ? left.weight : 0});
		}
	}
}

struct leaf_count {
	const struct summariser *summariser;
	size_t first, end; /* measures */
	uint64_t *samples; /* for each shard, as its `images` number them */
};

static void count_leaves(void *context, size_t number, unsigned)
{
	const struct leaf_count *work = context;
	const struct cg_prepared *prepared = work->summariser->prepared;
	const uint32_t *images = prepared->naming.shards.at[number].images;
	uint64_t *samples = work->samples + number * 2 * prepared->naming.images.count;
	for (size_t i = work->first; i < work->end; i++) {
		ut_each (block, &prepared->profile->shards[number].stacks.blocks) {
			cg_each_in_block (stack, block)
				if (cg_measures_stack(&prepared->measuring.measures.at[i], number, block,
						      stack))
					samples[images[stack->frames[0]]] += stack->count.samples;
		}
	}
}

/* Sets the samples of IMAGES, a copy of the naming's, in the measures from FIRST to before END. */
static void count_images(const struct summariser *summariser, struct cg_recorded_image *images, size_t first,
			 size_t end)
{
	size_t count = summariser->prepared->naming.images.count;
	unsigned jobs = summariser->prepared->profile->options.jobs;
	UT_AUTO uint64_t *samples = ut_alloc(jobs * count, 2 * sizeof(*samples));
	ut_parallel(jobs, jobs, count_leaves, &(struct leaf_count){summariser, first, end, samples});
	for (size_t i = 0; i < jobs * count; i++) {
		images[i % count].samples += samples[2 * i] + samples[2 * i + 1];
		images[i % count].unnamed_samples += samples[2 * i + 1];
	}
}

static void add_image_problems(struct summariser *summariser, const struct cg_recorded_image *image)
{
	const struct cg_query *query = &summariser->prepared->query;
	const char *path = sym_image_path(image->key);
	if ((!image->has_unnamed_code && !cg_needs_dwarf(query)) ||
	    (query->layers && !(query->layers >> image->shown->layer & 1)))
		return;
	struct sym_status status = sym_image_status(image->key);
	/* A stripped libc calls main in every profile; that is not worth a line. */
	bool is_minor = !image->unnamed_samples && status.fault == SYM_STRIPPED_FILE;
	if (status.fault && image->has_unnamed_code && !is_minor)
		add_problem(summariser, kind_of_fault[status.fault], path, image->unnamed_samples,
			    status.advice);
	if (status.dwarf_fault && image->samples && cg_needs_dwarf(query))
		add_problem(summariser, CG_MISSING_DWARF, path, image->samples, status.dwarf_fault);
	if (sym_image_record(image->key)->kind == SYM_UNKNOWN && image->unnamed_samples)
		add_problem(summariser, CG_UNMAPPED, path, image->unnamed_samples, nullptr);
}

/* What the base cannot name finds no match. */
static void add_base_image_problems(struct summariser *summariser)
{
	auto all = &summariser->prepared->naming.images;
	UT_AUTO struct cg_recorded_image *images = ut_copy(all->at, all->count * sizeof(*images));
	count_images(summariser, images, CG_BASE, CG_COMPARED);
	size_t first = summariser->summary->problems.count;
	for (size_t i = 0; i < all->count; i++)
		if (images[i].sides == 1U << CG_BASE)
			add_image_problems(summariser, &images[i]);
	for (size_t i = first; i < summariser->summary->problems.count; i++)
		summariser->summary->problems.at[i].is_of_base = true;
}

static void check_guests(struct summariser *summariser)
{
	const struct cg_sample_set *set = summariser->prepared->measuring.sets;
	const struct cg_input *session = nullptr;
	for (size_t i = set->profile->inputs.count; i--;)
		if (set->input_places[i] && set->profile->inputs.at[i].expects_guests)
			session = &set->profile->inputs.at[i];
	if (!session)
		return;
	cg_each_shard (shard, set->profile) {
		ut_each (frame, &shard->frames)
			if (sym_image_record(frame->key.image)->domain)
				return;
	}
	add_problem(summariser, CG_NO_GUESTS, session->path, 1, nullptr);
}

static void count_processes(struct summariser *summariser)
{
	struct process {
		struct {
			const struct cg_input *input;
			uintptr_t tgid;
		} key;
	};
	UT_MAP(struct process) processes = {};
	struct cg_summary *summary = summariser->summary;
	const struct cg_naming *naming = &summariser->prepared->naming;
	cg_census census = cg_take_census(&summariser->prepared->measuring, CG_MAIN);
	ut_each (row, &census) {
		const struct cg_recorded_image *app = ut_map_get(&naming->images, row->app);
		if (app)
			summary->images.at[app - naming->images.at].is_program =
				sym_image_record(row->app)->layer == SYM_APPS;
		summary->has_call_chains |= row->selected && row->input->has_call_chains;
		if (row->selected && row->numbers[CG_TGID] != CG_NONE)
			ut_map_id(&processes, {row->input, row->numbers[CG_TGID]});
	}
	summary->processes = processes.count;
	ut_map_free(&processes);
	free(census.at);
}

static int by_kind(const struct cg_problem *a, const struct cg_problem *b)
{
	int order = UT_ORDER(a->is_of_base, b->is_of_base);
	return order ? order : strcmp(cg_problem_kinds[a->kind].name, cg_problem_kinds[b->kind].name);
}

static int by_kind_and_text(const void *first, const void *second)
{
	const struct cg_problem *a = first, *b = second;
	int order = by_kind(a, b);
	order = order ? order : strcmp(a->path, b->path);
	return order ? order : ut_compare_text(a->message, b->message);
}

static int by_kind_and_count(const void *first, const void *second)
{
	const struct cg_problem *a = first, *b = second;
	int order = by_kind(a, b);
	order = order ? order : UT_ORDER(b->count, a->count);
	return order ? order : by_kind_and_text(a, b);
}

static void merge_problems(struct cg_summary *summary)
{
	struct cg_problem *all = summary->problems.at;
	size_t kept = 0;
	ut_sort(&summary->problems, by_kind_and_text);
	ut_each (problem, &summary->problems) {
		if (kept && !by_kind_and_text(&all[kept - 1], problem)) {
			all[kept - 1].count = ut_add_up_to_most(all[kept - 1].count, problem->count);
			all[kept - 1].weight += problem->weight;
		} else {
			all[kept++] = *problem;
		}
	}
	summary->problems.count = kept;
	ut_sort(&summary->problems, by_kind_and_count);
}

static void list_loaded_images(struct cg_summary *summary, const struct cg_profile *profile)
{
	UT_MAP(struct cg_recorded_image) images = {};
	cg_each_shard (shard, profile) {
		ut_each (frame, &shard->frames)
			ut_map_id(&images, frame->key.image);
	}
	ut_extend(&summary->images, images.at, images.count);
	ut_map_free(&images);
}

void cg_summarise(struct cg_summary *summary, struct cg_measure *measures, const struct cg_prepared *prepared)
{
	const struct cg_measuring *measuring = &prepared->measuring;
	struct summariser summariser = {summary, prepared,
					measuring->is_comparison ? 1 : measuring->measures.count};
	add_input_problems(&summariser, &measuring->sets[CG_MAIN], measures);
	add_wait_problems(&summariser, &measuring->sets[CG_MAIN], &measures[CG_MAIN]);
	if (prepared->query.base) {
		add_input_problems(&summariser, &measuring->sets[CG_BASE], measures);
		add_wait_problems(&summariser, &measuring->sets[CG_BASE], &measures[CG_BASE]);
	}
	if (prepared->naming.shards.count) {
		for (size_t i = 0; i < measuring->measures.count; i++)
			count_buckets(&summariser, i, &measures[i].selected);
		ut_extend(&summary->images, prepared->naming.images.at, prepared->naming.images.count);
		count_images(&summariser, summary->images.at, 0, summariser.own_measures);
		ut_each (image, &summary->images)
			if (image->sides != 1U << CG_BASE)
				add_image_problems(&summariser, image);
		if (measuring->is_comparison)
			add_base_image_problems(&summariser);
		check_guests(&summariser);
		cg_advise_on_runtimes(summary);
		cg_fit_cures(summary, prepared);
		count_processes(&summariser);
		ut_extend(&summary->names, prepared->naming.table.names.at,
			  prepared->naming.table.names.count);
		cg_list_misses(&prepared->naming.table, prepared->marks, summary->misses);
	} else {
		list_loaded_images(summary, prepared->profile);
	}
	summary->has_domains = prepared->naming.table.has_domains;
	summary->omits_events = measuring->omits_events;
	merge_problems(summary);
}

void cg_summary_free(struct cg_summary *summary)
{
	free(summary->problems.at);
	free(summary->images.at);
	free(summary->names.at);
	for (size_t i = 0; i < CG_FILTERS; i++)
		free(summary->misses[i].at);
}
