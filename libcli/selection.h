/* The words of a command line that say which profiles to read, and which samples to keep. */
#ifndef CLI_SELECTION_H
#define CLI_SELECTION_H

#include "libcg/cg.h"

struct cli_selection {
	struct cg_selection is;
	char *typed; /* the tags and images, or nullptr */
};

extern const char *const cli_number_tags[CG_NUMBER_TAGS];

/* Adds a tag, a profile or an image. Strings are kept in POOL. */
bool cli_selection_add(struct cli_selection *own, const char *word, struct ut_pool *pool,
		       struct ut_error *error);
void cli_selection_free(struct cli_selection *own);

#endif
