#include "opstack/page/tracks.h"

#include <inttypes.h>

#include "libutil/sort.h"
#include "opstack/waits/thread_states.h"

enum { MOST_SINGLE_THREADS = 100 };

/* What selects the threads of a track on the command line. */
static void put_track(struct dataset *dataset, const struct thread_rows *rows, const struct cg_count *counts,
		      uint32_t row)
{
	struct ut_output *out = &dataset->facts;
	const struct cg_graph *graph = dataset->report->graph;
	ut_u64s tids = {};
	const char *comm = nullptr;
	for (uint32_t i = 0; i < cg_graph_thread_count(graph); i++) {
		const struct cg_owner *thread = cg_graph_thread(graph, i);
		if (!counts[i].samples || rows->of_thread[i] != row)
			continue;
		if (thread->tid != CG_NONE)
			ut_push(&tids, thread->tid);
		comm = rows->rows.at[row].threads == 1 ? thread->comm : nullptr;
	}
	ut_sort_keyed(&tids);
	json_next(out);
	ut_puts(out, "{\"tids\": [");
	ut_each (tid, &tids) {
		json_next(out);
		ut_put_number(out, *tid, 0);
	}
	ut_putc(out, ']');
	json_text(out, "comm", comm);
	json_text(out, "label", rows->rows.at[row].label);
	ut_putc(out, '}');
	free(tids.at);
}

struct states {
	const struct time_grid *grid;
	struct tally tally;
};

static void add_stretch(void *context, struct cg_stretch stretch)
{
	struct states *states = context;
	tally_add(&states->tally, states->grid,
		  (struct tally_place){
			  .thread = stretch.thread, .activity = stretch.state, stretch.time, stretch.early},
		  (struct cg_count){0, stretch.length}, true);
}

static void put_states(struct dataset *dataset, const uint32_t *tracks)
{
	struct states states = {&dataset->grid};
	cg_visit_stretches(dataset->report->graph, add_stretch, &states);
	tally_renumber(&states.tally, nullptr, tracks);
	json_number(&dataset->facts, "stateCount",
		    tally_write(&states.tally, 1, (uint64_t[CG_COMPARED]){}, &dataset->columns));
	free(states.tally.records.at);
}

static void put_phases(struct dataset *dataset)
{
	struct ut_output *out = &dataset->facts;
	ut_puts(out, ", \"phases\": [");
	ut_each (phase, &dataset->history.phases) {
		json_next(out);
		ut_printf(out, "{\"from\": %" PRIu64, phase->from);
		json_optional(out, "fn", phase_hallmark(dataset->report, phase));
		ut_putc(out, '}');
	}
	ut_putc(out, ']');
}

uint32_t *tracks_add(struct dataset *dataset, struct cg_count *counts)
{
	struct report report = *dataset->report;
	struct options options = *report.options; /* --nodes and -t are for the graph */
	options.has_nodes = true;
	options.nodes = MOST_SINGLE_THREADS;
	report.options = &options;
	report.request = &options.request;
	for (size_t i = 0; report.thread_times && i < cg_graph_thread_count(report.graph); i++)
		counts[i] = (struct cg_count){counts[i].samples +
						      thread_time_in_all(&report.thread_times[i]).samples,
					      report.thread_times[i].in[CG_RUNNING].weight};
	size_t threads = 0;
	for (size_t i = 0; i < cg_graph_thread_count(report.graph); i++)
		threads += counts[i].samples > 0;
	options.request.threshold = threads > MOST_SINGLE_THREADS ? 100.0 / MOST_SINGLE_THREADS : 0;
	struct thread_rows rows = thread_rows_choose(&report, counts, options.request.threshold);
	ut_puts(&dataset->facts, ", \"tracks\": [");
	for (uint32_t row = 0; row < rows.rows.count; row++)
		put_track(dataset, &rows, counts, row);
	ut_putc(&dataset->facts, ']');
	uint32_t *tracks = ut_copy(rows.of_thread, cg_graph_thread_count(report.graph) * sizeof(*tracks));
	thread_rows_free(&rows);
	put_states(dataset, tracks);
	put_phases(dataset);
	return tracks;
}
