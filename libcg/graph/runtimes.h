/* Advice that fits the runtimes in a profile. */
#ifndef CG_GRAPH_RUNTIMES_H
#define CG_GRAPH_RUNTIMES_H

#include "libcg/cg.h"

/* SUMMARY has its images and its other problems. */
void cg_advise_on_runtimes(struct cg_summary *summary);

#endif
