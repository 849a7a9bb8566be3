#include "opstack/page/dataset.h"

#include <inttypes.h>

#include "libcli/amount.h"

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
