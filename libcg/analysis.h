/* The whole pipeline: read -> settle -> select -> resolve -> graph. */
#ifndef CG_ANALYSIS_H
#define CG_ANALYSIS_H

#include "libcg/graph.h"
#include "libcg/problems.h"

struct cg_analysis {
	struct cg_profile *profile;
	struct cg_naming naming;
	struct cg_summary summary;
	struct cg_graph graph;
};

/* Sets up the process for either tool. */
void cg_start_program(void);

/* Prints the error, if any, and ends the process. It returns the exit status instead only under a leak
 * checker: freeing everything would add a tenth to the time of a small report. */
int cg_finish_program(struct ut_error *error);

/* ANALYSIS starts zeroed, and is to be freed on failure too. REQUEST must outlive it. */
bool cg_analyse(struct cg_analysis *analysis, const struct cg_request *request, struct ut_error *error);
void cg_analysis_free(struct cg_analysis *analysis);

/* Prints the notes on standard error. */
void cg_say_notes(const struct cg_analysis *analysis);

#endif
