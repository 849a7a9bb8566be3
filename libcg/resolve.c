#include "libcg/resolve.h"

#include "libcg/filter.h"
#include "libcg/label.h"
#include "libutil/parallel.h"
#include "libutil/sort.h"
#include "libutil/text.h"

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

struct home_entry {
	struct {
		const char *title;
		uint32_t layer, domain;
	} key;
	struct cg_home *home;
};

struct resolver {
	struct cg_naming *naming;
	const struct cg_request *request;
	UT_VECTOR(struct job) jobs;
	UT_MAP(struct home_entry) homes;
	struct ut_index nodes;
};

static void gather_sites(struct resolver *resolver)
{
	struct cg_naming *naming = resolver->naming;
	for (uint32_t shard = 0; shard < resolver->request->jobs; shard++) {
		__auto_type frames = &naming->profile->shards[shard].frames;
		naming->shards[shard] = (struct cg_shard_names){ut_alloc(frames->count, sizeof(uint32_t)),
								ut_alloc(frames->count, sizeof(uint32_t))};
		for (uint32_t frame = 0; frame < frames->count; frame++) {
			uint32_t image = ut_map_id(&naming->images, frames->at[frame].key.image);
			ut_cover(&resolver->jobs, image + 1);
			struct job *job = &resolver->jobs.at[image];
			job->image = image;
			job->order--; /* the largest goes first */
			ut_push(&job->sites,
				{frames->at[frame].key.address, shard, frame, frames->at[frame].key.part});
		}
	}
	ut_sort_keyed(&resolver->jobs);
}

static void label_sites(void *context, size_t task, unsigned worker)
{
	(void)worker;
	struct resolver *resolver = context;
	struct job *job = &resolver->jobs.at[task];
	job->labeller = (struct cg_labeller){.request = resolver->request,

					     .needs_functions = resolver->naming->has_filters,
					     .image = resolver->naming->images.at[job->image].key};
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

static struct cg_home *add_home(struct resolver *resolver, const char *title, struct cg_home home)
{
	struct cg_naming *naming = resolver->naming;
	struct home_entry *entry =
		ut_map_put(&resolver->homes, {ut_intern(&naming->strings, title), home.layer, home.domain});
	if (!entry->home) {
		home.number = (uint32_t)naming->homes.count;
		entry->home = ut_push(&naming->homes, ut_copy(&home, sizeof(home)));
	} else if (home.path) {
		/* Whichever image comes first, the result must be the same. */
		if (ut_compare_text(entry->home->build_id, home.build_id))
			entry->home->build_id = NULL;
		if (strcmp(home.path, entry->home->path) < 0 ||
		    (!strcmp(home.path, entry->home->path) && strcmp(home.name, entry->home->name) < 0)) {
			entry->home->path = home.path;
			entry->home->name = home.name;
		}
	}
	return entry->home;
}

static struct cg_home *home_of_image(struct resolver *resolver, struct sym_image *image)
{
	const struct sym_record *record = sym_image_record(image);
	struct cg_home home = {sym_image_name(image),
			       sym_image_path(image),
			       record->build_id,
			       record->layer,
			       record->domain,
			       !strcmp(record->path, "[unknown]"),
			       0};
	if (!resolver->naming->has_domains || record->layer == SYM_XEN)
		home.domain = CG_ALL;
	return add_home(resolver, resolver->request->side_count > 1 ? home.name : home.path, home);
}

/* The home of an image's nodes, and their name if the grouping takes it from there. */
static const struct cg_home *home_of_nodes(struct resolver *resolver, const struct cg_image *image,
					   const char **name)
{
	const struct sym_record *record = sym_image_record(image->key);
	*name = image->home->name;
	if (resolver->request->group_by == CG_BY_CLASS)
		return add_home(resolver, NULL, (struct cg_home){.domain = CG_ALL});
	if (resolver->request->group_by != CG_BY_DOMAIN)
		return image->home;
	const char *layer = sym_layer_names[record->layer];
	UT_AUTO char *text = resolver->naming->has_domains ? ut_format("domain %u %s", record->domain, layer)
							   : ut_strdup(layer);
	*name = ut_intern(&resolver->naming->strings, text);
	return add_home(resolver, NULL,
			(struct cg_home){.layer = record->layer,
					 .domain = resolver->naming->has_domains ? record->domain : CG_ALL});
}

static uint32_t hash_of(const struct cg_identity *identity)
{
	enum { SMALL_OFFSET = 1 << 12 };
	const struct cg_label *label = &identity->label;
	uint64_t seed = ut_mix(label->offset + (uintptr_t)identity->part, (uintptr_t)identity->home);
	/* An address tells functions apart by itself, and names can be long. */
	bool needs_text = label->text && (label->form != CG_FUNCTION || label->offset < SMALL_OFFSET);
	return (uint32_t)ut_hash(label->text, needs_text ? strlen(label->text) : 0, seed);
}

static uint32_t add_node(struct resolver *resolver, const struct cg_home *home,
			 const struct cg_part_key *part, struct cg_label label)
{
	struct cg_naming *naming = resolver->naming;
	if (label.form == CG_GROUP)
		label.text = ut_intern(&naming->strings, label.text);
	struct cg_identity identity = {home, part, label};
	uint32_t hash = hash_of(&identity);
	struct ut_slot *slot = ut_index_find(&resolver->nodes, hash,
					     !cg_identity_compare(&naming->nodes.at[id].identity, &identity));
	if (!slot->id) {
		ut_index_claim(&resolver->nodes, slot, hash, naming->nodes.count);
		ut_push(&naming->nodes, {identity, 0});
	}
	/* Of several builds' or lines' versions of a function, always keep the same one. */
	struct cg_label *known = &naming->nodes.at[slot->id - 1].identity.label;
	int order = UT_ORDER(label.address, known->address);
	order = order ? order : ut_compare_text(known->file, label.file);
	if ((order ? order : UT_ORDER(label.line, known->line)) < 0)
		*known = label;
	return slot->id - 1;
}

static uint32_t add_step(struct cg_naming *naming, struct cg_step_key key)
{
	uint32_t alone = ut_map_id(&naming->steps, {key.node, key.function, 0});
	uint32_t id = key.outer ? ut_map_id(&naming->steps, key) : alone;
	naming->steps.at[alone].alone = naming->steps.at[id].alone = alone;
	return id;
}

static void link_sites(struct resolver *resolver, const struct job *job)
{
	struct cg_naming *naming = resolver->naming;
	struct cg_image *image = &naming->images.at[job->image];
	const char *group_name;
	const struct cg_home *home = home_of_nodes(resolver, image, &group_name);
	bool keeps_functions = naming->has_filters && resolver->request->group_by != CG_BY_FUNCTION;
	uint32_t step = 0, last_part = 0, last_level = 0;
	ut_each (site, &job->sites) {
		uint32_t part = site->part;
		if (part != last_part || site->first_level != last_level)
			step = 0;
		for (uint32_t i = step ? site->level_count : 0; i < site->level_count; i++) {
			const struct cg_part_key *apart =
				resolver->request->separate ? &naming->profile->parts.at[part].key : NULL;
			struct cg_level level = job->levels.at[site->first_level + i];
			if (level.node.form == CG_GROUP && !level.node.text)
				level.node.text = group_name;
			uint32_t node = add_node(resolver, home, apart, level.node);
			step = add_step(naming,
					(struct cg_step_key){node,
							     keeps_functions ? add_node(resolver, image->home,
											apart, level.function)
									     : node,
							     step});
		}
		last_part = part;
		last_level = site->first_level;
		image->has_unnamed_code |= !site->is_named;
		naming->shards[site->shard].steps[site->frame] = step;
		naming->shards[site->shard].images[site->frame] = job->image * 2 + !site->is_named;
	}
}

static int by_identity(const void *a, const void *b)
{
	return cg_identity_compare(&(*(struct cg_named *const *)a)->identity,
				   &(*(struct cg_named *const *)b)->identity);
}

static void order_nodes(struct cg_naming *naming)
{
	UT_VECTOR(struct cg_named *) sorted = {0};
	ut_each (node, &naming->nodes)
		ut_push(&sorted, node);
	ut_sort(&sorted, by_identity);
	for (uint32_t i = 0; i < sorted.count; i++)
		sorted.at[i]->order = i;
	free(sorted.at);
}

static void link_all(struct resolver *resolver)
{
	struct cg_naming *naming = resolver->naming;
	naming->has_domains = naming->profile->has_domains;
	ut_each (image, &naming->images)
		naming->has_domains |= sym_image_record(image->key)->layer == SYM_XEN ||
				       sym_image_record(image->key)->domain;
	ut_each (image, &naming->images)
		image->home = home_of_image(resolver, image->key);
	ut_map_id(&naming->steps, {CG_ALL, CG_ALL, CG_ALL});
	const struct cg_home *nowhere = add_home(resolver, NULL, (struct cg_home){.domain = CG_ALL});
	uint32_t hidden =
		add_node(resolver, nowhere, NULL, (struct cg_label){.text = "[hidden]", .form = CG_GROUP});
	naming->hidden_step = add_step(naming, (struct cg_step_key){hidden, hidden, 0});
	ut_each (job, &resolver->jobs)
		link_sites(resolver, job);
	order_nodes(naming);
}

void cg_resolve(struct cg_naming *naming, const struct cg_profile *profile)
{
	const struct cg_request *request = profile->request;
	*naming = (struct cg_naming){.profile = profile, .has_filters = cg_has_filters(request)};
	naming->shards = ut_alloc(request->jobs, sizeof(*naming->shards));
	struct resolver resolver = {.naming = naming, .request = request};
	gather_sites(&resolver);
	ut_parallel(request->jobs, resolver.jobs.count, label_sites, &resolver);
	link_all(&resolver);
	ut_each (job, &resolver.jobs) {
		cg_labeller_free(&job->labeller);
		free(job->sites.at);
		free(job->levels.at);
	}
	free(resolver.jobs.at);
	ut_map_free(&resolver.homes);
	free(resolver.nodes.slots);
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
