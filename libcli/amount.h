/* Figures in words, each with its unit. */
#ifndef CLI_AMOUNT_H
#define CLI_AMOUNT_H

#include "libcg/cg.h"
#include "libutil/text.h"

/* Such as "68.5 ms" or "81.0 MiB", to three digits; with IS_TIGHT, without the blank. A count of events is
 * given whole. */
struct ut_digits cli_amount(enum cg_unit unit, uint64_t weight, bool is_tight);

/* Do views show a measure's samples? Otherwise they show its weights, as amounts. */
static inline bool cli_shows_samples(const struct cg_measure *measure)
{
	return measure->scale.unit == CG_IN_EVENTS && !measure->scale.is_unsampled;
}

/* What one of the measure's samples is called. */
const char *cli_sample_noun(const struct cg_measure *measure);
/* Is what it has lost more than samples? The kernel counts lost switches among the samples of an event. */
bool cli_loses_records(const struct cg_measure *measure);

/* The figure that views show: "1,234", or an amount. */
struct ut_digits cli_figure(const struct cg_measure *measure, struct cg_count count);
/* The same, but samples are called so. */
struct ut_digits cli_named_figure(const struct cg_measure *measure, struct cg_count count);
/* COUNTS[CG_MAIN] less COUNTS[CG_BASE], with its sign. */
struct ut_digits cli_net_amount(const struct cg_measure *measure, const struct cg_count *counts,
				bool is_tight);

/* For the JSON and for exports. */
const char *cli_unit_name(enum cg_unit unit);

#endif
