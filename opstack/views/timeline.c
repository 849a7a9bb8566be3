/* The timeline view: a row for each thread that matters, and then the phases. */
#include "libcli/amount.h"
#include "libutil/sort.h"
#include "opstack/history.h"
#include "opstack/table.h"

enum {
	PAGE_COLUMNS = 100,
	LONGEST_LABEL = 26,
	LEAST_CELLS = 10,
	MOST_CELLS = 150,
	CELLS_A_TICK = 10,
	HOTTEST = 3
};

static const char *const bars[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};

struct timeline {
	struct report *report;
	struct table table;
	struct history history;
	size_t label_width;
	uint64_t busiest_cell; /* of any single thread */
};

static void put_label(struct timeline *timeline, const struct cg_count *count, const char *label)
{
	UT_AUTO char *cut = ut_strdup(label);
	ut_shorten(cut, timeline->label_width);
	table_figure(&timeline->table, count, false);
	table_indent(&timeline->table, 1);
	ut_put_padded(timeline->report->out, cut, timeline->label_width + 1);
}

static void put_axis(struct timeline *timeline)
{
	const struct history *history = &timeline->history;
	struct ut_output line = {0};
	for (size_t cell = 0; cell < history->cells; cell += CELLS_A_TICK) {
		if (line.buffer.count + !!cell > cell)
			continue;
		size_t before = line.buffer.count;
		ut_put_repeated(&line, ' ', cell - before);
		ut_putc(&line, '|');
		ut_put_decimal(&line, history->from + cell * history->cell, 9);
		ut_putc(&line, 's');
		line.buffer.count =
			cell && line.buffer.count > history->cells + 1 ? before : line.buffer.count;
	}
	table_figure_title(&timeline->table, "self");
	ut_put_padded(timeline->report->out, " thread", timeline->label_width + 2);
	ut_write(timeline->report->out, line.buffer.at, line.buffer.count);
	table_end_line(&timeline->table);
	free(line.buffer.at);
}

static uint64_t largest_of(const uint64_t *weights, size_t count)
{
	uint64_t largest = 0;
	for (size_t i = 0; i < count; i++)
		largest = UT_MAX(largest, weights[i]);
	return largest;
}

/* A full bar is one busy thread, or the row's peak if that is more. */
static void put_row(struct timeline *timeline, const struct thread_row *row, const uint64_t *weights)
{
	size_t cells = timeline->history.cells, top = UT_COUNT(bars) - 1;
	double full =
		(double)UT_MAX(timeline->busiest_cell, row->threads > 1 ? largest_of(weights, cells) : 1);
	put_label(timeline, &row->count, row->label);
	while (cells && !weights[cells - 1])
		cells--;
	for (size_t i = 0; i < cells; i++) {
		size_t height = (size_t)(UT_MIN((double)weights[i] / full, 1) * (double)top + 0.5);
		ut_puts(timeline->report->out, bars[weights[i] ? UT_MAX(height, 1) : 0]);
	}
	table_end_line(&timeline->table);
}

static void put_rows(struct timeline *timeline)
{
	const struct history *history = &timeline->history;
	__auto_type rows = &history->threads.rows;
	for (size_t i = 0; i < rows->count; i++)
		if (rows->at[i].threads == 1)
			timeline->busiest_cell =
				UT_MAX(timeline->busiest_cell,
				       largest_of(history->weights + i * history->cells, history->cells));
	if (report_measure(timeline->report)->scale.is_cpu_time)
		timeline->busiest_cell = history->cell;
	UT_AUTO uint64_t *sums = ut_alloc(history->cells, sizeof(*sums));
	for (size_t i = 0; i < rows->count; i++) {
		put_row(timeline, &rows->at[i], history->weights + i * history->cells);
		for (size_t cell = 0; cell < history->cells; cell++)
			sums[cell] += history->weights[i * history->cells + cell];
	}
	if (rows->count > 1)
		put_row(timeline,
			&(struct thread_row){"all", timeline->report->figures->all[CG_MAIN], SIZE_MAX}, sums);
}

static void put_phase_row(struct timeline *timeline)
{
	const struct history *history = &timeline->history;
	put_label(timeline, NULL, "phase");
	size_t phase = 0, marked = SIZE_MAX;
	for (size_t cell = 0; cell < history->cells; cell++) {
		uint64_t middle = history->from + cell * history->cell + history->cell / 2;
		while (phase + 1 < history->phases.count && middle >= history->phases.at[phase].to)
			phase++;
		ut_putc(timeline->report->out, (char)(phase == marked ? '-' : 'A' + phase));
		marked = phase;
	}
	table_end_line(&timeline->table);
}

/* The function that sets the phase apart: most of the phase lies under it, and little of the rest. */
static uint32_t hallmark_of(const struct report *report, const struct phase *phase)
{
	uint32_t best = CG_NONE;
	double most = 40;
	for (uint32_t id = 0; id < report->figures->nodes.count; id++) {
		const struct cg_node *node = report_node(report, id);
		double lead = ut_percent(phase->totals[id].weight, phase->all.weight) -
			      ut_percent(node->total->weight - phase->totals[id].weight,
					 report->figures->all->weight - phase->all.weight);
		if (lead > most && phase->all.weight < report->figures->all->weight &&
		    cg_name_symbol(node->name)) {
			best = id;
			most = lead + 2; /* a caller comes before its callees, and says more */
		}
	}
	return best;
}

static void put_phase_title(struct timeline *timeline, const struct phase *phase)
{
	struct report *report = timeline->report;
	const struct cg_selection *selection = report->query->selection;
	struct ut_output line = {0};
	ut_printf(&line, "%c  time:", (char)('A' + (phase - timeline->history.phases.at)));
	ut_put_decimal(&line, phase->from, 9);
	ut_putc(&line, '-');
	if (phase != &ut_last(&timeline->history.phases) ||
	    (selection->has_time && selection->to == phase->to))
		ut_put_decimal(&line, phase->to, 9);
	if (!phase->all.samples)
		ut_puts(&line, "  no samples");
	else
		ut_printf(&line, "  %s, %.1f%% of all",
			  cli_named_figure(report_measure(report), phase->all).text,
			  ut_percent(phase->all.weight, report->figures->all->weight));
	if (phase->all.samples && phase->to > phase->from && report_measure(report)->scale.is_cpu_time)
		ut_printf(&line, ", %.2f cpus busy",
			  (double)phase->all.weight / (double)(phase->to - phase->from));
	uint32_t hallmark = hallmark_of(report, phase);
	UT_AUTO char *name = hallmark == CG_NONE ? NULL : report_brief_label(report, hallmark, SIZE_MAX);
	if (name && phase->selfs[hallmark].weight < phase->totals[hallmark].weight / 2)
		ut_printf(&line, "; %.0f%% under %s",
			  ut_percent(phase->totals[hallmark].weight, phase->all.weight), name);
	ut_putc(&line, 0);
	table_text(&timeline->table, (const char *)line.buffer.at, STRONG, 0);
	table_end_line(&timeline->table);
	free(line.buffer.at);
}

static void put_phase(struct timeline *timeline, const struct phase *phase)
{
	struct report *report = timeline->report;
	struct entries hottest = {0};
	for (uint32_t node = 0; node < report->figures->nodes.count; node++)
		if (phase->selfs[node].samples && ut_percent(phase->selfs[node].weight, phase->all.weight) >=
							  UT_MAX(report->request->threshold, 0))
			ut_push(&hottest.shown, {~phase->selfs[node].weight, node});
	ut_sort_keyed(&hottest.shown);
	hottest.shown.count = UT_MIN(hottest.shown.count, HOTTEST);
	put_phase_title(timeline, phase);
	struct table table = table_create(report, &hottest);
	ut_each (entry, &hottest.shown) {
		table_part_figure(&table, &phase->selfs[entry->node], &phase->all, false);
		table_place(&table, entry->node);
		UT_AUTO char *name = report_brief_label(report, entry->node, SIZE_MAX);
		table_text(&table, name, PLAIN, 0);
		table_end_line(&table);
	}
	free(hottest.shown.at);
}

bool write_timeline(struct report *report, struct ut_error *error)
{
	(void)error;
	struct timeline timeline = {report, table_create(report, NULL)};
	size_t columns = report->columns ? report->columns : PAGE_COLUMNS,
	       figure = table_figure_width(&timeline.table);
	timeline.label_width = UT_MIN(LONGEST_LABEL, UT_MAX(columns / 4, strlen("thread")));
	size_t room = columns - UT_MIN(columns, figure + timeline.label_width + 3);
	timeline.history = history_create(report, UT_MIN(UT_MAX(room, LEAST_CELLS), MOST_CELLS));
	table_header(report);
	if (!report->options->omits_header)
		put_axis(&timeline);
	put_rows(&timeline);
	put_phase_row(&timeline);
	ut_putc(report->out, '\n');
	if (!report->options->omits_header)
		ut_printf(report->out, "A column is %s. The phases, each with its hottest functions:\n\n",
			  cli_amount(CG_IN_NANOSECONDS, timeline.history.cell, false).text);
	ut_each (phase, &timeline.history.phases)
		put_phase(&timeline, phase);
	history_free(&timeline.history);
	return true;
}
