/* The names of threads and processes. Each may have had several; the one with the most samples counts, or for
 * waits alone, with the most time. */
#ifndef CG_QUERY_TASK_NAMES_H
#define CG_QUERY_TASK_NAMES_H

#include "libcg/model/profile.h"

enum cg_task_fact { CG_THREAD_COMM, CG_PROCESS_APP, CG_LEADER_COMM, CG_PROCESS_COMM };

struct cg_task_name {
	struct cg_task_key {
		enum cg_task_fact fact;
		uint32_t input, id, no_padding;
	} key;
	const char *text;
	uint64_t votes;
};
typedef UT_MAP(struct cg_task_name) cg_task_names;

cg_task_names cg_find_task_names(const struct cg_profile *profile);

/* Both are nullptr if nothing tells. CONTEXT may be a bucket's that keeps the thread or the process. */
const char *cg_thread_name(const cg_task_names *names, const struct cg_context *context);
const char *cg_process_name(const cg_task_names *names, const struct cg_context *context);

#endif
