/* A graph's nodes and arcs, and their amounts, shares and changes. */
#ifndef CG_PUBLIC_FIGURES_H
#define CG_PUBLIC_FIGURES_H

#include "libcg/public/names.h"

struct cg_graph;

struct cg_count {
	uint64_t samples, weight;
};

static inline void cg_add(struct cg_count *sum, struct cg_count count)
{
	sum->samples += count.samples;
	sum->weight += count.weight;
}

struct cg_input {
	const char *path;
	char *format; /* its kind, version and byte order, in words */
	bool has_arcs_only, has_call_chains, has_time;
	bool has_base;	    /* it is a comparison in itself */
	bool is_difference; /* and that of amounts that were added and taken away */
	uint64_t duration;  /* nanoseconds from its first record to its last; 0 if unknown */
	uint64_t lead;	    /* the part of that before its first sample */
	bool has_domains, expects_guests;
	bool has_waits, has_wall, has_wakers;
	bool has_half_switches; /* it tells when threads left a cpu, but not when they came back */
	bool has_summed_waits;	/* which have no times */
	uint64_t made_by;	/* nanoseconds since 1970; 0 if unknown */
	uint32_t longest_chain;
};

enum cg_unit { CG_IN_EVENTS, CG_IN_NANOSECONDS, CG_IN_BYTES };

/* What an event's weights are. */
struct cg_scale {
	enum cg_unit unit;
	bool is_cpu_time;
	bool is_unsampled; /* the input has only amounts, so `samples` are its records, or what it counts */
	bool has_waits;	   /* so that each sample has an activity */
	uint64_t quantum;  /* the weight of a sample as far as noise goes, if the counts do not tell; or 0 */
};

/* Waits are measured, not sampled. They are given the noise that a clock at 1 kHz would have. */
enum { CG_QUANTUM_OF_WAITS = 1'000'000 };

/* One event in one selection. Each array of counts has an element for each measure. */
struct cg_measure {
	const char *event; /* nullptr if no sample was selected */
	const char *title; /* beside others: as the query spells it */
	bool has_named_event;
	struct cg_scale scale;
	unsigned decimals;	  /* weights are in units of 10 to the minus this */
	bool is_weighted;	  /* the samples have different weights */
	bool has_stacks;	  /* rather than arcs alone */
	struct cg_count selected; /* before the filters */
	uint64_t duration;	  /* of the selected time, summed over the inputs; 0 if unknown */
	uint64_t lost;
	double factor; /* in a comparison: from a weight to an amount, which is of one run; or to a share */
	UT_VECTOR(const struct cg_input *) inputs;
};

/* The first measure is the main one. A comparison has just one more. */
enum { CG_MAIN = 0, CG_BASE = 1, CG_COMPARED = 2, CG_MOST_MEASURES = 16 };

struct cg_arc {
	uint32_t caller, callee;
	const struct cg_count *count;
};

struct cg_arc_list {
	const struct cg_arc **at; /* by cg_rank() */
	size_t count;
};

/* Of a figure between the runs of each side, as shares of its mean. */
struct cg_spread {
	struct cg_side_spread {
		float deviation, least, most;
	} of[CG_COMPARED];
};

struct cg_node {
	const struct cg_name *name;
	const struct cg_owner *owner; /* nullptr if the query keeps none apart */
	const struct cg_count *self, *total;
	struct cg_arc_list callers, callees;
	struct cg_spread self_spread, total_spread;
	uint32_t parent;   /* of a detail: its function among the graph's nodes */
	bool is_estimated; /* its total is a bound or an estimate */
};

/* Their order and their values depend only on the samples, not on how those were read. */
struct cg_figures {
	UT_VECTOR(struct cg_measure) measures;
	struct cg_count all[CG_MOST_MEASURES];
	UT_VECTOR(struct cg_node) nodes; /* by cg_rank() of their totals; then any owners' roots */
	UT_VECTOR(struct cg_arc) arcs;	 /* in the order of their callers */
	size_t image_count;
	bool is_comparison;
	bool is_difference; /* a comparison in which shares are of both sides together */
	bool compares_shares, has_runs;
	struct cg_spread spread;   /* of the whole */
	bool is_estimated;	   /* selfs and arcs too, since filters had to guess the stacks */
	bool has_estimated_chains; /* from arcs */
};

const struct cg_figures *cg_graph_figures(const struct cg_graph *graph);

struct cg_detail_options {
	enum cg_grouping by; /* line or instruction */
	const bool *wanted;  /* for each node; nullptr for all */
	/* Then a frame is a chain: its function, its line or instruction, and the lines inlined at that line.
	 * So an arc to a node without an `outer` is a call, and leads to a function. The calls that no line
	 * or instruction makes may be left out. */
	bool is_listing;
	bool ends_in_instructions; /* in a listing by line: the innermost line is the `outer` of those */
};

/* The samples of a graph by function, with the wanted functions in more detail. Each node has a `parent`.
 * The result has no summary, and is to be destroyed before GRAPH. */
struct cg_graph *cg_graph_details(const struct cg_graph *graph, const struct cg_detail_options *options);

/* The percentage of MEASURE that COUNTS[MEASURE] is. */
static inline double cg_share(const struct cg_figures *figures, const struct cg_count *counts,
			      unsigned measure)
{
	uint64_t whole =
		figures->all[measure].weight + (figures->is_difference ? figures->all[!measure].weight : 0);
	return whole ? 100.0 * (double)counts[measure].weight / (double)whole : 0;
}

/* Are both sides times, or sizes, or counts of one event? */
bool cg_have_common_unit(const struct cg_figures *figures);

/* In a comparison: a figure of one SIDE, in a unit that both have. */
static inline double cg_amount(const struct cg_figures *figures, const struct cg_count *counts, unsigned side)
{
	return (double)counts[side].weight * figures->measures.at[side].factor;
}

static inline double cg_growth(const struct cg_figures *figures, const struct cg_count *counts)
{
	return cg_amount(figures, counts, CG_MAIN) - cg_amount(figures, counts, CG_BASE);
}

/* That, in percent of the whole base. With shares, it is in percentage points. */
static inline double cg_change(const struct cg_figures *figures, const struct cg_count *counts)
{
	double whole = cg_amount(figures, figures->all, CG_BASE);
	whole += figures->is_difference || !(whole > 0) ? cg_amount(figures, figures->all, CG_MAIN) : 0;
	return whole > 0 ? 100 * cg_growth(figures, counts) / whole : 0;
}

/* How likely noise alone is to change a figure by as much. SPREAD counts only with runs. */
double cg_chance_of_change(const struct cg_figures *figures, const struct cg_count *counts,
			   struct cg_spread spread);

constexpr double CG_FALSE_ALARMS = 0.05;

/* A report has thousands of figures, so each gets a part of the false alarms, by its share of the samples. */
bool cg_is_significant(const struct cg_figures *figures, const struct cg_count *counts,
		       struct cg_spread spread);

static inline double cg_significant_change(const struct cg_figures *figures, const struct cg_count *counts,
					   struct cg_spread spread)
{
	return cg_is_significant(figures, counts, spread) ? cg_change(figures, counts) : 0;
}

/* What thresholds test: the largest share in any measure. */
static inline double cg_size(const struct cg_figures *figures, const struct cg_count *counts)
{
	double size = 0;
	for (unsigned measure = 0; measure < figures->measures.count; measure++)
		size = UT_MAX(size, cg_share(figures, counts, measure));
	return size;
}

static inline bool cg_has_samples(const struct cg_figures *figures, const struct cg_count *counts)
{
	for (unsigned measure = 0; measure < figures->measures.count; measure++)
		if (counts[measure].samples)
			return true;
	return false;
}

static inline void cg_add_all(const struct cg_figures *figures, struct cg_count *sums,
			      const struct cg_count *counts)
{
	for (unsigned measure = 0; measure < figures->measures.count; measure++)
		cg_add(&sums[measure], counts[measure]);
}

/* The weight by which chains are ordered and drawn. */
static inline uint64_t cg_extent(const struct cg_figures *figures, const struct cg_count *counts)
{
	return counts[CG_MAIN].weight + (figures->is_difference ? counts[CG_BASE].weight : 0);
}

/* A sort key that puts the heaviest, or in a comparison the most changed, first. */
uint64_t cg_rank(const struct cg_figures *figures, const struct cg_count *counts);
/* The same, but changes that are noise come last. */
uint64_t cg_rank_beyond_noise(const struct cg_figures *figures, const struct cg_count *counts,
			      struct cg_spread spread);

/* An arc's counts for showing as shares. Without stacks a recursion counts more than once a sample, so it
 * is capped by its caller's total. */
void cg_cap_arc(const struct cg_figures *figures, const struct cg_arc *arc, struct cg_count *capped);

/* For each node, what reaches it in MEASURE through no arc although it has callers; allocated. Tools that
 * derive totals from arcs need a stand-in caller for that. */
struct cg_count *cg_missing_callers(const struct cg_figures *figures, unsigned measure);
#define CG_STAND_IN "[unrecorded caller]"

/* The main measure's selfs by address, for a query without filters that keeps no owners apart. One address
 * may come several times. */
void cg_visit_addresses(const struct cg_graph *graph,
			void (*visit)(void *context, uint32_t node, uint64_t address, struct cg_count count),
			void *context);

#endif
