/* Turns the profile's spans into samples of off-cpu and wall. */
#ifndef CG_READ_SPAN_SAMPLES_H
#define CG_READ_SPAN_SAMPLES_H

#include "libcg/model/profile.h"

/* The kernel's frames must have been placed. */
void cg_add_span_samples(struct cg_profile *profile);

#endif
