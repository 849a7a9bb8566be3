/* Where functions begin and end according to the unwind tables, which stripping leaves in place. */
#ifndef SYM_ELF_EXTENTS_H
#define SYM_ELF_EXTENTS_H

#include "libsym/elf/file.h"

/* The last function that starts at or before ADDRESS, or an empty range. It lowers *NEXT to the start of the
 * one after. The caller holds the file's lock. */
struct sym_range sym_extent_before(struct sym_file *file, uint64_t address, uint64_t *next);

#endif
