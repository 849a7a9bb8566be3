/* What every view is handed, and the names and figures that views share. */
#ifndef OPSTACK_REPORT_H
#define OPSTACK_REPORT_H

#include "opstack/options.h"
#include "opstack/short_names.h"

struct report {
	const struct options *options;
	const struct cli_request *request;
	const struct cg_query *query;
	const struct cg_graph *graph;
	const struct cg_figures *figures;
	const struct cg_summary *summary;
	struct ut_output *out;
	double threshold; /* percent */
	size_t columns;	  /* of the terminal; 0 if the output is none */
	bool has_colour;
	struct cg_thread_time *thread_times; /* of the main measure; nullptr if it has no switches */
	const char *verdict;		     /* of the gate, or nullptr */
	struct short_names *short_names;     /* nullptr if the view shows whole names */
	char *_Atomic *labels, *_Atomic *brief_labels, *_Atomic *image_labels;
};

void report_init(struct report *report, const struct options *options, const struct cg_graph *graph,
		 struct ut_output *out);
void report_free(struct report *report);

/* Writes the items from FIRST to before END to a PART, which is the report with an output of its own. */
typedef void report_items_writer(struct report *part, size_t first, size_t end, void *context);
/* Writes COUNT items in order, on all threads. */
void report_put_items(const struct report *report, size_t count, report_items_writer *put, void *context);

static inline const struct cg_node *report_node(const struct report *report, uint32_t node)
{
	return &report->figures->nodes.at[node];
}

static inline const char *report_app(const struct report *report, uint32_t node)
{
	return report_node(report, node)->owner ? report_node(report, node)->owner->app : nullptr;
}

/* A node's printable name, with its owner. Made when first asked for. */
const char *report_label(struct report *report, uint32_t node);
/* Allocated, such as `audio (tid 12)`. */
char *report_owner_label(const struct cg_query *query, const struct cg_owner *owner);
/* Makes all labels at once, on all threads, for a view that prints them all. */
void report_prepare_labels(struct report *report);
/* The label for this view: in those for people, with the short name, and what tells it from its namesakes. */
const char *report_shown_label(struct report *report, uint32_t node);
/* An allocated copy of that, of at most LIMIT columns. */
char *report_brief_label(struct report *report, uint32_t node, size_t limit);
/* The name in that label, for a name of this graph. Allocated, and not yet printable. */
char *report_shown_text(const struct report *report, const struct cg_name *name);
/* Likewise the short name of any name, with nothing to tell it apart. */
char *report_brief_text(const struct report *report, const struct cg_name *name);
/* Is one of the WORDS the node's name, with or without its owner? */
bool report_is_named(const struct cg_query *query, const struct cg_node *node, const ut_words *words);
/* Do -i and -e let it be an entry? */
bool report_lists(const struct report *report, uint32_t node);
/* The printable name of an image, with its domain; empty for none. */
const char *report_image_label(struct report *report, const struct cg_image *image);
/* An allocated `file:line`, or nullptr. */
char *report_location(const struct report *report, uint32_t node);

/* Of two sides; a difference has lost what they had in common. */
static inline bool report_compares(const struct report *report)
{
	return report->figures->is_comparison && !report->figures->is_difference;
}

static inline const struct cg_measure *report_measure(const struct report *report)
{
	return &report->figures->measures.at[CG_MAIN];
}

/* A node's total, except that the junk callers of broken stacks count for nothing. */
static inline const struct cg_count *report_total(const struct report *report, uint32_t node)
{
	const struct cg_node *entry = report_node(report, node);
	return cg_name_is_unknown(entry->name) ? entry->self : entry->total;
}

/* Does the node's total reach the threshold? */
static inline bool report_passes(const struct report *report, uint32_t node)
{
	return cg_size(report->figures, report_node(report, node)->total) >= report->threshold;
}

#endif
