/* Where the files that name generated code are looked for. */
#ifndef SYM_LOCATE_GENERATED_H
#define SYM_LOCATE_GENERATED_H

#include "libsym/sym.h"

/* The caller holds the image's lock. */
void sym_locate_generated(struct sym_image *image);

#endif
