#include "libcg/graph/comparison.h"

#include <math.h>

#include "libcg/model/event_names.h"

bool cg_have_common_unit(const struct cg_figures *figures)
{
	const struct cg_measure *main = &figures->measures.at[CG_MAIN],
				*base = &figures->measures.at[CG_BASE];
	UT_AUTO char *main_kind = cg_event_kind(main->event), *base_kind = cg_event_kind(base->event);
	return main->scale.unit == base->scale.unit &&
	       (main->scale.unit != CG_IN_EVENTS || !strcmp(main_kind, base_kind));
}

void cg_weigh_sides(struct cg_figures *figures)
{
	for (unsigned side = 0; figures->is_comparison && side < CG_COMPARED; side++) {
		struct cg_measure *measure = &figures->measures.at[side];
		double parts =
			pow(10, measure->decimals) * (figures->has_runs ? (double)measure->inputs.count : 1);
		measure->factor =
			1 / (figures->compares_shares ? (double)UT_MAX(figures->all[side].weight, 1) : parts);
	}
}

/* The amount that one sample of a figure stands for; 0 if it is exact. */
static double quantum_of(const struct cg_figures *figures, const struct cg_count *counts, unsigned side)
{
	const struct cg_measure *measure = &figures->measures.at[side];
	struct cg_count count = counts[side].samples ? counts[side] : figures->all[side];
	if (measure->scale.quantum || (measure->scale.is_unsampled && measure->scale.unit != CG_IN_EVENTS))
		return (double)measure->scale.quantum * measure->factor;
	return (double)UT_MAX(count.weight, 1) / (double)UT_MAX(count.samples, 1) * measure->factor;
}

static double surprise(double seen, double expected)
{
	return seen > 0 ? 2 * seen * log(seen / expected) : 0;
}

/* With no change, each sample falls to either side by chance, at the odds of their rates. The likelihood
 * ratio holds for small counts and unequal rates, where the difference over its deviation does not. */
static double chance_by_sampling(const struct cg_figures *figures, const struct cg_count *counts)
{
	double main_quantum = quantum_of(figures, counts, CG_MAIN),
	       base_quantum = quantum_of(figures, counts, CG_BASE);
	main_quantum = main_quantum > 0 ? main_quantum : base_quantum;
	base_quantum = base_quantum > 0 ? base_quantum : main_quantum;
	if (!(main_quantum > 0))
		return fabs(cg_change(figures, counts)) < 1e-9;
	double main = cg_amount(figures, counts, CG_MAIN) / main_quantum,
	       both = main + cg_amount(figures, counts, CG_BASE) / base_quantum;
	double expected = both * base_quantum / (main_quantum + base_quantum);
	if (fabs(main - expected) <= 0.5)
		return 1;
	main += main > expected ? -0.5 : 0.5; /* counts are whole */
	return erfc(sqrt(fmax(surprise(main, expected) + surprise(both - main, both - expected), 0) / 2));
}

/* Of Student's t, on both sides. */
static double tail_of_t(double t, unsigned degrees)
{
	double angle = atan(t / sqrt(degrees)), square = cos(angle) * cos(angle),
	       term = degrees % 2 ? cos(angle) : 1, sum = 0;
	for (unsigned power = degrees % 2; power + 2 <= degrees; power += 2) {
		sum += term;
		term *= square * (power + 1) / (power + 2);
	}
	return 1 - (degrees % 2 ? (angle + sin(angle) * sum) / M_PI_2 : sin(angle) * sum);
}

/* Of one run's amount. Runs that agree by the luck of a few samples do not show that there is no noise. */
static double variance_of(const struct cg_figures *figures, const struct cg_count *counts,
			  struct cg_spread spread, unsigned side)
{
	enum { MOST_LUCK = 4 };
	double mean = cg_amount(figures, counts, side),
	       quantum = quantum_of(figures, counts, side) * (double)figures->measures.at[side].inputs.count;
	return fmax(pow(mean * spread.of[side].deviation, 2),
		    quantum * fmin(fmax(mean, quantum / MOST_LUCK), quantum * MOST_LUCK));
}

/* Welch's test. A side with one run is taken to vary as the other does. */
static double chance_by_runs(const struct cg_figures *figures, const struct cg_count *counts,
			     struct cg_spread spread)
{
	enum { MOST_DEGREES = 200 };
	double variance = 0, doubt = 0;
	for (unsigned side = 0; side < CG_COMPARED; side++) {
		double runs = (double)figures->measures.at[side].inputs.count,
		       others = (double)figures->measures.at[!side].inputs.count;
		double own = variance_of(figures, counts, spread, runs > 1 ? side : !side) / runs;
		variance += own;
		doubt = runs > 1 && others > 1 ? doubt + own * own / (runs - 1)
					       : variance * variance / (runs + others - 2);
	}
	if (!(doubt > 0))
		return fabs(cg_change(figures, counts)) < 1e-9;
	return tail_of_t(fabs(cg_growth(figures, counts)) / sqrt(variance),
			 (unsigned)fmin(fmax(variance * variance / doubt + 0.25, 1), MOST_DEGREES));
}

/* One slow run can hide any change from Welch's test, but not that every run of one side beats every run of
 * the other. This second chance counts double, so that it adds few false alarms. */
static double chance_by_order(const struct cg_figures *figures, const struct cg_count *counts,
			      struct cg_spread spread)
{
	unsigned high = cg_growth(figures, counts) > 0 ? CG_MAIN : CG_BASE, low = !high;
	double gap = cg_amount(figures, counts, high) * spread.of[high].least -
		     cg_amount(figures, counts, low) * spread.of[low].most,
	       chance = 2 * 2;
	for (size_t i = 1; i <= figures->measures.at[high].inputs.count; i++)
		chance *= (double)i / (double)(i + figures->measures.at[low].inputs.count);
	return gap > 2 * quantum_of(figures, counts, high) * (double)figures->measures.at[high].inputs.count
		       ? chance
		       : 1;
}

double cg_chance_of_change(const struct cg_figures *figures, const struct cg_count *counts,
			   struct cg_spread spread)
{
	if (figures->is_difference) /* which has lost what both sides had */
		return counts[CG_MAIN].weight == counts[CG_BASE].weight;
	return figures->has_runs ? fmin(chance_by_runs(figures, counts, spread),
					chance_by_order(figures, counts, spread))
				 : chance_by_sampling(figures, counts);
}

bool cg_is_significant(const struct cg_figures *figures, const struct cg_count *counts,
		       struct cg_spread spread)
{
	double own = cg_amount(figures, counts, CG_MAIN) + cg_amount(figures, counts, CG_BASE),
	       whole = cg_amount(figures, figures->all, CG_MAIN) + cg_amount(figures, figures->all, CG_BASE);
	return own > 0 &&
	       cg_chance_of_change(figures, counts, spread) < CG_FALSE_ALARMS * fmin(own / whole, 1);
}

uint64_t cg_rank(const struct cg_figures *figures, const struct cg_count *counts)
{
	enum { TIE_BITS = 20 };
	if (figures->measures.count == 1)
		return ~counts[CG_MAIN].weight;
	if (!figures->is_comparison)
		return ~((uint64_t)(UT_MIN(cg_share(figures, counts, CG_MAIN), 1e3) * 1e10) << TIE_BITS |
			 (uint64_t)(UT_MIN(cg_size(figures, counts), 100) * 1e4));
	double change = cg_change(figures, counts);
	return ~(uint64_t)(UT_MIN(change < 0 ? -change : change, 1e9) * 1e9 + 0.5);
}

uint64_t cg_rank_beyond_noise(const struct cg_figures *figures, const struct cg_count *counts,
			      struct cg_spread spread)
{
	uint64_t rank = cg_rank(figures, counts);
	return figures->is_comparison && cg_is_significant(figures, counts, spread) ? rank & CG_BEYOND_NOISE
										    : rank;
}
