/* The columns of the text views, their colours, and fitting them to a terminal. */
#ifndef OPSTACK_TABLE_H
#define OPSTACK_TABLE_H

#include "opstack/entries.h"

struct table {
	struct report *report;
	size_t count_width; /* 0 if a terminal has room only for the shares */
	size_t address_width, location_width, image_width;
	size_t used;			/* columns of the line so far */
	const struct cg_count *running; /* with -a: the selfs up to the entry in hand */
};

/* Sizes the columns for ENTRIES; for none, if that is nullptr. */
struct table table_create(struct report *report, const struct entries *entries);

/* Calls PUT for the node of each of the ENTRIES, on all threads. The lines come out in order. */
void table_put_entries(struct table *table, const struct entries *entries,
		       void (*put)(struct table *table, uint32_t node, const void *context),
		       const void *context);

/* The report's header, unless -n. */
void table_header(struct report *report);
/* Says what the threshold left out, unless -n. */
void table_footer(const struct report *report, const struct entries *entries);
void table_rule(struct table *table);

/* With several events: a line that names them above the next COUNT figures. */
void table_event_titles(struct table *table, unsigned count);
void table_figure_title(struct table *table, const char *title);
/* Each event's amount and percent; in a comparison, the change and both sides. nullptr leaves the columns
 * blank.
 */
void table_figure(struct table *table, const struct cg_count *counts, bool is_estimated);
/* The same for a figure that has this SPREAD between runs. */
void table_varying_figure(struct table *table, const struct cg_count *counts, struct cg_spread spread,
			  bool is_estimated);
void table_self(struct table *table, uint32_t node);
void table_total(struct table *table, uint32_t node);
void table_significant_change(struct table *table, const struct cg_count *counts);
/* Each event's amount, and its percentage of WHOLE. */
void table_part_figure(struct table *table, const struct cg_count *part, const struct cg_count *whole,
		       bool is_estimated);
size_t table_figure_width(const struct table *table);
/* Like table_figure(), for an arc, whose share is capped by its caller's. */
void table_arc_figure(struct table *table, const struct cg_arc *arc);
/* With -a: the running total, or unless IS_SHOWN blank columns. */
void table_running_total(struct table *table, bool is_shown);

/* The titles of the address, location, image and name columns, and the end of the line. */
void table_name_titles(struct table *table);
/* A node's address, location and image. */
void table_place(struct table *table, uint32_t node);

enum style { PLAIN, STRONG, FAINT };

/* Adds TEXT to the line; on a terminal, as much as leaves RESERVE columns. */
void table_text(struct table *table, const char *text, enum style style, size_t reserve);
/* The same for the name of a NODE. */
void table_name(struct table *table, uint32_t node, enum style style, size_t reserve);
void table_indent(struct table *table, size_t count);
void table_end_line(struct table *table);

enum { TABLE_BRIEF_NAME = 60 };

/* Ends the line with OPENING and as many of the CALLERS as fit, each after an arrow. */
void table_end_with_callers(struct table *table, const char *opening, const uint32_t *callers, size_t count);

#endif
