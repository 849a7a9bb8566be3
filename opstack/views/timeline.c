/* The timeline view: a row for each thread that matters, and then the phases. */
#include "libcli/amount.h"
#include "opstack/history.h"
#include "opstack/table.h"
#include "opstack/waits/thread_states.h"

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
	size_t margin; /* before the figures, to line up with the threads' states */
	size_t label_width;
	uint64_t busiest_cell; /* of any single thread */
};

static void put_name(struct timeline *timeline, const char *label)
{
	UT_AUTO char *cut = ut_strdup(label);
	ut_shorten(cut, timeline->label_width);
	table_indent(&timeline->table, 1);
	ut_put_padded(timeline->report->out, cut, timeline->label_width + 1);
}

static void put_label(struct timeline *timeline, const struct cg_count *count, const char *label)
{
	table_indent(&timeline->table, timeline->margin);
	table_figure(&timeline->table, count, false);
	put_name(timeline, label);
}

static void put_axis(struct timeline *timeline)
{
	const struct history *history = &timeline->history;
	struct ut_output line = {};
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
	put_name(timeline, "thread");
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

static const char *bar_of(uint64_t weight, double full)
{
	size_t top = UT_COUNT(bars) - 1,
	       height = (size_t)(UT_MIN((double)weight / full, 1) * (double)top + 0.5);
	return bars[weight ? UT_MAX(height, 1) : 0];
}

/* A full bar is one busy thread, or the row's peak if that is more. */
static void put_row(struct timeline *timeline, const struct thread_row *row, const uint64_t *weights)
{
	size_t cells = timeline->history.cells;
	double full =
		(double)UT_MAX(timeline->busiest_cell, row->threads > 1 ? largest_of(weights, cells) : 1);
	put_label(timeline, &row->count, row->label);
	while (cells && !weights[cells - 1])
		cells--;
	for (size_t i = 0; i < cells; i++)
		ut_puts(timeline->report->out, bar_of(weights[i], full));
	table_end_line(&timeline->table);
}

static void put_rows(struct timeline *timeline)
{
	const struct history *history = &timeline->history;
	auto rows = &history->threads.rows;
	if (!timeline->report->options->omits_header) {
		table_indent(&timeline->table, timeline->margin);
		table_figure_title(&timeline->table, "self");
		put_axis(timeline);
	}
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

struct state_cells {
	const struct history *history;
	const uint32_t *row_of_thread;
	struct cg_thread_time *cells; /* for each row and cell */
};

static void add_stretch(void *context, struct cg_stretch stretch)
{
	const struct state_cells *states = context;
	const struct history *history = states->history;
	uint64_t from = stretch.time - UT_MIN(stretch.time, history->from),
		 to = ut_add_up_to_most(from, stretch.length);
	for (uint64_t cell = from / history->cell; cell < history->cells && cell * history->cell < to; cell++)
		states->cells[states->row_of_thread[stretch.thread] * history->cells + cell]
			.in[stretch.state]
			.weight +=
			UT_MIN(to, (cell + 1) * history->cell) - UT_MAX(from, cell * history->cell);
}

static const char *sign_of(const struct cg_thread_time *cell)
{
	uint64_t running = cell->in[CG_RUNNING].weight, preempted = cell->in[CG_PREEMPTED].weight,
		 all = thread_time_in_all(cell).weight;
	uint64_t least = all / (2 * (UT_COUNT(bars) - 1));
	if (preempted > running && preempted > least)
		return "▒";
	if (running > least)
		return bar_of(running, (double)all);
	return all ? "·" : " ";
}

static void put_states(struct timeline *timeline)
{
	struct report *report = timeline->report;
	const struct history *history = &timeline->history;
	struct thread_states states = thread_states_create(report);
	UT_AUTO struct cg_thread_time *cells =
		ut_alloc(states.threads.rows.count * history->cells, sizeof(*cells));
	cg_visit_stretches(report->graph, add_stretch,
			   &(struct state_cells){history, states.threads.of_thread, cells});
	size_t gap = timeline->margin + table_figure_width(&timeline->table) - THREAD_TIME_COLUMNS;
	if (!report->options->omits_header) {
		thread_time_put(report->out, nullptr);
		table_indent(&timeline->table, gap);
		put_axis(timeline);
	}
	for (size_t row = 0; row < states.threads.rows.count; row++) {
		thread_time_put(report->out, &states.times[row]);
		table_indent(&timeline->table, gap);
		put_name(timeline, states.threads.rows.at[row].label);
		size_t count = history->cells;
		while (count && !thread_time_in_all(&cells[row * history->cells + count - 1]).weight)
			count--;
		for (size_t cell = 0; cell < count; cell++)
			ut_puts(report->out, sign_of(&cells[row * history->cells + cell]));
		table_end_line(&timeline->table);
	}
	thread_states_free(&states);
}

static void put_phase_row(struct timeline *timeline)
{
	const struct history *history = &timeline->history;
	put_label(timeline, nullptr, "phase");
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

static void put_phase_title(struct timeline *timeline, const struct phase *phase)
{
	struct report *report = timeline->report;
	const struct cg_selection *selection = report->query->selection;
	struct ut_output line = {};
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
	uint32_t hallmark = phase_hallmark(report, phase);
	UT_AUTO char *name = hallmark == CG_NONE ? nullptr : report_brief_label(report, hallmark, SIZE_MAX);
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
	struct entries hottest = phase_hottest(report, phase, UT_MAX(report->request->threshold, 0));
	hottest.shown.count = UT_MIN(hottest.shown.count, HOTTEST);
	put_phase_title(timeline, phase);
	struct table table = table_create(report, &hottest);
	ut_each (entry, &hottest.shown) {
		table_part_figure(&table, &phase->selfs[entry->node], &phase->all, false);
		table_place(&table, entry->node);
		table_name(&table, entry->node, PLAIN, 0);
		table_end_line(&table);
	}
	free(hottest.shown.at);
}

bool write_timeline(struct report *report, struct ut_error *)
{
	struct timeline timeline = {report, table_create(report, nullptr)};
	size_t columns = report->columns ? report->columns : PAGE_COLUMNS,
	       figure = table_figure_width(&timeline.table);
	timeline.label_width = UT_MIN(LONGEST_LABEL, UT_MAX(columns / 4, strlen("thread")));
	timeline.margin = report->thread_times ? UT_MAX(THREAD_TIME_COLUMNS + 1, figure) - figure : 0;
	size_t room = columns - UT_MIN(columns, timeline.margin + figure + timeline.label_width + 3);
	timeline.history = history_create(report, UT_MIN(UT_MAX(room, LEAST_CELLS), MOST_CELLS), 1);
	table_header(report);
	if (!report->thread_times || !report_measure(report)->scale.has_waits)
		put_rows(&timeline);
	if (report->thread_times)
		put_states(&timeline);
	put_phase_row(&timeline);
	ut_putc(report->out, '\n');
	if (!report->options->omits_header)
		ut_printf(report->out, "A column is %s%s. The phases, each with its hottest functions:\n\n",
			  cli_amount(CG_IN_NANOSECONDS, timeline.history.cell, false).text,
			  report->thread_times ? "; █ is running, · blocked and ▒ preempted" : "");
	ut_each (phase, &timeline.history.phases)
		put_phase(&timeline, phase);
	history_free(&timeline.history);
	return true;
}
