/* Cures that depend on what else is true of the profile. */
#ifndef CG_GRAPH_CURES_H
#define CG_GRAPH_CURES_H

#include "libcg/query/pass.h"

/* Gives messages to those of SUMMARY's problems that have none, where their kind's own would not apply. */
void cg_fit_cures(struct cg_summary *summary, const struct cg_prepared *prepared);

#endif
