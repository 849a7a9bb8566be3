#include "libcg/name/name_table.h"

#include "libcg/name/name.h"
#include "libutil/sort.h"
#include "libutil/text.h"

static struct cg_image *add_image(struct cg_name_table *table, const char *title, struct cg_image image)
{
	struct cg_image_entry *entry =
		ut_map_put(&table->images, {ut_intern(&table->strings, title), image.layer, image.domain});
	struct cg_image *known = entry->image;
	if (!known) {
		image.number = (uint32_t)(entry - table->images.at);
		return entry->image = ut_copy(&image, sizeof(image));
	}
	/* Whichever comes first, the result must be the same. */
	known->has_layer |= image.has_layer;
	if (ut_compare_text(known->build_id, image.build_id))
		known->build_id = nullptr;
	int order = ut_compare_text(image.path, known->path);
	if ((order ? order : ut_compare_text(image.name, known->name)) < 0) {
		known->path = image.path;
		known->name = image.name;
	}
	return known;
}

struct cg_image *cg_add_image(struct cg_name_table *table, struct sym_image *recorded,
			      struct sym_image *model)
{
	const struct sym_record *record = sym_image_record(model);
	struct cg_image image = {.name = sym_image_name(model),
				 .path = sym_image_path(model),
				 .build_id = sym_image_record(recorded)->build_id,
				 .layer = record->layer,
				 .domain = cg_shown_domain(table, record),
				 .has_layer = true,
				 .is_unknown = !strcmp(record->path, "[unknown]"),
				 .is_generated = !strcmp(sym_image_path(model), SYM_GENERATED_PATH)};
	return add_image(table, image.path, image);
}

static const struct cg_image *no_image(struct cg_name_table *table)
{
	return add_image(table, nullptr, (struct cg_image){.domain = CG_NONE});
}

const struct cg_image *cg_grouped_image(struct cg_name_table *table, const struct cg_recorded_image *recorded,
					const char **text)
{
	const struct sym_record *record = sym_image_record(recorded->key);
	*text = recorded->shown->name;
	enum cg_grouping grouping = table->query->group_by;
	if (grouping == CG_BY_CLASS || cg_groupings[grouping].is_by_owner)
		return no_image(table);
	if (grouping != CG_BY_DOMAIN && grouping != CG_BY_LAYER)
		return recorded->shown;
	bool has_domain = table->has_domains && grouping == CG_BY_DOMAIN;
	const char *layer = sym_layer_names[record->layer];
	UT_AUTO char *title =
		has_domain ? ut_format("domain %u %s", record->domain, layer) : ut_strdup(layer);
	*text = ut_intern(&table->strings, title);
	return add_image(table, nullptr,
			 (struct cg_image){.layer = record->layer,
					   .domain = has_domain ? record->domain : CG_NONE,
					   .has_layer = true});
}

static uint32_t hash_of(const struct cg_name *name)
{
	enum { SMALL_OFFSET = 1 << 12 };
	uint64_t seed = ut_mix(name->offset + (uintptr_t)name->outer,
			       (uintptr_t)name->image + (uintptr_t)name->function);
	/* An address tells functions apart by itself, and names can be long. */
	bool needs_text = name->text && name->form != CG_INSTRUCTION &&
			  (name->form != CG_FUNCTION || name->offset < SMALL_OFFSET);
	return (uint32_t)ut_hash(name->text, needs_text ? strlen(name->text) : 0, seed);
}

uint32_t cg_add_name(struct cg_name_table *table, const struct cg_image *image, struct cg_name name)
{
	name.image = image;
	if (name.form == CG_GROUP)
		name.text = ut_intern(&table->strings, name.text);
	uint32_t hash = hash_of(&name);
	struct ut_slot *slot =
		ut_index_find(&table->name_index, hash, id, !cg_compare_names(table->names.at[id], &name));
	if (!slot->id) {
		ut_index_claim(&table->name_index, slot, hash, table->names.count);
		ut_push(&table->names, ut_arena_copy(&table->strings.arena, &name, sizeof(name)));
	}
	/* Of several builds' or lines' versions of a function, always keep the same one. */
	struct cg_name *known = table->names.at[slot->id - 1];
	int order = UT_ORDER(name.address, known->address);
	order = order ? order : UT_ORDER(name.symbol_address, known->symbol_address);
	order = order ? order : ut_compare_text(known->file, name.file);
	if ((order ? order : UT_ORDER(name.line, known->line)) < 0)
		*known = name;
	return slot->id - 1;
}

uint32_t cg_add_location(struct cg_name_table *table, struct cg_location_key key)
{
	uint32_t alone = ut_map_id(&table->locations, {key.name, key.function, 0});
	uint32_t id = key.outer ? ut_map_id(&table->locations, key) : alone;
	table->locations.at[alone].alone = table->locations.at[id].alone = alone;
	return id;
}

void cg_name_table_start(struct cg_name_table *table)
{
	ut_map_id(&table->locations, {CG_NONE, CG_NONE, CG_NONE});
	uint32_t hidden =
		cg_add_name(table, no_image(table), (struct cg_name){.text = "[hidden]", .form = CG_GROUP});
	cg_add_location(table, (struct cg_location_key){hidden, hidden, 0});
}

static int by_name(const void *a, const void *b)
{
	return cg_compare_names(*(struct cg_name *const *)a, *(struct cg_name *const *)b);
}

void cg_name_table_finish(struct cg_name_table *table)
{
	table->ranks = ut_ranks(table->names.at, table->names.count, sizeof(struct cg_name *), by_name);
	free(table->name_index.slots);
	table->name_index.slots = nullptr;
}

void cg_name_table_free(struct cg_name_table *table)
{
	ut_each (entry, &table->images)
		free(entry->image);
	ut_map_free(&table->images);
	ut_map_free(&table->locations);
	ut_pool_free(&table->strings);
	free(table->names.at);
	free(table->ranks);
}
