/* Compilation units, source lines and inlined calls from DWARF. The units are indexed once, a
 * unit's functions when it is first hit, and a scope's inlined calls when it is first entered. */
#ifndef SYM_DWARF_LINES_H
#define SYM_DWARF_LINES_H

#include "libsym/elf/file.h"

/* The caller holds the file's lock. */
void sym_dwarf_load(struct sym_file *file);
void sym_dwarf_destroy(struct sym_dwarf *dwarf);
const char *sym_dwarf_fault(const struct sym_dwarf *dwarf);

#endif
