/* Which file ran. Every candidate, however it was found, is judged here by all that the recording says. */
#ifndef SYM_LOCATE_IDENTITY_H
#define SYM_LOCATE_IDENTITY_H

#include "libsym/elf/file.h"

enum sym_verdict {
	SYM_PROVEN,
	SYM_PLAUSIBLE,
	SYM_OTHER_BUILD,
	SYM_CHANGED,
	SYM_OTHER_FILE,
};

/* The caller holds the image's lock. */
enum sym_verdict sym_judge(struct sym_image *image, const struct sym_file *file);
bool sym_are_same_build(const struct sym_file *a, const struct sym_file *b);

#endif
