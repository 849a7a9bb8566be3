#include "opstack/compare/words.h"

#include <math.h>
#include <stdio.h>

#include "libcli/amount.h"

/* A mean may have a fraction, and cycles have a dozen digits. */
static struct ut_digits count_in_words(double count, bool is_tight)
{
	static const char prefixes[] = "kMGTPE";
	struct ut_digits words;
	if (count >= 1e7) {
		int power = (int)(log10(count * 1.0005) / 3);
		snprintf(words.text, sizeof(words.text), "%#.3g", count / pow(1000, power));
		char *end = strchr(words.text, 0);
		end -= end[-1] == '.';
		memcpy(end, (char[]){prefixes[UT_MIN(power, 6) - 1], 0}, 2);
	} else if (count < 99.95 && fabs(count - round(count)) > 1e-9) {
		snprintf(words.text, sizeof(words.text), "%.3g", count);
	} else {
		words = cli_amount(CG_IN_EVENTS, (uint64_t)(count + 0.5), is_tight);
	}
	return words;
}

static struct ut_digits in_words(const struct cg_figures *figures, double amount, const char *of_shares,
				 bool is_tight)
{
	enum cg_unit unit = figures->measures.at->scale.unit;
	struct ut_digits words;
	if (figures->compares_shares)
		snprintf(words.text, sizeof(words.text), "%.1f%s", 100 * amount, of_shares);
	else
		words = unit == CG_IN_EVENTS
				? count_in_words(amount, is_tight)
				: cli_amount(unit, (uint64_t)(fmin(amount, 0x1p63) + 0.5), is_tight);
	return words;
}

struct ut_digits compared_amount(const struct cg_figures *figures, const struct cg_count *counts,
				 unsigned side, bool is_tight)
{
	return in_words(figures, cg_amount(figures, counts, side), "%", is_tight);
}

struct ut_digits compared_growth(const struct cg_figures *figures, const struct cg_count *counts,
				 bool is_tight)
{
	double growth = cg_growth(figures, counts);
	struct ut_digits size = in_words(figures, fabs(growth), is_tight ? "" : " points", is_tight), words;
	stpcpy(stpcpy(words.text, !strcmp(size.text, "0") ? "" : (growth < 0 ? "-" : "+")), size.text);
	return words;
}

struct ut_digits compared_ratio(const struct cg_figures *figures, const struct cg_count *counts)
{
	struct ut_digits words = {"new"};
	double base = cg_amount(figures, counts, CG_BASE);
	if (!counts[CG_BASE].weight && counts[CG_MAIN].weight)
		return words;
	double tenths = base > 0 ? round(fmin(cg_growth(figures, counts) / base, 1e15) * 1000) + 0.0 : 0;
	snprintf(words.text, sizeof(words.text), "%+.*f%%", fabs(tenths) < 1e4 && fabs(fmod(tenths, 10)) > 0,
		 tenths / 10);
	return words;
}

char *compared_figure(const struct cg_figures *figures, const struct cg_count *counts)
{
	return ut_format("%s (%s to %s)",
			 figures->compares_shares ? compared_growth(figures, counts, false).text
						  : compared_ratio(figures, counts).text,
			 compared_amount(figures, counts, CG_BASE, false).text,
			 compared_amount(figures, counts, CG_MAIN, false).text);
}
