/* Where functions begin and end according to the unwind tables, which stripping leaves in place. */
#ifndef SYM_ELF_EXTENTS_H
#define SYM_ELF_EXTENTS_H

#include "libsym/elf/file.h"

/* The function around ADDRESS by the unwind tables, or NULL. If there is one, it lowers
 * *LIMIT as sym_table_find() does. The caller holds the file's lock. */
const struct sym_range *sym_extent_at(struct sym_file *file, uint64_t address, uint64_t *limit);

#endif
