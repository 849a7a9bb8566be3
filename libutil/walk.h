/* Finding the files below a directory. */
#ifndef UT_WALK_H
#define UT_WALK_H

#include <stddef.h>

/* Calls VISIT, in no set order and from up to JOBS threads at once, with the path of all below TOP that is
 * not a directory. Links to directories are not entered. If ARE_INPUTS, the directories are noted as inputs.
 * Returns the number of directories that could not be read. */
size_t ut_walk(const char *top, bool are_inputs, unsigned jobs,
	       void (*visit)(void *context, const char *path), void *context);

#endif
