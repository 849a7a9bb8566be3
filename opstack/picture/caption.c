#include "opstack/picture/caption.h"

#include <math.h>

#include "libcli/amount.h"
#include "opstack/compare/words.h"

enum { SMALLEST_FONT = 13, LARGEST_FONT = 17, NAME_LETTERS = 36 };

char *caption_figure(const struct cg_figures *figures, const struct cg_count *counts,
		     const struct cg_count *shares, bool is_estimated)
{
	const char *mark = is_estimated ? "~" : "";
	const struct cg_measure *measures = figures->measures.at;
	struct ut_digits main = cli_figure(&measures[CG_MAIN], counts[CG_MAIN]);
	if (!figures->is_comparison)
		return ut_format("%s%.1f%% (%s)", mark, cg_share(figures, shares, CG_MAIN), main.text);
	if (figures->is_difference)
		return ut_format("%s%+.1f%% (%s)", mark, cg_change(figures, shares),
				 cli_net_amount(measures, counts, false).text);
	if (!figures->compares_shares)
		return ut_format("%s%+.1f%% (%s to %s)", mark, cg_change(figures, shares),
				 compared_amount(figures, shares, CG_BASE, false).text,
				 compared_amount(figures, shares, CG_MAIN, false).text);
	return ut_format("%s%+.1f: %.1f%% to %.1f%% (%s to %s)", mark, cg_change(figures, shares),
			 cg_share(figures, shares, CG_BASE), cg_share(figures, shares, CG_MAIN),
			 cli_figure(&measures[CG_BASE], counts[CG_BASE]).text, main.text);
}

double caption_heat(const struct cg_figures *figures, const struct cg_count *counts, struct cg_spread spread)
{
	return figures->is_comparison ? cg_significant_change(figures, counts, spread)
				      : cg_share(figures, counts, CG_MAIN);
}

double caption_hottest(const struct cg_figures *figures)
{
	double hottest = 0.01;
	ut_each (node, &figures->nodes)
		hottest = UT_MAX(hottest, fabs(caption_heat(figures, node->self, node->self_spread)));
	return hottest;
}

static char *describe_node(const struct report *report, uint32_t id)
{
	const struct cg_figures *figures = report->figures;
	const struct cg_node *node = report_node(report, id);
	UT_AUTO char *location = report->query->wants_locations ? report_location(report, id) : nullptr,
		     *total = caption_figure(figures, report_total(report, id), report_total(report, id),
					     node->is_estimated),
		     *self = caption_figure(figures, node->self, node->self, figures->is_estimated);
	char *text = nullptr;
	if (location)
		ut_append(&text, "%s\n", location);
	ut_append(&text, "total %s", total);
	if (cg_size(figures, node->self) > 0)
		ut_append(&text, "\nself %s", self);
	return text;
}

/* Cuts it off the end of the node's LABEL, and returns it allocated. */
static char *take_owner(const struct report *report, const struct cg_node *node, char *label)
{
	UT_AUTO char *name = report_brief_text(report, node->name);
	char *start = node->owner && node->name->form != CG_OWNER && strlen(name) < strlen(label)
			      ? strstr(label + strlen(name), " {")
			      : nullptr;
	char *owner = ut_strdup(start ? start : "");
	ut_shorten(owner, NAME_LETTERS);
	if (start)
		*start = 0;
	return owner;
}

/* A line or an instruction is followed by its function, and needs both. */
static char *abridge(const struct cg_name *name, const char *label)
{
	char *text = ut_strdup(label);
	if (name->function)
		ut_shorten(text, (size_t)2 * NAME_LETTERS);
	else
		short_names_cut(text, NAME_LETTERS);
	return text;
}

struct caption caption_create(struct report *report, uint32_t id, double hottest)
{
	const struct cg_node *node = report_node(report, id);
	double part = caption_heat(report->figures, node->self, node->self_spread) / hottest;
	UT_AUTO char *label = report_brief_label(report, id, SIZE_MAX);
	char *owner = take_owner(report, node, label);
	return (struct caption){abridge(node->name, label), owner, describe_node(report, id),
				copysign(sqrt(fabs(part)), part),
				round(SMALLEST_FONT + (LARGEST_FONT - SMALLEST_FONT) * fabs(part))};
}

void caption_free(struct caption *caption)
{
	free(caption->name);
	free(caption->owner);
	free(caption->figures);
}
