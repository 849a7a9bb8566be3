/* The lines of discarded code start at address 0, and so reach into a PIE's real code. libdw
 * merges them with the real ones, so they are moved out of its way before it reads them. */
#ifndef SYM_DWARF_DISCARDED_H
#define SYM_DWARF_DISCARDED_H

#include "libsym/dwarf/open.h"

/* For the line table at OFFSET. */
void sym_drop_discarded_lines(const struct sym_dwarf_handle *handle, const struct sym_file *file,
			      uint64_t offset);

#endif
