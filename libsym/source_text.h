/* The text of source files, if it is the one that was compiled. */
#ifndef SYM_SOURCE_TEXT_H
#define SYM_SOURCE_TEXT_H

#include "libsym/sym.h"

struct sym_text {
	const char *path; /* where it was found */
	ut_words lines;	  /* none if it was not */
	char *remark;	  /* why not, and where it was looked for; or what is odd about it; or nullptr */
	char *bytes;
	bool has_changed; /* so a file was found, but is not what was compiled */
};

/* Does it come with the compiler or the system's libraries? */
bool sym_is_systems_source(const char *path);

/* FILE is from sym_image_sources() at ADDRESS. RECORDED is when the profile was made, in nanoseconds since
 * 1970, or 0. The result lives as long as the image's catalog. Only one thread may call this. */
const struct sym_text *sym_image_text(struct sym_image *image, uint64_t address, const char *file,
				      uint64_t recorded);

#endif
