/* The figures of a comparison in words. */
#ifndef OPSTACK_COMPARE_WORDS_H
#define OPSTACK_COMPARE_WORDS_H

#include "libcg/cg.h"
#include "libutil/text.h"

/* A side's amount, or its share; with IS_TIGHT, without a blank. */
struct ut_digits compared_amount(const struct cg_figures *figures, const struct cg_count *counts,
				 unsigned side, bool is_tight);
/* Such as "+850 ms", or "+2.5 points". */
struct ut_digits compared_growth(const struct cg_figures *figures, const struct cg_count *counts,
				 bool is_tight);
/* Allocated, such as "+75% (1.21 s to 2.12 s)". The percentage is of the figure's own base. */
char *compared_figure(const struct cg_figures *figures, const struct cg_count *counts);
/* Just that percentage; or "new". */
struct ut_digits compared_ratio(const struct cg_figures *figures, const struct cg_count *counts);

#endif
