/* Whether what a user has typed means a name. */
#ifndef CG_NAME_SPELLINGS_H
#define CG_NAME_SPELLINGS_H

#include <regex.h>

#include "libcg/cg.h"

/* Is WORD the name, as any view may show it? */
bool cg_is_called(struct cg_spellings *spellings, const char *word);
/* Does REGEX, which was compiled from PATTERN, match it? */
bool cg_is_matched(struct cg_spellings *spellings, const char *pattern, const regex_t *regex);

#endif
