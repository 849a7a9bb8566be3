/* The part of the selection that needs whole stacks: images, domains and the event. */
#ifndef CG_SELECT_H
#define CG_SELECT_H

#include "libcg/profile.h"

/* Empties the counts of what is not selected, chooses the event and applies --separate. Fails, and
 * says what there is instead, if no sample is left. */
bool cg_select(struct cg_profile *profile, struct ut_error *error);

/* Are samples of this context, which is not a reduced one, in the report? */
bool cg_is_reported(const struct cg_shard *shard, const struct cg_context_tally *tally);

#endif
