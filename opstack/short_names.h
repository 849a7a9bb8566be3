/* The names that people are shown: short, but different for functions that differ. */
#ifndef OPSTACK_SHORT_NAMES_H
#define OPSTACK_SHORT_NAMES_H

#include "libcg/cg.h"

struct short_names;

/* Functions with a total of at least LEAST percent are told apart from each other, and lighter ones from
 * those. That spares demangling all that a report does not show. */
struct short_names *short_names_create(const struct cg_figures *figures, const struct cg_query *query,
				       double least, unsigned jobs);
void short_names_destroy(struct short_names *names);

/* Allocated, and not yet printable. Several threads may ask at once. */
char *short_names_text(const struct short_names *names, const struct cg_name *name);

/* Cuts LABEL in place to LIMIT columns. Its scopes go first, since they say less than its own name. */
void short_names_cut(char *label, size_t limit);

#endif
