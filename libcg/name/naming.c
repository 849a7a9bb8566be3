#include "libcg/name/naming.h"

#include <stdatomic.h>

#include "libcg/model/needs.h"
#include "libcg/name/match/functions.h"
#include "libcg/name/tiers.h"
#include "libutil/parallel.h"
#include "libutil/sort.h"

struct frame_use {
	uint64_t address;
	uint32_t shard, frame;
	uint32_t first_level;
	uint16_t level_count;
	bool has_symbol, is_grouped;
};

/* The work on one image. */
struct job {
	uint64_t order;
	uint32_t image;
	UT_VECTOR(struct frame_use) frames;
	cg_inline_levels levels;
	struct cg_namer namer; /* the pattern for those of its slices */
	atomic_size_t slices_left;
};
typedef UT_VECTOR(struct job) job_list;

/* Neighbouring addresses of one image, for one thread. */
struct slice {
	struct job *job;
	struct {
		struct frame_use *at;
		size_t count;
	} frames;
	cg_inline_levels levels;
	struct cg_namer namer;
};
typedef UT_VECTOR(struct slice) slice_list;

static void gather_frames(struct cg_naming *naming, job_list *jobs, uint32_t number,
			  const struct cg_shard *shard, const uint8_t *uses)
{
	const struct sym_image *last = nullptr;
	uint32_t image = 0;
	for (uint32_t i = 0; i < shard->frames.count; i++) {
		const struct cg_frame_key *frame = &shard->frames.at[i].key;
		if (uses && uses[i] == CG_UNUSED)
			continue;
		if (frame->image != last) {
			image = ut_map_id(&naming->images, frame->image);
			ut_cover(jobs, image + 1);
			jobs->at[image].image = image;
			last = frame->image;
		}
		jobs->at[image].order--; /* the largest goes first */
		ut_push(&jobs->at[image].frames,
			{frame->address, number, i, .is_grouped = !uses || uses[i] & CG_BY_GROUPING});
		naming->images.at[image].sides |= uses ? uses[i] / CG_OF_FIRST_SIDE : 0;
	}
}

static void sort_frames(void *jobs, size_t task, unsigned)
{
	ut_sort_keyed(&((struct job *)jobs)[task].frames);
}

/* Symbols are found so quickly that threads would only wait for the image's lock. */
static slice_list cut_into_slices(const job_list *jobs)
{
	enum { FRAMES_A_SLICE = 512 };
	slice_list slices = {};
	ut_each (job, jobs) {
		size_t size = cg_namer_is_slow(&job->namer) ? FRAMES_A_SLICE : job->frames.count;
		for (size_t first = 0; first < job->frames.count; first += size, job->slices_left++)
			ut_push(&slices, {job,
					  {job->frames.at + first, UT_MIN(size, job->frames.count - first)},
					  .namer = job->namer});
	}
	return slices;
}

static void look_up(void *slices, size_t task, unsigned)
{
	/* A copy, since the neighbours are other threads'. */
	struct slice own = ((struct slice *)slices)[task], *slice = &own;
	const struct frame_use *last = nullptr;
	ut_each (use, &slice->frames) {
		size_t first = slice->levels.count;
		bool is_new =
			!last || (last->address != use->address && use->address >= slice->namer.same_until);
		use->has_symbol = is_new ? cg_name_address(&slice->namer, use->address,
							   use->is_grouped ? slice->namer.query->group_by
									   : CG_BY_FUNCTION,
							   &slice->levels)
					 : last->has_symbol;
		size_t count = slice->levels.count - first;
		/* Neighbouring addresses mostly have the same names. */
		if (!is_new || (last && last->level_count == count &&
				!memcmp(slice->levels.at + last->first_level, slice->levels.at + first,
					count * sizeof(*slice->levels.at)))) {
			slice->levels.count = first;
			first = last->first_level;
			count = last->level_count;
		}
		use->first_level = (uint32_t)first;
		use->level_count = (uint16_t)count;
		last = use;
	}
	((struct slice *)slices)[task] = own;
	if (!--slice->job->slices_left)
		sym_image_rest(slice->namer.image);
}

/* Hands its levels to its job. */
static void join_slice(struct slice *slice)
{
	cg_inline_levels *levels = &slice->job->levels;
	if (!levels->at) {
		*levels = slice->levels;
		return;
	}
	ut_each (use, &slice->frames)
		use->first_level += (uint32_t)levels->count;
	ut_extend(levels, slice->levels.at, slice->levels.count);
	free(slice->levels.at);
}

/* Returns the location of the innermost level. */
static uint32_t add_levels(struct cg_name_table *table, const struct cg_recorded_image *recorded,
			   const struct cg_inline_level *levels, size_t count)
{
	const struct cg_grouping_traits *grouping = &cg_groupings[table->query->group_by];
	bool keeps_functions = grouping->is_within_function ||
			       (cg_has_filters(table->query) && table->query->group_by != CG_BY_FUNCTION);
	const char *group;
	const struct cg_image *image = cg_grouped_image(table, recorded, &group);
	struct cg_location_key key = {};
	for (size_t i = 0; i < count; i++) {
		struct cg_name name = levels[i].name;
		const struct cg_image *matched = levels[i].function.image;
		uint32_t function = keeps_functions ? cg_add_name(table, matched ? matched : recorded->shown,
								  levels[i].function)
						    : 0;
		if (name.form == CG_GROUP && !name.text)
			name.text = group;
		if (grouping->is_within_function && !cg_name_is_code(&name))
			name.function = table->names.at[function];
		name.outer = table->is_listing && i ? table->names.at[key.name] : nullptr;
		key.name = cg_add_name(table, matched && grouping->is_within_image ? matched : image, name);
		/* A listing's inlined lines stay with the function that they are part of. */
		if (!name.outer)
			key.function = keeps_functions ? function : key.name;
		key.outer = cg_add_location(table, key);
	}
	return key.outer;
}

static void add_locations(struct cg_naming *naming, const struct job *job)
{
	struct cg_recorded_image *recorded = &naming->images.at[job->image];
	uint32_t location = 0;
	ut_each (use, &job->frames) {
		if (use == job->frames.at || use->first_level != use[-1].first_level)
			location = add_levels(&naming->table, recorded, job->levels.at + use->first_level,
					      use->level_count);
		recorded->has_unnamed_code |= !use->has_symbol;
		naming->shards.at[use->shard].locations[use->frame] = location;
		naming->shards.at[use->shard].images[use->frame] = job->image * 2 + !use->has_symbol;
	}
}

static void merge_tiers(struct cg_name_table *table, job_list *jobs)
{
	UT_VECTOR(cg_inline_levels *) lists = {};
	ut_each (job, jobs)
		if (!strcmp(sym_image_path(job->namer.image), SYM_GENERATED_PATH))
			ut_push(&lists, &job->levels);
	cg_merge_tiers(lists.at, lists.count, &table->strings);
	free(lists.at);
}

static void match_builds(struct cg_naming *naming, job_list *jobs, const struct cg_profile *profile)
{
	cg_builds builds = {};
	ut_each (job, jobs)
		ut_push(&builds,
			{job->namer.image,
			 naming->table.is_comparison ? naming->images.at[job->image].sides : 1U << CG_MAIN,
			 &job->levels});
	cg_match_images(&builds, &naming->table);
	ut_each (build, &builds) {
		struct cg_image *shown = cg_add_image(&naming->table, build->image, build->leader->image);
		shown->is_one_build = build->is_on_both_sides && !build->is_mixed;
		naming->images.at[jobs->at[build - builds.at].image].shown = build->shown = shown;
	}
	cg_match_functions(&builds, &naming->table, profile);
	free(builds.at);
}

void cg_name_frames(struct cg_naming *naming, const struct cg_profile *profile, uint8_t *const *uses)
{
	struct cg_name_table *table = &naming->table;
	job_list jobs = {};
	for (uint32_t i = 0; i < profile->options.jobs; i++) {
		size_t count = profile->shards[i].frames.count;
		ut_push(&naming->shards,
			{ut_alloc(count, sizeof(uint32_t)), ut_alloc(count, sizeof(uint32_t))});
		gather_frames(naming, &jobs, i, &profile->shards[i], uses ? uses[i] : nullptr);
	}
	ut_each (job, &jobs) {
		job->namer = (struct cg_namer){table->query, table->is_listing, table->ends_in_instructions,
					       table->matches_builds, naming->images.at[job->image].key};
		const struct sym_record *record = sym_image_record(job->namer.image);
		table->has_domains |= record->layer == SYM_XEN || record->domain;
	}
	ut_sort_keyed(&jobs);
	ut_parallel(profile->options.jobs, jobs.count, sort_frames, jobs.at);
	slice_list slices = cut_into_slices(&jobs);
	ut_parallel(profile->options.jobs, slices.count, look_up, slices.at);
	ut_each (slice, &slices)
		join_slice(slice);
	cg_name_table_start(table);
	merge_tiers(table, &jobs);
	if (table->matches_builds) {
		match_builds(naming, &jobs, profile);
	} else {
		ut_each (recorded, &naming->images)
			recorded->shown = cg_add_image(table, recorded->key, recorded->key);
	}
	ut_each (job, &jobs) {
		add_locations(naming, job);
		free(job->frames.at);
		free(job->levels.at);
	}
	ut_each (slice, &slices)
		cg_namer_free(&slice->namer);
	free(slices.at);
	free(jobs.at);
	cg_name_table_finish(table);
}

void cg_naming_free(struct cg_naming *naming)
{
	ut_each (shard, &naming->shards) {
		free(shard->locations);
		free(shard->images);
	}
	free(naming->shards.at);
	ut_map_free(&naming->images);
	cg_name_table_free(&naming->table);
}
