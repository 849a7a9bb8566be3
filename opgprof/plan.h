/* From the call graph to the addresses at which gprof will find it. */
#ifndef OPGPROF_PLAN_H
#define OPGPROF_PLAN_H

#include "libcli/request.h"
#include "opgprof/gmon.h"

struct plan {
	struct gmon gmon;
	const char *subject; /* the image's name; nullptr for all images */
	const char *binary;  /* the file for gprof; nullptr if it needs a symbol file of `names` */
	const char *reason;  /* why it does, for one image */
	bool is_substitute;  /* `binary` is not the file at the recorded path */
	ut_words names;
	struct ut_pool strings;
	struct cg_count inside, placed; /* in the subject, and what gprof will show of that */
};

/* The path of the image that gmon.out will cover, or nullptr with the reason. */
const char *plan_subject_path(const struct cg_graph *graph, const struct cli_request *request,
			      struct ut_error *error);

/* PLAN starts zeroed, and is to be freed on failure too. */
bool plan_create(struct plan *plan, const struct cg_graph *graph, const struct cli_request *request,
		 bool spans_all_images, struct ut_error *error);
void plan_free(struct plan *plan);

#endif
