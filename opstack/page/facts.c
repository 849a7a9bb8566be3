/* What a dataset is of, and what opstack has concluded from it. */
#include <math.h>

#include "libcli/amount.h"
#include "opstack/compare/causes.h"
#include "opstack/header.h"
#include "opstack/page/dataset.h"
#include "opstack/waits/screen.h"

static void put_header(struct dataset *dataset)
{
	struct ut_output *out = &dataset->facts;
	size_t first_problem;
	cli_lines lines = header_lines(dataset->report, &first_problem);
	json_key(out, "header");
	ut_putc(out, '[');
	ut_each (line, &lines) {
		json_next(out);
		json_string(out, *line);
	}
	ut_putc(out, ']');
	json_number(out, "firstProblem", first_problem);
	cli_lines_free(&lines);
}

static void put_scale(struct dataset *dataset)
{
	struct ut_output *out = &dataset->facts;
	const struct cg_measure *measure = report_measure(dataset->report);
	dataset_put_figure(dataset, "all", dataset->report->figures->all);
	json_text(out, "unit", cli_unit_name(measure->scale.unit));
	json_number(out, "decimals", measure->decimals);
	json_flag(out, "showsSamples", cli_shows_samples(measure));
	json_flag(out, "countsSamples", dataset_counts_samples(dataset));
	json_flag(out, "isCpuTime", measure->scale.is_cpu_time);
	json_flag(out, "hasWaits", measure->scale.has_waits);
	json_flag(out, "isFiltered", measure->selected.weight != dataset->report->figures->all->weight);
	json_flag(out, "isEstimated", dataset->report->figures->is_estimated);
	json_flag(out, "hasEstimatedChains", dataset->report->figures->has_estimated_chains);
}

/* Two sides whose mean is AMOUNT, and which differ from it by the part GAP. */
static void make_sides(const struct cg_figures *figures, double amount, double gap, struct cg_count *counts)
{
	for (unsigned side = 0; side < CG_COMPARED; side++) {
		struct cg_count all = figures->all[side];
		double weight =
			amount * (side == CG_MAIN ? 1 + gap : 1 - gap) / figures->measures.at[side].factor;
		weight = fmin(weight, 0x1p63);
		counts[side] = (struct cg_count){
			(uint64_t)llround(weight / 2 / (double)UT_MAX(all.weight, 1) * (double)all.samples) *
				2,
			(uint64_t)weight};
	}
}

/* The page does no statistics. For a figure of each weight, it looks up the least gap that is significant. */
static void put_noise(struct ut_output *out, const struct cg_figures *figures)
{
	enum { STEPS = 80, HALVINGS = 16 };
	double whole =
		(cg_amount(figures, figures->all, CG_MAIN) + cg_amount(figures, figures->all, CG_BASE)) / 2;
	json_key(out, "noise");
	ut_putc(out, '[');
	for (int step = 0; step < STEPS; step++) {
		double amount = whole * exp2(-step / 4.0), low = 0, high = 1;
		struct cg_count counts[CG_COMPARED];
		for (int i = 0; i < HALVINGS; i++) {
			make_sides(figures, amount, (low + high) / 2, counts);
			*(cg_is_significant(figures, counts, figures->spread) ? &high : &low) =
				(low + high) / 2;
		}
		make_sides(figures, amount, 0, counts);
		json_next(out);
		ut_printf(out, "[%.0f,%.5f]", (double)counts[CG_MAIN].weight + (double)counts[CG_BASE].weight,
			  high < 1 ? high : 2);
	}
	ut_putc(out, ']');
}

static void put_causes(struct dataset *dataset)
{
	struct ut_output *out = &dataset->facts;
	cause_list causes = report_compares(dataset->report) ? causes_find(dataset->report) : (cause_list){};
	ut_puts(out, ", \"causes\": [");
	ut_each (cause, &causes) {
		json_next(out);
		ut_printf(out, "{\"fn\": %u", cause->node);
		json_optional(out, "caller", cause->caller_count ? cause->callers[0] : CG_NONE);
		json_text(out, "verb", cause_verb(dataset->report, cause));
		dataset_put_figure(dataset, "figure", cause->counts);
		ut_putc(out, '}');
	}
	ut_putc(out, ']');
	free(causes.at);
}

static void put_comparison(struct dataset *dataset)
{
	struct ut_output *out = &dataset->facts;
	const struct cg_figures *figures = dataset->report->figures;
	json_key(out, "comparison");
	ut_printf(out, "{\"factors\": [%.17g,%.17g]", figures->measures.at[CG_MAIN].factor,
		  figures->measures.at[CG_BASE].factor);
	json_flag(out, "isOfShares", figures->compares_shares);
	json_flag(out, "isDifference", figures->is_difference);
	json_flag(out, "hasRuns", figures->has_runs);
	put_noise(out, figures);
	put_causes(dataset);
	ut_putc(out, '}');
}

static void put_arcs(struct dataset *dataset)
{
	struct ut_output *out = &dataset->facts;
	json_key(out, "arcs");
	ut_putc(out, '[');
	ut_each (arc, &dataset->report->figures->arcs) {
		json_next(out);
		ut_printf(out, "{\"caller\": %u", arc->caller);
		json_number(out, "callee", arc->callee);
		dataset_put_figure(dataset, "figure", arc->count);
		ut_putc(out, '}');
	}
	ut_putc(out, ']');
}

/* The page has one row for a function and a reason, which is idle if most of it is. */
static void put_sites(struct dataset *dataset)
{
	struct ut_output *out = &dataset->facts;
	json_key(out, "reasons");
	ut_putc(out, '[');
	for (size_t i = 0; i < CG_ACTIVITIES; i++) {
		json_next(out);
		json_string(out, wait_reasons[i]);
	}
	ut_puts(out, "], \"idleSites\": [");
	ut_each (site, &dataset->sites) {
		bool is_mostly_idle = site->is_idle;
		for (const struct wait_site *other = dataset->sites.at; is_mostly_idle && !other->is_idle;
		     other++)
			is_mostly_idle = other->node != site->node || other->activity != site->activity ||
					 other->count.weight < site->count.weight;
		if (is_mostly_idle) {
			json_next(out);
			ut_printf(out, "[%u,%u]", site->node, site->activity);
		}
	}
	ut_putc(out, ']');
}

void dataset_describe(struct dataset *dataset)
{
	put_header(dataset);
	put_scale(dataset);
	if (dataset->report->figures->is_comparison)
		put_comparison(dataset);
	if (dataset_lacks_stacks(dataset))
		put_arcs(dataset);
	if (report_has_wait_sites(dataset->report))
		put_sites(dataset);
}
