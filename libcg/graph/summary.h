/* How far a graph can be trusted: what was lost, damaged, cut short or left unnamed. */
#ifndef CG_GRAPH_SUMMARY_H
#define CG_GRAPH_SUMMARY_H

#include "libcg/query/pass.h"

/* Fills in SUMMARY, and the `selected` and `lost` of the MEASURES. */
void cg_summarise(struct cg_summary *summary, struct cg_measure *measures,
		  const struct cg_prepared *prepared);
void cg_summary_free(struct cg_summary *summary);

#endif
