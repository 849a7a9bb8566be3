#include "opstack/history.h"

#include "libutil/sort.h"
#include "libutil/text.h"
#include "opstack/phases.h"
#include "opstack/waits/sites.h"
#include "opstack/waits/standings.h"

/* Phases can begin between the edges of a cell. */
enum { SLICES_A_CELL = 5, NO_FEATURE = UINT8_MAX };

struct node_features {
	uint8_t self, total;
};

/* One thread's sums, of which the first thread's become the whole. */
struct UT_OWN_CACHE_LINES sums {
	struct cg_count *threads;
	struct time_slice *slices;
	uint64_t *weights;
	struct cg_count *nodes; /* for each phase, the selfs and then the totals */
	uint64_t *last_sample;	/* that counted for each node, so that recursion counts once */
	uint64_t sample;
};

struct survey {
	struct history *history;
	size_t slice_count, node_count;
	unsigned jobs, thinning;
	struct node_features *features;
	uint8_t *phase_of_slice;
	struct sums *sums;
	uint8_t *standings; /* with waits, whose selfs are then their sites; or nullptr */
};

/* At least LEAST, and a multiple of the slices. */
static uint64_t round_length(uint64_t least)
{
	static const uint64_t steps[] = {10, 15, 20, 25, 30, 40, 50, 60, 80};
	for (uint64_t scale = 1;; scale *= 10)
		for (size_t i = 0; i < UT_COUNT(steps); i++)
			if (steps[i] * scale >= least)
				return steps[i] * scale;
}

static void lay_out(struct history *history, const struct report *report, size_t most_cells)
{
	const struct cg_selection *selection = report->query->selection;
	const struct cg_measure *measure = report_measure(report);
	ut_each (input, &measure->inputs)
		history->to = UT_MAX(history->to, (*input)->duration - (*input)->lead);
	history->from = selection->has_time ? UT_MIN(selection->from, history->to) : 0;
	history->to = selection->has_time ? UT_MIN(selection->to, history->to) : history->to;
	uint64_t length = history->to - history->from, least = length / most_cells + 1;
	/* A cell that is shorter than a clock's period would show gaps where there are none. */
	if (measure->scale.is_cpu_time)
		least = UT_MAX(least,
			       UT_MIN(report->figures->all->weight / report->figures->all->samples, length));
	history->cell = round_length(least);
	history->cells = length ? (length - 1) / history->cell + 1 : 1;
}

static struct node_features *choose_features(struct report *report)
{
	size_t count = report->figures->nodes.count;
	struct node_features *features =
		memset(ut_alloc(count, sizeof(*features)), NO_FEATURE, count * sizeof(*features));
	struct entries selfs = entries_choose(report, BY_SELF, 0);
	uint8_t used = 0;
	for (; used < (uint8_t)UT_MIN(selfs.shown.count, PHASE_FEATURES / 3); used++)
		features[selfs.shown.at[used].node].self = used;
	for (size_t node = 0; node < count && used < PHASE_FEATURES; node++)
		if (!cg_name_is_unknown(report_node(report, (uint32_t)node)->name))
			features[node].total = used++;
	free(selfs.shown.at);
	return features;
}

static size_t slice_of(const struct survey *survey, uint64_t time)
{
	const struct history *history = survey->history;
	return (size_t)UT_MIN((time - UT_MIN(time, history->from)) / (history->cell / SLICES_A_CELL),
			      survey->slice_count - 1);
}

static bool is_first_time(struct sums *sums, uint32_t node)
{
	bool is_first = sums->last_sample[node] != sums->sample;
	sums->last_sample[node] = sums->sample;
	return is_first;
}

typedef void piece_visitor(const struct survey *survey, const struct cg_visit *visit, size_t slice);

/* A wait lasts as long as it weighs, so each slice that it covers gets a piece. */
static inline void visit_pieces(const struct survey *survey, struct cg_visit *visit, piece_visitor *visitor)
{
	const struct history *history = survey->history;
	if (survey->standings && visit->activity != CG_RUNNING) {
		size_t site =
			standings_find_site(survey->standings, visit->nodes,
					    standings_waker_depth(survey->standings, visit), visit->depth);
		visit->nodes += site;
		visit->depth -= site;
	}
	size_t slice = slice_of(survey, visit->time);
	uint64_t left = visit->count.weight, time = UT_MAX(visit->time, history->from);
	for (; visit->activity != CG_RUNNING && slice + 1 < survey->slice_count; slice++) {
		visit->count.weight = history->from + (slice + 1) * (history->cell / SLICES_A_CELL) - time;
		if (visit->count.weight >= left)
			break;
		visitor(survey, visit, slice);
		left -= visit->count.weight;
		time += visit->count.weight;
	}
	visit->count.weight = left;
	visitor(survey, visit, slice);
}

static inline void add_to_slice(const struct survey *survey, const struct cg_visit *visit, size_t number)
{
	struct sums *sums = &survey->sums[visit->worker];
	struct time_slice *slice = &sums->slices[number];
	sums->sample++;
	cg_add(&slice->all, visit->count);
	if (survey->features[visit->nodes[0]].self != NO_FEATURE)
		slice->features[survey->features[visit->nodes[0]].self] += visit->count.weight;
	for (size_t i = 0; i < visit->depth; i++)
		if (survey->features[visit->nodes[i]].total != NO_FEATURE &&
		    is_first_time(sums, visit->nodes[i]))
			slice->features[survey->features[visit->nodes[i]].total] += visit->count.weight;
}

static void add_to_slices(void *context, struct cg_visit *visit)
{
	const struct survey *survey = context;
	cg_add(&survey->sums[visit->worker].threads[visit->thread], visit->count);
	visit_pieces(survey, visit, add_to_slice);
}

static void cut_into_phases(struct survey *survey, const struct time_slice *slices)
{
	struct history *history = survey->history;
	uint64_t length = history->cell / SLICES_A_CELL;
	ut_u32s starts = find_phases(slices, survey->slice_count);
	for (size_t i = 0; i + 1 < starts.count; i++) {
		struct phase phase = {history->from + starts.at[i] * length,
				      UT_MIN(history->from + starts.at[i + 1] * length, history->to)};
		for (size_t slice = starts.at[i]; slice < starts.at[i + 1]; slice++) {
			survey->phase_of_slice[slice] = (uint8_t)i;
			cg_add(&phase.all, slices[slice].all);
		}
		ut_push(&history->phases, phase);
	}
	free(starts.at);
}

/* The first pass finds the rows and the phases. */
static void find_shape(struct survey *survey, struct report *report)
{
	size_t threads = cg_graph_thread_count(report->graph);
	struct sums *whole = survey->sums;
	for (struct sums *sums = whole; sums < whole + survey->jobs; sums++) {
		sums->threads = ut_alloc(threads, sizeof(*sums->threads));
		sums->slices = ut_alloc(survey->slice_count, sizeof(*sums->slices));
		sums->last_sample = ut_alloc(survey->node_count, sizeof(*sums->last_sample));
	}
	cg_visit_samples(report->graph, survey->thinning, add_to_slices, survey);
	for (const struct sums *sums = whole + 1; sums < whole + survey->jobs; sums++) {
		for (size_t i = 0; i < threads; i++)
			cg_add(&whole->threads[i], sums->threads[i]);
		for (size_t i = 0; i < survey->slice_count; i++) {
			cg_add(&whole->slices[i].all, sums->slices[i].all);
			for (size_t n = 0; n < PHASE_FEATURES; n++)
				whole->slices[i].features[n] += sums->slices[i].features[n];
		}
	}
	survey->history->threads = thread_rows_choose(report, whole->threads, report->threshold);
	cut_into_phases(survey, whole->slices);
}

static inline void add_to_row_and_phase(const struct survey *survey, const struct cg_visit *visit,
					size_t slice)
{
	struct sums *sums = &survey->sums[visit->worker];
	sums->weights[survey->history->threads.of_thread[visit->thread] * survey->history->cells +
		      slice / SLICES_A_CELL] += visit->count.weight;
	struct cg_count *selfs = sums->nodes + survey->node_count * 2 * survey->phase_of_slice[slice];
	sums->sample++;
	cg_add(&selfs[visit->nodes[0]], visit->count);
	for (size_t i = 0; i < visit->depth; i++)
		if (is_first_time(sums, visit->nodes[i]))
			cg_add(&selfs[survey->node_count + visit->nodes[i]], visit->count);
}

static void add_to_rows_and_phases(void *survey, struct cg_visit *visit)
{
	visit_pieces(survey, visit, add_to_row_and_phase);
}

static void fill_in(struct survey *survey, const struct report *report)
{
	struct history *history = survey->history;
	size_t cells = history->threads.rows.count * history->cells,
	       counts = history->phases.count * 2 * survey->node_count;
	struct sums *whole = survey->sums;
	for (struct sums *sums = whole; sums < whole + survey->jobs; sums++) {
		sums->weights = ut_alloc(cells, sizeof(*sums->weights));
		sums->nodes = ut_alloc(counts, sizeof(*sums->nodes));
	}
	cg_visit_samples(report->graph, survey->thinning, add_to_rows_and_phases, survey);
	for (const struct sums *sums = whole + 1; sums < whole + survey->jobs; sums++) {
		for (size_t i = 0; i < cells; i++)
			whole->weights[i] += sums->weights[i];
		for (size_t i = 0; i < counts; i++)
			cg_add(&whole->nodes[i], sums->nodes[i]);
		free(sums->weights);
		free(sums->nodes);
	}
	history->weights = whole->weights;
	history->counts = whole->nodes;
	for (size_t i = 0; i < history->phases.count; i++) {
		history->phases.at[i].selfs = whole->nodes + 2 * i * survey->node_count;
		history->phases.at[i].totals = history->phases.at[i].selfs + survey->node_count;
	}
}

struct history history_create(struct report *report, size_t most_cells, unsigned thinning)
{
	struct history history = {};
	lay_out(&history, report, most_cells);
	size_t slices = (size_t)((history.to - UT_MIN(history.from + 1, history.to)) /
				 (history.cell / SLICES_A_CELL)) +
			1;
	unsigned jobs = cg_graph_jobs(report->graph);
	struct survey survey = {&history,
				slices,
				report->figures->nodes.count,
				jobs,
				thinning,
				choose_features(report),
				ut_alloc(slices, 1),
				ut_alloc_lines(jobs, sizeof(struct sums)),
				report_has_wait_sites(report) ? standings_of_nodes(report) : nullptr};
	find_shape(&survey, report);
	fill_in(&survey, report);
	for (unsigned i = 0; i < jobs; i++) {
		free(survey.sums[i].threads);
		free(survey.sums[i].slices);
		free(survey.sums[i].last_sample);
	}
	free(survey.sums);
	free(survey.features);
	free(survey.standings);
	free(survey.phase_of_slice);
	return history;
}

struct entries phase_hottest(const struct report *report, const struct phase *phase, double threshold)
{
	struct entries hottest = {};
	for (uint32_t node = 0; node < report->figures->nodes.count; node++)
		if (phase->selfs[node].samples &&
		    ut_percent(phase->selfs[node].weight, phase->all.weight) >= threshold)
			ut_push(&hottest.shown, {~phase->selfs[node].weight, node});
	ut_sort_keyed(&hottest.shown);
	return hottest;
}

uint32_t phase_hallmark(const struct report *report, const struct phase *phase)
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

void history_free(struct history *history)
{
	thread_rows_free(&history->threads);
	free(history->weights);
	free(history->counts);
	free(history->phases.at);
}
