#include "libcg/resolve.h"

#include "libcg/filter.h"
#include "libcg/label.h"
#include "libcg/node_table.h"
#include "libcg/settle.h"
#include "libutil/parallel.h"
#include "libutil/sort.h"

struct site {
	uint64_t address;
	uint32_t shard, frame;
	uint32_t part, first_level;
	uint16_t level_count;
	bool is_named;
};

/* The work on one image. */
struct job {
	uint64_t order;
	uint32_t image;
	UT_VECTOR(struct site) sites;
	cg_levels levels;
	struct cg_labeller labeller;
};

/* The work on the programs, or on all other images. */
struct round {
	struct cg_naming *naming;
	UT_VECTOR(struct job) jobs;
};

/* The job for IMAGE, or NULL if that belongs to the other round. */
static struct job *job_of(struct round *round, struct sym_image *image, bool of_programs, size_t first_image)
{
	if ((sym_image_record(image)->layer == SYM_APPS) != of_programs)
		return NULL;
	uint32_t number = ut_map_id(&round->naming->images, image);
	ut_cover(&round->jobs, number - first_image + 1);
	round->jobs.at[number - first_image].image = number;
	return &round->jobs.at[number - first_image];
}

static void gather_sites(struct round *round, bool of_programs)
{
	const struct cg_profile *profile = round->naming->profile;
	size_t first_image = round->naming->images.count;
	struct job *job = NULL;
	for (uint32_t shard = 0; shard < profile->request->jobs; shard++) {
		const struct cg_frame *frames = profile->shards[shard].frames.at;
		for (uint32_t i = 0; i < profile->shards[shard].frames.count; i++) {
			if (!i || frames[i].key.image != frames[i - 1].key.image)
				job = job_of(round, frames[i].key.image, of_programs, first_image);
			if (!job)
				continue;
			job->order--; /* the largest goes first */
			ut_push(&job->sites, {frames[i].key.address, shard, i, frames[i].key.part});
		}
	}
	ut_sort_keyed(&round->jobs);
}

static void label_sites(void *context, size_t task, unsigned worker)
{
	(void)worker;
	const struct cg_naming *naming = ((struct round *)context)->naming;
	struct job *job = &((struct round *)context)->jobs.at[task];
	job->labeller = (struct cg_labeller){.request = naming->profile->request,
					     .needs_functions = naming->has_filters,
					     .is_comparison = naming->profile->side_count > 1,
					     .image = naming->images.at[job->image].key};
	ut_sort_keyed(&job->sites);
	const struct site *last = NULL;
	ut_each (site, &job->sites) {
		size_t first = job->levels.count;
		bool is_new = !last ||
			      (last->address != site->address && site->address >= job->labeller.same_until);
		site->is_named = is_new ? cg_label_address(&job->labeller, site->address, &job->levels)
					: last->is_named;
		size_t count = job->levels.count - first;
		/* Neighbouring addresses mostly have the same labels. */
		if (!is_new || (last && last->level_count == count &&
				!memcmp(job->levels.at + last->first_level, job->levels.at + first,
					count * sizeof(struct cg_level)))) {
			job->levels.count = first;
			first = last->first_level;
			count = last->level_count;
		}
		site->first_level = (uint32_t)first;
		site->level_count = (uint16_t)count;
		last = site;
	}
	sym_image_rest(job->labeller.image);
}

static struct round label_round(struct cg_naming *naming, bool of_programs)
{
	struct round round = {.naming = naming};
	gather_sites(&round, of_programs);
	ut_parallel(naming->profile->request->jobs, round.jobs.count, label_sites, &round);
	return round;
}

/* A run is the neighbouring sites that have the same levels. */
struct known_step {
	size_t run;
	uint32_t step;
};

struct linker {
	struct cg_naming *naming;
	struct cg_node_table *table;
	size_t run;
	UT_VECTOR(struct cg_step_key) wholes; /* for each level of the run */
	struct known_step *known;	      /* for each part */
};

static void start_run(struct linker *linker, const struct job *job, const struct site *site,
		      const struct cg_home *home, const char *group_name)
{
	const struct cg_naming *naming = linker->naming;
	bool keeps_functions = naming->has_filters && naming->profile->request->group_by != CG_BY_FUNCTION;
	linker->run++;
	linker->wholes.count = 0;
	for (uint32_t i = 0; i < site->level_count; i++) {
		struct cg_level level = job->levels.at[site->first_level + i];
		if (level.node.form == CG_GROUP && !level.node.text)
			level.node.text = group_name;
		uint32_t node = cg_add_whole(linker->table, home, level.node);
		uint32_t function = keeps_functions
					    ? cg_add_whole(linker->table, naming->images.at[job->image].home,
							   level.function)
					    : node;
		ut_push(&linker->wholes, {node, function, 0});
	}
}

static uint32_t step_in_part(struct linker *linker, uint32_t part)
{
	struct known_step *known = &linker->known[part];
	if (known->run != linker->run) {
		*known = (struct known_step){linker->run, 0};
		ut_each (level, &linker->wholes)
			known->step =
				cg_add_step(linker->table,
					    (struct cg_step_key){level->node, level->function, known->step},
					    linker->naming->profile->request->separate ? part : CG_ALL);
	}
	return known->step;
}

static void link_sites(struct linker *linker, const struct job *job)
{
	struct cg_naming *naming = linker->naming;
	struct cg_image *image = &naming->images.at[job->image];
	const char *group_name;
	const struct cg_home *home = cg_home_of_nodes(linker->table, image, &group_name);
	ut_each (site, &job->sites) {
		if (site == job->sites.at || site->first_level != site[-1].first_level)
			start_run(linker, job, site, home, group_name);
		image->has_unnamed_code |= !site->is_named;
		naming->shards[site->shard].steps[site->frame] = step_in_part(linker, site->part);
		naming->shards[site->shard].images[site->frame] = job->image * 2 + !site->is_named;
	}
}

static void link_round(struct linker *linker, struct round *round)
{
	ut_each (job, &round->jobs) {
		link_sites(linker, job);
		cg_labeller_free(&job->labeller);
		free(job->sites.at);
		free(job->levels.at);
	}
	free(round->jobs.at);
}

void cg_resolve(struct cg_naming *naming, struct cg_profile *profile)
{
	*naming = (struct cg_naming){.profile = profile, .has_filters = cg_has_filters(profile->request)};
	/* The kernel's symbols are often still being loaded, so the programs go first. */
	struct round programs = label_round(naming, true);
	cg_settle_kernel_calls(profile);
	struct round others = label_round(naming, false);

	naming->shards = ut_alloc(profile->request->jobs, sizeof(*naming->shards));
	cg_each_shard (shard, profile)
		naming->shards[shard - profile->shards] =
			(struct cg_shard_names){ut_alloc(shard->frames.count, sizeof(uint32_t)),
						ut_alloc(shard->frames.count, sizeof(uint32_t))};
	struct linker linker = {.naming = naming,
				.table = cg_node_table_create(naming),
				.known = ut_alloc(profile->parts.count, sizeof(struct known_step))};
	link_round(&linker, &programs);
	link_round(&linker, &others);
	cg_node_table_finish(linker.table);
	free(linker.wholes.at);
	free(linker.known);
}

void cg_naming_free(struct cg_naming *naming)
{
	for (size_t i = 0; naming->shards && i < naming->profile->request->jobs; i++) {
		free(naming->shards[i].steps);
		free(naming->shards[i].images);
	}
	ut_each (home, &naming->homes)
		free(*home);
	free(naming->homes.at);
	free(naming->shards);
	ut_map_free(&naming->images);
	free(naming->nodes.at);
	ut_map_free(&naming->steps);
	ut_pool_free(&naming->strings);
}
