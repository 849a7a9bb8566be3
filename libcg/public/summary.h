/* What a graph is of, and how far it can be trusted. */
#ifndef CG_PUBLIC_SUMMARY_H
#define CG_PUBLIC_SUMMARY_H

#include "libcg/problem_kinds.h"
#include "libcg/public/figures.h"

/* A cause of loss or of missing names. */
struct cg_problem {
	enum cg_problem_kind kind;
	bool is_of_base;
	const char *path;
	const char *message; /* nullptr where the kind says all */
	uint64_t count;
	uint64_t weight; /* of stacks that are not whole, in the main measure; 0 if unknown */
};

/* An image as it was recorded. */
struct cg_recorded_image {
	struct sym_image *key;
	const struct cg_image *shown;
	bool has_unnamed_code;
	bool is_program;		   /* that a process ran */
	unsigned sides;			   /* of a comparison, that use it: a bit for each */
	uint64_t samples, unnamed_samples; /* before the filters, and not of a base */
};

struct cg_summary {
	UT_VECTOR(struct cg_problem) problems; /* those of one kind together, the largest first */
	/* Those that the selected stacks pass through; if there are none, all that were loaded. */
	UT_VECTOR(struct cg_recorded_image) images;
	UT_VECTOR(const struct cg_name *)
	names;			     /* the functions and groups that the filters had to choose from */
	ut_words misses[CG_FILTERS]; /* their words that mean none of those */
	size_t processes;	     /* 0 if the inputs do not tell them apart */
	bool has_call_chains, has_domains;
	bool omits_events; /* that the query lists, since it shows only one */
};

const struct cg_summary *cg_graph_summary(const struct cg_graph *graph);

/* For sym_image_text(). */
uint64_t cg_graph_recorded_by(const struct cg_graph *graph, struct sym_image *image);

/* Samples of one event by one thread on one cpu. Several rows may be of the same. */
struct cg_census_row {
	const struct cg_input *input;
	const char *event;
	const char *event_note; /* how it was sampled, if its period does not say; or nullptr */
	struct sym_image *app;	/* or nullptr */
	const char *comm;	/* or nullptr */
	uint32_t numbers[CG_NUMBER_TAGS];
	uint64_t samples;
	uint64_t selected; /* beside a selection by image, exact only with `wants_census` */
};
typedef UT_VECTOR(struct cg_census_row) cg_census;

/* All that the inputs of MEASURE hold, in no set order. Free `at`. */
cg_census cg_graph_census(const struct cg_graph *graph, unsigned measure);

/* An allocated list of the events in MEASURE's inputs that the graph does not show, with their samples; or
 * nullptr. */
char *cg_graph_other_events(const struct cg_graph *graph, unsigned measure);

#endif
