#include "libcg/node_table.h"

#include "libutil/text.h"

struct home_entry {
	struct {
		const char *title;
		uint32_t layer, domain;
	} key;
	struct cg_home *home;
};

struct node_entry {
	struct {
		uint32_t whole, part; /* the part is CG_ALL without --separate */
	} key;
};

struct cg_node_table {
	struct cg_naming *naming;
	UT_MAP(struct home_entry) homes;
	UT_VECTOR(struct cg_identity) wholes;
	struct ut_index whole_index;
	UT_MAP(struct node_entry) nodes;
};

static struct cg_home *add_home(struct cg_node_table *table, const char *title, struct cg_home home)
{
	struct cg_naming *naming = table->naming;
	struct home_entry *entry =
		ut_map_put(&table->homes, {ut_intern(&naming->strings, title), home.layer, home.domain});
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

static struct cg_home *home_of_image(struct cg_node_table *table, struct sym_image *image)
{
	const struct sym_record *record = sym_image_record(image);
	struct cg_home home = {sym_image_name(image),
			       sym_image_path(image),
			       record->build_id,
			       record->layer,
			       record->domain,
			       !strcmp(record->path, "[unknown]"),
			       0};
	if (!table->naming->has_domains || record->layer == SYM_XEN)
		home.domain = CG_ALL;
	return add_home(table, table->naming->profile->side_count > 1 ? home.name : home.path, home);
}

const struct cg_home *cg_home_of_nodes(struct cg_node_table *table, const struct cg_image *image,
				       const char **name)
{
	const struct sym_record *record = sym_image_record(image->key);
	*name = image->home->name;
	if (table->naming->profile->request->group_by == CG_BY_CLASS)
		return add_home(table, NULL, (struct cg_home){.domain = CG_ALL});
	if (table->naming->profile->request->group_by != CG_BY_DOMAIN)
		return image->home;
	const char *layer = sym_layer_names[record->layer];
	UT_AUTO char *text = table->naming->has_domains ? ut_format("domain %u %s", record->domain, layer)
							: ut_strdup(layer);
	*name = ut_intern(&table->naming->strings, text);
	return add_home(table, NULL,
			(struct cg_home){.layer = record->layer,
					 .domain = table->naming->has_domains ? record->domain : CG_ALL});
}

static uint32_t hash_of(const struct cg_identity *identity)
{
	enum { SMALL_OFFSET = 1 << 12 };
	const struct cg_label *label = &identity->label;
	uint64_t seed = ut_mix(label->offset, (uintptr_t)identity->home);
	/* An address tells functions apart by itself, and names can be long. */
	bool needs_text = label->text && (label->form != CG_FUNCTION || label->offset < SMALL_OFFSET);
	return (uint32_t)ut_hash(label->text, needs_text ? strlen(label->text) : 0, seed);
}

uint32_t cg_add_whole(struct cg_node_table *table, const struct cg_home *home, struct cg_label label)
{
	if (label.form == CG_GROUP)
		label.text = ut_intern(&table->naming->strings, label.text);
	struct cg_identity identity = {home, NULL, label};
	uint32_t hash = hash_of(&identity);
	struct ut_slot *slot = ut_index_find(&table->whole_index, hash, id,
					     !cg_compare_wholes(&table->wholes.at[id], &identity));
	if (!slot->id) {
		ut_index_claim(&table->whole_index, slot, hash, table->wholes.count);
		ut_push(&table->wholes, identity);
	}
	/* Of several builds' or lines' versions of a function, always keep the same one. */
	struct cg_label *known = &table->wholes.at[slot->id - 1].label;
	int order = UT_ORDER(label.address, known->address);
	order = order ? order : ut_compare_text(known->file, label.file);
	if ((order ? order : UT_ORDER(label.line, known->line)) < 0)
		*known = label;
	return slot->id - 1;
}

uint32_t cg_add_step(struct cg_node_table *table, struct cg_step_key wholes, uint32_t part)
{
	__auto_type steps = &table->naming->steps;
	uint32_t node = ut_map_id(&table->nodes, {wholes.node, part});
	uint32_t function =
		wholes.function == wholes.node ? node : ut_map_id(&table->nodes, {wholes.function, part});
	uint32_t alone = ut_map_id(steps, {node, function, 0});
	uint32_t id = wholes.outer ? ut_map_id(steps, {node, function, wholes.outer}) : alone;
	steps->at[alone].alone = steps->at[id].alone = alone;
	return id;
}

struct cg_node_table *cg_node_table_create(struct cg_naming *naming)
{
	struct cg_node_table *table = ut_alloc(1, sizeof(*table));
	table->naming = naming;
	naming->has_domains = naming->profile->has_domains;
	ut_each (image, &naming->images)
		naming->has_domains |= sym_image_record(image->key)->layer == SYM_XEN ||
				       sym_image_record(image->key)->domain;
	ut_each (image, &naming->images)
		image->home = home_of_image(table, image->key);
	ut_map_id(&naming->steps, {CG_ALL, CG_ALL, CG_ALL});
	const struct cg_home *nowhere = add_home(table, NULL, (struct cg_home){.domain = CG_ALL});
	uint32_t hidden =
		cg_add_whole(table, nowhere, (struct cg_label){.text = "[hidden]", .form = CG_GROUP});
	naming->hidden_step = cg_add_step(table, (struct cg_step_key){hidden, hidden, 0}, CG_ALL);
	return table;
}

static int by_whole(const void *a, const void *b, void *wholes)
{
	const struct cg_identity *all = wholes;
	return cg_compare_wholes(&all[*(const uint32_t *)a], &all[*(const uint32_t *)b]);
}

static int by_part(const void *a, const void *b, void *parts)
{
	const struct cg_part *all = parts;
	return cg_compare_parts(&all[*(const uint32_t *)a].key, &all[*(const uint32_t *)b].key);
}

/* The place of each element in the order that COMPARE gives to their numbers. */
static uint32_t *ranks_of(void *elements, size_t count, int (*compare)(const void *, const void *, void *))
{
	UT_AUTO uint32_t *sorted = ut_alloc(count, sizeof(*sorted));
	for (uint32_t i = 0; i < count; i++)
		sorted[i] = i;
	qsort_r(sorted, count, sizeof(*sorted), compare, elements);
	uint32_t *ranks = ut_alloc(count, sizeof(*ranks));
	for (uint32_t i = 0; i < count; i++)
		ranks[sorted[i]] = i;
	return ranks;
}

void cg_node_table_finish(struct cg_node_table *table)
{
	struct cg_naming *naming = table->naming;
	__auto_type parts = &naming->profile->parts;
	UT_AUTO uint32_t *whole_ranks = ranks_of(table->wholes.at, table->wholes.count, by_whole);
	UT_AUTO uint32_t *part_ranks = ranks_of(parts->at, parts->count, by_part);
	ut_reserve(&naming->nodes, table->nodes.count);
	ut_prefault(naming->nodes.at, table->nodes.count * sizeof(*naming->nodes.at));
	ut_each (node, &table->nodes) {
		struct cg_named *named = &naming->nodes.at[naming->nodes.count++];
		bool is_apart = node->key.part != CG_ALL;
		named->identity = table->wholes.at[node->key.whole];
		named->identity.part = is_apart ? &parts->at[node->key.part].key : NULL;
		named->rank = whole_ranks[node->key.whole];
		named->part_rank = is_apart ? part_ranks[node->key.part] : 0;
	}
	ut_map_free(&table->homes);
	ut_map_free(&table->nodes);
	free(table->wholes.at);
	free(table->whole_index.slots);
	free(table);
}
