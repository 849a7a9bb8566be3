/* The places in the program's own code where its threads wait, each with a reason. */
#ifndef OPSTACK_WAITS_SITES_H
#define OPSTACK_WAITS_SITES_H

#include "opstack/report.h"

enum { SITE_CHAIN_LENGTH = 5, SITE_CHAINS = 3 };

/* Nodes from the innermost on, ended by CG_NONE if they are fewer. */
struct site_chain {
	uint32_t nodes[SITE_CHAIN_LENGTH];
	struct cg_count count;
};

struct wait_site {
	uint32_t node;
	enum cg_activity activity;
	bool is_idle; /* its threads wait for work, or for others to finish */
	struct cg_count count;
	size_t threads;
	const char *comm; /* if they all have the same */
	/* The heaviest first. Those of wakers begin with the frame that names the thread. */
	struct site_chain callers[SITE_CHAINS], wakers[SITE_CHAINS];
};
typedef UT_VECTOR(struct wait_site) wait_sites;

/* Does the report have one measure, with waits, by a grouping that has sites? */
bool report_has_wait_sites(const struct report *report);

/* The heaviest first, and the idle ones last. Free `at`. */
wait_sites wait_sites_find(const struct report *report);

#endif
