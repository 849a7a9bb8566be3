/* Which lines two versions of a text have in common. */
#ifndef UTIL_DIFF_H
#define UTIL_DIFF_H

#include "libutil/vector.h"

/* For each line of OLD, its position in NEW plus 1, or 0 if it is gone. Indentation does not count.
 * Allocated. */
uint32_t *ut_match_lines(const ut_words *old, const ut_words *new);

#endif
