/* --fail-above: whether a comparison has grown too much. */
#ifndef OPSTACK_COMPARE_GATE_H
#define OPSTACK_COMPARE_GATE_H

#include "libcli/analysis.h"
#include "opstack/options.h"

enum { GATE_STATUS = 3 };

struct gate {
	char *verdict; /* a line that says why; nullptr without --fail-above */
	bool has_failed;
};

/* An error if it cannot tell. */
bool gate_judge(struct gate *gate, const struct options *options, const struct cli_analysis *analysis,
		struct ut_error *error);

#endif
