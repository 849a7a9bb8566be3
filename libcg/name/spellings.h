/* Whether what a user has typed means a name. */
#ifndef CG_NAME_SPELLINGS_H
#define CG_NAME_SPELLINGS_H

#include <regex.h>

#include "libcg/cg.h"

/* Each is made when it is first needed. Zero what follows `query`. */
struct cg_spellings {
	const struct cg_name *name;
	const struct cg_query *query;
	char *of[CG_SPELLINGS];
	char *plain; /* the short one without a clone's suffix or a tier's mark */
};

void cg_spellings_free(struct cg_spellings *spellings);

/* Is WORD the name, as any view may show it? */
bool cg_is_called(struct cg_spellings *spellings, const char *word);
/* Does REGEX, which was compiled from PATTERN, match it? */
bool cg_is_matched(struct cg_spellings *spellings, const char *pattern, const regex_t *regex);

#endif
