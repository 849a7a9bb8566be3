/* Sampled call graphs. Loading gives a profile that nothing changes afterwards, and each query on it gives
 * a graph. What a graph hands out is read-only, and lives as long as the graph. */
#ifndef CG_CG_H
#define CG_CG_H

#include "libcg/public/chains.h"
#include "libcg/public/summary.h"
#include "libsym/code.h"
#include "libsym/demangle.h"
#include "libsym/source_text.h"

struct cg_profile;

enum cg_address_origin { CG_ORIGIN_UNKNOWN, CG_FROM_FILE, CG_FROM_MAPPING };

struct cg_load_options {
	struct sym_options symbols;
	unsigned jobs;
	enum cg_address_origin
		address_origin;		 /* for inputs that do not say what their addresses count from */
	void (*on_read)(uint64_t bytes); /* called from any thread; may be nullptr */
};

enum { CG_MOST_QUERIES = 16 }; /* one that wants all events counts as three */

/* Is PATH something that cg_load() reads, or knows how to refuse? */
bool cg_is_profile(const char *path);

/* Reads each input of the QUERIES once, and keeps only what they need. The profile also answers any other
 * query that has the selection and the event of one of them, and keeps no more apart. */
struct cg_profile *cg_load(const struct cg_load_options *options, const struct cg_query *const *queries,
			   size_t count, struct ut_error *error);
void cg_profile_destroy(struct cg_profile *profile);

/* A query that selects no sample is no failure: it gives a measure without an event, and no nodes. */
struct cg_graph *cg_ask(const struct cg_profile *profile, const struct cg_query *query,
			struct ut_error *error);
void cg_graph_destroy(struct cg_graph *graph);

const struct cg_profile *cg_graph_profile(const struct cg_graph *graph);
/* For a query that wants all events: those of its selection, the default first. Free `at`. */
ut_words cg_graph_all_events(const struct cg_graph *graph);

#endif
