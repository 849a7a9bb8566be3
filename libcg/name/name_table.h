/* The distinct images, names and locations of a query, each with a number. */
#ifndef CG_NAME_NAME_TABLE_H
#define CG_NAME_NAME_TABLE_H

#include "libcg/cg.h"

/* What a frame is called: one location, or with inlined calls a list of them. */
struct cg_location {
	struct cg_location_key {
		uint32_t name;
		uint32_t function; /* the name that filters test */
		uint32_t outer;	   /* the location that it is inlined into; 0, which is none, ends the list */
	} key;
	uint32_t alone; /* the same location without an outer one */
};

struct cg_image_entry {
	struct {
		const char *title;
		uint32_t layer, domain;
	} key;
	struct cg_image *image;
};

/* Zero what follows `ends_in_instructions`. */
struct cg_name_table {
	const struct cg_query *query;
	bool is_comparison, is_listing, has_domains, matches_builds, ends_in_instructions;

	UT_MAP(struct cg_image_entry) images;
	UT_VECTOR(struct cg_name *) names;
	struct ut_index name_index;
	uint32_t *ranks; /* of the names, by cg_compare_names() */
	UT_MAP(struct cg_location) locations;
	struct ut_pool strings; /* its arena holds the names too */
};

/* It takes the samples of which every frame is hidden. */
enum { CG_HIDDEN_LOCATION = 1 };

void cg_name_table_start(struct cg_name_table *table);
/* Ranks the names. None can be added afterwards. */
void cg_name_table_finish(struct cg_name_table *table);
void cg_name_table_free(struct cg_name_table *table);

static inline uint32_t cg_shown_domain(const struct cg_name_table *table, const struct sym_record *record)
{
	return table->has_domains && record->layer != SYM_XEN ? record->domain : CG_NONE;
}

/* Call for all recorded images before any name is added. It is shown as MODEL, which may be itself. */
struct cg_image *cg_add_image(struct cg_name_table *table, struct sym_image *recorded,
			      struct sym_image *model);
/* The image of RECORDED's names under the grouping, and their text if the grouping takes it from there. */
const struct cg_image *cg_grouped_image(struct cg_name_table *table, const struct cg_recorded_image *recorded,
					const char **text);

uint32_t cg_add_name(struct cg_name_table *table, const struct cg_image *image, struct cg_name name);
uint32_t cg_add_location(struct cg_name_table *table, struct cg_location_key key);

#endif
