#include "libcg/model/profile.h"

#include "libutil/file.h"

struct cg_profile *cg_profile_create(const struct cg_load_options *options)
{
	struct cg_profile *profile = ut_alloc(1, sizeof(*profile));
	profile->options = *options;
	profile->options.symbols.jobs = options->jobs;
	profile->shards = ut_alloc_lines(options->jobs, sizeof(*profile->shards));
	pthread_mutex_init(&profile->lock, nullptr);
	return profile;
}

void cg_profile_destroy(struct cg_profile *profile)
{
	if (!profile)
		return;
	cg_each_shard (shard, profile)
		cg_shard_free(shard);
	ut_each (input, &profile->inputs)
		free(input->format);
	ut_each (scope, &profile->scopes)
		free(scope->inputs.at);
	ut_each (rooted, &profile->catalogs)
		sym_catalog_destroy(rooted->catalog);
	ut_map_free(&profile->problems);
	ut_map_free(&profile->input_events);
	ut_pool_free(&profile->strings);
	ut_pool_free(&profile->event_keys);
	free(profile->options.symbols.named_files.at);
	free(profile->shards);
	free(profile->spans.sums.at);
	free(profile->spans.log.at);
	free(profile->scopes.at);
	free(profile->inputs.at);
	free(profile->catalogs.at);
	free(profile->events.at);
	free(profile);
}

const char *cg_profile_intern(struct cg_profile *profile, const char *text, size_t length)
{
	pthread_mutex_lock(&profile->lock);
	const char *interned = ut_pool_put(&profile->strings, text, length)->text;
	pthread_mutex_unlock(&profile->lock);
	return interned;
}

const char *cg_profile_intern_text(struct cg_profile *profile, const char *text)
{
	return text ? cg_profile_intern(profile, text, strlen(text)) : nullptr;
}

uint64_t cg_image_recorded_by(const struct cg_profile *profile, struct sym_image *image)
{
	uint64_t inputs = sym_image_inputs(image), earliest = 0;
	for (size_t i = 0; i < profile->inputs.count; i++)
		if (!inputs || inputs & cg_input_bit(i))
			earliest = ut_earlier_time(earliest, profile->inputs.at[i].made_by);
	return earliest;
}

struct sym_catalog *cg_profile_catalog(struct cg_profile *profile, const char *default_root,
				       struct ut_error *error)
{
	struct sym_options options = profile->options.symbols;
	options.root = cg_profile_intern_text(profile, options.root ? options.root : default_root);
	struct sym_catalog *catalog = nullptr;
	ut_each (rooted, &profile->catalogs)
		catalog = rooted->root == options.root ? rooted->catalog : catalog;
	if (!catalog && (catalog = sym_catalog_create(&options, error)))
		ut_push(&profile->catalogs, {options.root, catalog});
	if (catalog)
		sym_catalog_set_input(catalog, cg_input_bit(profile->inputs.count - 1));
	return catalog;
}
