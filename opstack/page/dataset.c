#include "opstack/page/dataset.h"

#include <inttypes.h>

#include "libcli/amount.h"

static bool has_one_window(const struct cg_selection *a, const struct cg_selection *b)
{
	return !b || (a->has_time == b->has_time && a->from == b->from && a->to == b->to);
}

struct time_grid dataset_make_grid(const struct report *report)
{
	enum { MANY_SAMPLES = 3'000'000, COARSER = 10 };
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
		return (struct time_grid){};
	/* Where the samples are many, longer cells let more of them share a record. */
	uint64_t most = samples > MANY_SAMPLES ? TALLY_MOST_CELLS / COARSER : TALLY_MOST_CELLS;
	for (unsigned step = 0; (end - grid.from - 1) / grid.cell >= most; step++) /* 1, 2, 5, 10 and so on */
		grid.cell = step % 3 == 1 ? grid.cell / 2 * 5 : grid.cell * 2;
	grid.cells = (uint32_t)((end - grid.from - 1) / grid.cell + 1);
	return grid;
}

unsigned dataset_thinning(const struct dataset *dataset)
{
	enum { ENOUGH = 100000 };
	/* One wait may outweigh all others. */
	if (!dataset->grid.cells || report_measure(dataset->report)->scale.has_waits)
		return 1;
	return (unsigned)(dataset->report->figures->all->samples / ENOUGH);
}

bool dataset_counts_samples(const struct dataset *dataset)
{
	const struct cg_measure *measure = report_measure(dataset->report);
	return !dataset->report->figures->is_comparison && cli_shows_samples(measure) && measure->is_weighted;
}

void dataset_put_figure(struct dataset *dataset, const char *key, const struct cg_count *counts)
{
	if (!counts)
		return;
	json_key(&dataset->facts, key);
	ut_printf(&dataset->facts, "[%" PRIu64 ",%" PRIu64 "]", counts[CG_MAIN].weight,
		  dataset->report->figures->is_comparison ? counts[CG_BASE].weight : counts[CG_MAIN].samples);
}
