/* Telling the user why there are no samples, or fewer than expected. */
#ifndef CG_EXPLAIN_H
#define CG_EXPLAIN_H

#include "libcg/profile.h"

/* Fails with what SIDE's inputs hold and what was asked of them. */
bool cg_explain_no_samples(const struct cg_profile *profile, unsigned side, struct ut_error *error);

bool cg_is_binary(const char *path);
/* Why a word of the command line is neither a profile nor a sampled image. */
const char *cg_explain_word(const char *word);

/* Adds a problem if a Xenoprof session holds no guest. */
void cg_explain_missing_guests(struct cg_profile *profile);

/* The paths of SIDE's inputs, allocated, and abridged if there are many. */
char *cg_describe_inputs(const struct cg_profile *profile, unsigned side);

#endif
