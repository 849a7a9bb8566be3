/* Output that several threads write at once, and that comes out in order. */
#ifndef UT_PARTS_H
#define UT_PARTS_H

#include "libutil/output.h"

/* Calls PUT for each part below COUNT. Only a few parts are held at a time, and none is made once writing
 * has failed. PUT may not start tasks of its own. */
void ut_put_parts(struct ut_output *out, unsigned jobs, size_t count,
		  void (*put)(void *context, size_t part, struct ut_output *out), void *context);

#endif
