#include "opstack/compare/gate.h"

#include <math.h>

#include "opstack/compare/words.h"
#include "opstack/report.h"

struct judge {
	const struct cg_query *query;
	const struct cg_figures *figures;
	double limit; /* percent */
	struct gate *gate;
	double worst;
	char *nearest; /* the growth that came closest, in words */
};

/* Takes over NAME. A growth that is beyond the limit but may be noise passes. */
static void weigh(struct judge *judge, char *name, const struct cg_count *counts, double percent,
		  bool is_significant)
{
	bool fails = is_significant && percent > judge->limit;
	if (!judge->nearest || fails > judge->gate->has_failed ||
	    (fails == judge->gate->has_failed && percent > judge->worst)) {
		UT_AUTO char *figure = compared_figure(judge->figures, counts);
		free(judge->nearest);
		judge->nearest = ut_format(
			"%s %s is %s", name, figure,
			fails ? "beyond"
			      : (percent > judge->limit ? "within the noise, though beyond" : "within"));
		judge->worst = percent;
		judge->gate->has_failed = fails;
	}
	free(name);
}

/* TESTS is how many figures share the false alarms. */
static void weigh_total(struct judge *judge, char *name, const struct cg_count *counts,
			struct cg_spread spread, size_t tests)
{
	double base = cg_amount(judge->figures, counts, CG_BASE);
	weigh(judge, name, counts, base > 0 ? 100 * cg_growth(judge->figures, counts) / base : INFINITY,
	      cg_chance_of_change(judge->figures, counts, spread) < CG_FALSE_ALARMS / (double)tests);
}

static void weigh_functions(struct judge *judge, const ut_words *names)
{
	ut_u32s named = {};
	for (uint32_t i = 0; i < judge->figures->nodes.count; i++)
		if (report_is_named(judge->query, &judge->figures->nodes.at[i], names))
			ut_push(&named, i);
	ut_each (number, &named) {
		const struct cg_node *node = &judge->figures->nodes.at[*number];
		weigh_total(judge, cg_name_spelled(node->name, judge->query, CG_SHORT), node->total,
			    node->total_spread, named.count);
	}
	free(named.at);
}

/* With shares the whole cannot grow, but a function can, by a part of it. */
static void weigh_shares(struct judge *judge)
{
	ut_each (node, &judge->figures->nodes)
		if (cg_has_samples(judge->figures, node->self) &&
		    (!judge->nearest ||
		     cg_change(judge->figures, node->self) > fmin(judge->worst, judge->limit)))
			weigh(judge, cg_name_spelled(node->name, judge->query, CG_SHORT), node->self,
			      cg_change(judge->figures, node->self),
			      cg_is_significant(judge->figures, node->self, node->self_spread));
}

static bool judge_graph(struct judge *judge, const struct options *options, struct ut_error *error)
{
	const struct cg_figures *figures = judge->figures;
	if (!figures->is_comparison || figures->is_difference)
		return ut_fail_usage(
			error, "--fail-above needs two sides; give --base=OLD, or write { OLD } { NEW }");
	const ut_words *names =
		options->kept_entries.count ? &options->kept_entries : &options->request.query.kept_symbols;
	if (names->count)
		weigh_functions(judge, names);
	else if (figures->compares_shares)
		weigh_shares(judge);
	else
		weigh_total(judge, ut_strdup("total"), figures->all, figures->spread, 1);
	if (!judge->nearest)
		return ut_fail_usage(
			error, "--fail-above judges what the grouping makes, and -i names none of that");
	judge->gate->verdict =
		ut_format("Gate %s: %s the limit of %g%%", judge->gate->has_failed ? "failed" : "passed",
			  judge->nearest, judge->limit);
	return true;
}

bool gate_judge(struct gate *gate, const struct options *options, const struct cli_analysis *analysis,
		struct ut_error *error)
{
	if (!options->has_gate)
		return true;
	if (options->has_command_failed)
		return ut_fail(error, "--fail-above cannot judge a run that did not finish");
	/* In some views -i takes the other functions away, and with them the totals. */
	struct cg_query query = options->request.query;
	query.kept_symbols = (ut_words){};
	struct cg_graph *whole = options->request.query.kept_symbols.count
					 ? cg_ask(analysis->profile, &query, error)
					 : nullptr;
	struct judge judge = {&query, cg_graph_figures(whole ? whole : analysis->graph),
			      options->gate_percent, gate};
	bool ok = judge_graph(&judge, options, error);
	free(judge.nearest);
	cg_graph_destroy(whole);
	return ok;
}
