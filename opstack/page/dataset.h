/* What the page has of one graph: facts in JSON, and columns of numbers. data.js reads both. */
#ifndef OPSTACK_PAGE_DATASET_H
#define OPSTACK_PAGE_DATASET_H

#include "opstack/details.h"
#include "opstack/history.h"
#include "opstack/json_text.h"
#include "opstack/page/tally.h"
#include "opstack/waits/sites.h"

struct dataset {
	struct report *report;
	struct time_grid grid;
	wait_sites sites;	/* if it has any */
	struct history history; /* if it has tracks; else zero */
	struct details details; /* of the functions that have listings; or zero */
	struct ut_output facts; /* an open object, to which each part adds its members */
	struct ut_output columns;
	struct ut_pool *quoted; /* the files whose text is in it */
};

/* It has no cells if there are no times, or if the sides of a comparison are of different ones. */
struct time_grid dataset_make_grid(const struct report *report);
/* For what has no figures of its own, and looks the same in a part of the samples. */
unsigned dataset_thinning(const struct dataset *dataset);

/* One for each thread. A comparison has only its two sides. */
static inline bool dataset_has_tracks(const struct dataset *dataset)
{
	return dataset->grid.cells && !dataset->report->figures->is_comparison;
}

/* Then sums of the chains are only estimates, and the page is given the graph's own figures too. */
static inline bool dataset_lacks_stacks(const struct dataset *dataset)
{
	const struct cg_figures *figures = dataset->report->figures;
	return !figures->measures.at->has_stacks || !ut_last(&figures->measures).has_stacks;
}

/* Does the page show samples that it cannot tell from their weights? */
bool dataset_counts_samples(const struct dataset *dataset);
/* What the page adds up: the weight, and then the base's weight or the samples. COUNTS may be nullptr. */
void dataset_put_figure(struct dataset *dataset, const char *key, const struct cg_count *counts);

void dataset_describe(struct dataset *dataset);
void dataset_add_functions(struct dataset *dataset);
/* Makes the details. */
void dataset_add_listings(struct dataset *dataset);
void dataset_add_drawing(struct dataset *dataset);
/* Fails if the stacks are too many for a page. */
bool dataset_add_samples(struct dataset *dataset, struct ut_error *error);

#endif
