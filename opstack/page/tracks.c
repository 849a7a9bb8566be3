#include "opstack/page/tracks.h"

#include <inttypes.h>

#include "libutil/sort.h"
#include "opstack/history.h"
#include "opstack/waits/thread_states.h"

enum { MOST_SINGLE_THREADS = 100, PHASE_CELLS = 60, SAMPLES_FOR_PHASES = 100000 };

static bool has_one_window(const struct cg_selection *a, const struct cg_selection *b)
{
	return !b || (a->has_time == b->has_time && a->from == b->from && a->to == b->to);
}

struct time_grid tracks_make_grid(const struct report *report)
{
	enum { MANY_SAMPLES = 3000000, COARSER = 10 };
	const struct cg_selection *selection = report->query->selection;
	bool has_times = has_one_window(selection, report->query->base) &&
			 cg_graph_thread_count(report->graph) <= TALLY_MOST_THREADS;
	uint64_t end = 0, samples = 0;
	ut_each (measure, &report->figures->measures) {
		samples += report->figures->all[measure - report->figures->measures.at].samples;
		ut_each (input, &measure->inputs) {
			has_times &= (*input)->has_time &&
				     !((*input)->has_summed_waits && measure->scale.has_waits);
			end = UT_MAX(end, (*input)->duration - (*input)->lead + 1);
		}
	}
	struct time_grid grid = {selection->has_time ? selection->from : 0, 1000};
	end = selection->has_time ? UT_MIN(end, selection->to) : end;
	if (!has_times || end <= grid.from + 1)
		return (struct time_grid){0};
	/* Where the samples are many, longer cells let more of them share a record. */
	uint64_t most = samples > MANY_SAMPLES ? TALLY_MOST_CELLS / COARSER : TALLY_MOST_CELLS;
	for (unsigned step = 0; (end - grid.from - 1) / grid.cell >= most; step++) /* 1, 2, 5, 10 and so on */
		grid.cell = step % 3 == 1 ? grid.cell / 2 * 5 : grid.cell * 2;
	grid.cells = (uint32_t)((end - grid.from - 1) / grid.cell + 1);
	return grid;
}

/* What selects the threads of a track on the command line. */
static void put_track(struct dataset *dataset, const struct thread_rows *rows, const struct cg_count *counts,
		      uint32_t row)
{
	struct ut_output *out = &dataset->facts;
	const struct cg_graph *graph = dataset->report->graph;
	ut_u64s tids = {0};
	const char *comm = NULL;
	for (uint32_t i = 0; i < cg_graph_thread_count(graph); i++) {
		const struct cg_owner *thread = cg_graph_thread(graph, i);
		if (!counts[i].samples || rows->of_thread[i] != row)
			continue;
		if (thread->tid != CG_NONE)
			ut_push(&tids, thread->tid);
		comm = rows->rows.at[row].threads == 1 ? thread->comm : NULL;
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

static void put_states(struct dataset *dataset, const struct time_grid *grid, const uint32_t *tracks)
{
	struct states states = {grid};
	cg_visit_stretches(dataset->report->graph, add_stretch, &states);
	tally_renumber(&states.tally, NULL, tracks);
	json_number(&dataset->facts, "stateCount",
		    tally_write(&states.tally, 1, (uint64_t[CG_COMPARED]){0}, &dataset->columns));
	free(states.tally.records.at);
}

static void put_phases(struct dataset *dataset)
{
	struct ut_output *out = &dataset->facts;
	/* A part of many samples shows the phases as well; but one wait may outweigh all others. */
	uint64_t thinning = report_measure(dataset->report)->scale.has_waits
				    ? 1
				    : dataset->report->figures->all->samples / SAMPLES_FOR_PHASES;
	struct history history = history_create(dataset->report, PHASE_CELLS, (unsigned)thinning);
	ut_puts(out, ", \"phases\": [");
	ut_each (phase, &history.phases) {
		json_next(out);
		ut_printf(out, "{\"from\": %" PRIu64, phase->from);
		json_optional(out, "fn", phase_hallmark(dataset->report, phase));
		ut_putc(out, '}');
	}
	ut_putc(out, ']');
	history_free(&history);
}

uint32_t *tracks_add(struct dataset *dataset, const struct time_grid *grid, struct cg_count *counts)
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
	put_states(dataset, grid, tracks);
	put_phases(dataset);
	return tracks;
}
