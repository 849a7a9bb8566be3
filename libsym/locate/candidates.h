/* The places where the file of an image is looked for. The caller holds the image's lock. */
#ifndef SYM_LOCATE_CANDIDATES_H
#define SYM_LOCATE_CANDIDATES_H

#include "libsym/elf/file.h"

UT_PRINTF(3, 4) void sym_set_fault(struct sym_image *image, enum sym_fault fault, const char *format, ...);
/* Each of these returns a file that the record does not contradict, or nullptr. */
struct sym_file *sym_try(struct sym_image *image, const char *path, enum sym_role role);
/* For a file that the user or the recording gives for this very image, whatever its age. */
struct sym_file *sym_try_given(struct sym_image *image, const char *path, enum sym_role role);
struct sym_file *sym_try_in_root(struct sym_image *image, const char *path, enum sym_role role);
struct sym_file *sym_try_cache(struct sym_image *image, const char *entry, enum sym_role role);
struct sym_file *sym_try_named(struct sym_image *image, enum sym_role role);
struct sym_file *sym_try_search(struct sym_image *image, const char *directory, enum sym_role role);
/* All the ways in which any recorded file is looked for. */
struct sym_file *sym_find_recorded(struct sym_image *image, enum sym_role role);

#endif
