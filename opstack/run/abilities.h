/* What the kernel lets this user record. It is asked, since settings, capabilities and sandboxes all have a
 * say. */
#ifndef OPSTACK_RUN_ABILITIES_H
#define OPSTACK_RUN_ABILITIES_H

#include <stdint.h>

#include "libutil/error.h"

struct abilities {
	bool samples_kernel; /* and so takes stacks at switches */
	bool traces_switches, traces_wake_ups;
	bool has_build_ids;	/* in mappings */
	bool may_take_priority; /* over all ordinary threads */
	uint64_t buffer_size;	/* for each cpu */
	unsigned cpus;
};

/* Fails, with the cure, if nothing can be recorded. */
bool abilities_find(struct abilities *abilities, struct ut_error *error);

#endif
