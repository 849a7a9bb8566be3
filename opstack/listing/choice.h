/* Which functions a listing shows. */
#ifndef OPSTACK_LISTING_CHOICE_H
#define OPSTACK_LISTING_CHOICE_H

#include "opstack/entries.h"

/* Those that -i names or that inline what it names; else the hottest. Free `shown.at`. */
struct entries listing_choose(struct report *report, size_t *left_out);
/* Says why -i found none. */
bool listing_fail_to_find(const struct report *report, struct ut_error *error);

#endif
