/* The file of each kind of image. */
#ifndef SYM_LOCATE_LOCATE_H
#define SYM_LOCATE_LOCATE_H

#include "libsym/elf/file.h"

/* The file that names the image, or nullptr. */
struct sym_file *sym_image_file(struct sym_image *image);

#endif
