/* Files that people take for profiles that we read, and what to do with each. */
#ifndef CG_FOREIGN_H
#define CG_FOREIGN_H

#include "libutil/vector.h"

struct cg_foreign {
	const char *kind, *cure;
};

/* What the file that begins with HEAD is, or nullptr. HEAD has a NUL after it. */
const struct cg_foreign *cg_foreign_kind(const ut_bytes *head);

#endif
