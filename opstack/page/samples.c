/* A dataset's samples: a tree of frames, and records that say when and in which thread each chain was seen.
 * A frame is a function, or in one that has a listing, the innermost line or instruction. */
#include <inttypes.h>

#include "libutil/parallel.h"
#include "libutil/text.h"
#include "opstack/page/chains.h"
#include "opstack/page/tracks.h"
#include "opstack/waits/sites.h"
#include "opstack/waits/standings.h"

/* A browser needs about 50 bytes for each. */
enum { MOST_NODES = 16'000'000 };
enum { ROOM_FOR_RECORDS = 1 << 20 };

struct UT_OWN_CACHE_LINES worker {
	ut_u32s chain; /* room for one */
	struct cg_count *threads;
};

struct gatherer {
	struct dataset *dataset;
	const struct cg_graph *graph; /* whose nodes are the frames */
	uint32_t *functions, *outers; /* for each frame; the second is CG_NONE for a function */
	bool has_waits, has_tracks;
	unsigned jobs;
	struct worker *workers;
	struct chain_table *tables;
	struct tally *tallies;
	uint32_t *tracks; /* by thread */
	struct chain_tree tree;
};

static void find_frames(struct gatherer *gatherer)
{
	const struct dataset *dataset = gatherer->dataset;
	bool has_details = dataset->details.graph && !dataset_lacks_stacks(dataset);
	gatherer->graph = has_details ? dataset->details.graph : dataset->report->graph;
	const struct cg_figures *frames = cg_graph_figures(gatherer->graph);
	gatherer->functions = ut_alloc(frames->nodes.count, sizeof(uint32_t));
	gatherer->outers = ut_alloc(frames->nodes.count, sizeof(uint32_t));
	for (uint32_t i = 0; i < frames->nodes.count; i++) {
		const struct cg_node *node = &frames->nodes.at[i];
		gatherer->functions[i] = has_details ? node->parent : i;
		gatherer->outers[i] = node->name->outer ? node->callers.at[0]->caller : CG_NONE;
	}
}

static void add_sample(void *context, struct cg_visit *visit)
{
	const struct gatherer *gatherer = context;
	struct tally_place place = {visit->token, gatherer->has_tracks ? visit->thread : 0, visit->measure,
				    .time = visit->time, visit->early};
	tally_add(&gatherer->tallies[visit->worker], &gatherer->dataset->grid, place, visit->count,
		  gatherer->has_waits);
	if (gatherer->has_tracks)
		cg_add(&gatherer->workers[visit->worker].threads[visit->thread], visit->count);
}

static void add_chain(void *context, struct cg_visit *visit)
{
	const struct gatherer *gatherer = context;
	struct chain_table *table = &gatherer->tables[visit->worker];
	struct page_chain *chain = (void *)ut_reserve(&gatherer->workers[visit->worker].chain,
						      visit->depth + sizeof(*chain) / sizeof(uint32_t));
	uint32_t depth = 0;
	for (size_t i = visit->depth; i--;) {
		depth -= gatherer->outers[visit->nodes[i]] != CG_NONE;
		chain->frames[depth++] = visit->nodes[i];
	}
	visit->token = (uint32_t)(table->chains.count * gatherer->jobs + visit->worker + 1);
	*chain = (struct page_chain){visit->token, visit->activity, depth};
	ut_push(&table->chains,
		ut_arena_copy(&table->arena, chain, sizeof(*chain) + depth * sizeof(*chain->frames)));
	if (!gatherer->dataset->grid.cells)
		add_sample(context, visit);
}

static void gather_all(struct gatherer *gatherer)
{
	size_t threads = cg_graph_thread_count(gatherer->graph);
	for (unsigned i = 0; i < gatherer->jobs; i++) {
		gatherer->workers[i].threads = ut_alloc(threads, sizeof(struct cg_count));
		/* Pages that are never written cost nothing, and growing would copy all. */
		ut_reserve(&gatherer->tallies[i].records,
			   UT_MIN(gatherer->dataset->report->figures->all->samples / gatherer->jobs * 3 / 2,
				  ROOM_FOR_RECORDS));
	}
	if (gatherer->dataset->grid.cells)
		cg_visit_chains_then_samples(gatherer->graph, add_chain, add_sample, gatherer);
	else
		cg_visit_chains(gatherer->graph, add_chain, gatherer);
	for (unsigned i = 1; i < gatherer->jobs; i++)
		for (size_t thread = 0; thread < threads; thread++)
			cg_add(&gatherer->workers->threads[thread], gatherer->workers[i].threads[thread]);
}

static void renumber(void *context, size_t task, unsigned)
{
	const struct gatherer *gatherer = context;
	tally_renumber(&gatherer->tallies[task], gatherer->tree.by_token, gatherer->tracks);
}

static void put_tree(const struct gatherer *gatherer)
{
	const struct chain_tree *tree = &gatherer->tree;
	struct dataset *dataset = gatherer->dataset;
	size_t frames = cg_graph_figures(gatherer->graph)->nodes.count;
	json_number(&dataset->facts, "frameCount", frames);
	json_number(&dataset->facts, "chainCount", tree->chains.count);
	json_number(&dataset->facts, "nodeCount", tree->nodes);
	for (size_t i = 0; i < frames; i++)
		ut_put_varint(&dataset->columns, gatherer->functions[i]);
	for (size_t i = 0; i < frames; i++)
		ut_put_varint(&dataset->columns, gatherer->outers[i] + 1);
	chain_tree_write(tree, &dataset->columns);
}

/* For each chain, how far from its leaf the program's own call is; and that of its waker plus 1, or 0. */
static void put_sites(const struct gatherer *gatherer)
{
	const struct chain_tree *tree = &gatherer->tree;
	UT_AUTO uint8_t *standings = standings_of_nodes(gatherer->dataset->report);
	ut_u32s nodes = {};
	ut_each (chain, &tree->chains) {
		nodes.count = 0;
		for (uint32_t i = (*chain)->depth; i--;)
			ut_push(&nodes, gatherer->functions[(*chain)->frames[i]]);
		size_t wakers =
			standings_waker_depth(standings, &(struct cg_visit){.nodes = nodes.at, nodes.count});
		ut_put_varint(&gatherer->dataset->columns,
			      standings_find_site(standings, nodes.at, wakers, nodes.count));
		ut_put_varint(&gatherer->dataset->columns,
			      wakers ? standings_find_site(standings, nodes.at, 0, wakers - 1) + 1 : 0);
	}
	free(nodes.at);
}

static void put_records(struct gatherer *gatherer)
{
	struct dataset *dataset = gatherer->dataset;
	const struct cg_figures *figures = dataset->report->figures;
	uint64_t periods[CG_COMPARED] = {};
	for (size_t side = 0; side < figures->measures.count; side++)
		if (!figures->measures.at[side].is_weighted)
			periods[side] = figures->all[side].weight / UT_MAX(figures->all[side].samples, 1);
	ut_parallel(gatherer->jobs, gatherer->jobs, renumber, gatherer);
	ut_printf(&dataset->facts, ", \"periods\": [%" PRIu64 ",%" PRIu64 "]", periods[CG_MAIN],
		  periods[CG_BASE]);
	json_number(&dataset->facts, "recordCount",
		    tally_write(gatherer->tallies, gatherer->jobs, periods, &dataset->columns));
}

static void put_all(struct gatherer *gatherer)
{
	struct dataset *dataset = gatherer->dataset;
	const struct time_grid *grid = &dataset->grid;
	ut_printf(&dataset->facts,
		  ", \"grid\": {\"from\": %" PRIu64 ", \"cell\": %" PRIu64 ", \"cells\": %u}", grid->from,
		  grid->cell, grid->cells);
	if (gatherer->has_tracks)
		gatherer->tracks = tracks_add(dataset, gatherer->workers->threads);
	put_tree(gatherer);
	if (report_has_wait_sites(dataset->report))
		put_sites(gatherer);
	put_records(gatherer);
}

static void free_gatherer(struct gatherer *gatherer)
{
	for (unsigned i = 0; i < gatherer->jobs; i++) {
		free(gatherer->workers[i].chain.at);
		free(gatherer->workers[i].threads);
		chain_table_free(&gatherer->tables[i]);
		free(gatherer->tallies[i].records.at);
	}
	chain_tree_free(&gatherer->tree);
	free(gatherer->workers);
	free(gatherer->tables);
	free(gatherer->tallies);
	free(gatherer->functions);
	free(gatherer->outers);
	free(gatherer->tracks);
}

bool dataset_add_samples(struct dataset *dataset, struct ut_error *error)
{
	const struct report *report = dataset->report;
	struct gatherer gatherer = {dataset, .has_waits = report_measure(report)->scale.has_waits,
				    .jobs = cg_graph_jobs(report->graph)};
	gatherer.has_tracks = dataset_has_tracks(dataset);
	gatherer.workers = ut_alloc_lines(gatherer.jobs, sizeof(*gatherer.workers));
	gatherer.tables = ut_alloc_lines(gatherer.jobs, sizeof(*gatherer.tables));
	gatherer.tallies = ut_alloc_lines(gatherer.jobs, sizeof(*gatherer.tallies));
	find_frames(&gatherer);
	gather_all(&gatherer);
	gatherer.tree = chain_tree_create(gatherer.tables, gatherer.jobs,
					  cg_graph_figures(gatherer.graph)->nodes.count);
	bool fits = gatherer.tree.nodes <= MOST_NODES;
	if (fits)
		put_all(&gatherer);
	else
		ut_error_set(error, false,
			     "the call tree has %s nodes, and the limit for a page is %s; choose a part of "
			     "it with time:, tid: or --focus",
			     ut_grouped(gatherer.tree.nodes).text, ut_grouped(MOST_NODES).text);
	free_gatherer(&gatherer);
	return fits;
}
