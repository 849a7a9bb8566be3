/* What every view is handed, and the names and figures that views share. */
#ifndef OPSTACK_REPORT_H
#define OPSTACK_REPORT_H

#include "libcg/analysis.h"
#include "libutil/text.h"
#include "opstack/options.h"

struct report {
	const struct options *options;
	const struct cg_request *request;
	const struct cg_analysis *analysis;
	const struct cg_graph *graph;
	struct ut_output *out;
	double threshold; /* percent */
	size_t columns;	  /* of the terminal; 0 if the output is none */
	bool has_colour;
	char **labels, **image_labels;
};

void report_init(struct report *report, const struct options *options, const struct cg_analysis *analysis,
		 struct ut_output *out);
void report_free(struct report *report);

static inline const struct cg_node *report_node(const struct report *report, uint32_t node)
{
	return &report->graph->nodes.at[node];
}

/* A node's printable name, with its part if --separate is on. Made when first asked for. */
const char *report_label(struct report *report, uint32_t node);
/* Makes all labels at once, on all threads, for a view that prints them all. */
void report_prepare_labels(struct report *report);
/* An allocated label without parameters and template arguments, of at most LIMIT characters. */
char *report_brief_label(struct report *report, uint32_t node, size_t limit);
/* The printable name of an image, with its domain; empty for none. */
const char *report_image_label(struct report *report, const struct cg_home *home);
/* An allocated `file:line`, or NULL. */
char *report_location(const struct report *report, uint32_t node);

const char *report_event(const struct report *report, unsigned side);
/* Weights are in units of 10 to the minus this. */
unsigned report_decimals(const struct report *report, unsigned side);
/* Do the samples have different periods? Then exports give weights in place of samples. */
bool report_is_weighted(const struct report *report);

/* A node's total, except that the junk callers of broken stacks count for nothing. */
static inline const struct cg_count *report_total(const struct report *report, uint32_t node)
{
	const struct cg_node *entry = report_node(report, node);
	return cg_identity_is_unknown(&entry->is) ? entry->self : entry->total;
}

/* Does the node's total reach the threshold? */
static inline bool report_passes(const struct report *report, uint32_t node)
{
	return cg_size(report->graph, report_node(report, node)->total) >= report->threshold;
}

/* The lines that say what the report is of and how far it can be trusted. Each is printable. */
cg_notes report_header(const struct report *report);

#endif
