/* Compilation units, source lines and inlined calls from DWARF. The units are indexed once, a
 * unit's functions when it is first hit, and a scope's inlined calls when it is first entered. */
#ifndef SYM_DWARF_LINES_H
#define SYM_DWARF_LINES_H

#include "libsym/elf/file.h"

/* The caller holds the file's lock. */
void sym_dwarf_load(struct sym_file *file);
/* Are there lines in Go's tables, or in a jitdump? */
bool sym_has_other_lines(struct sym_file *file);

/* What the unit at an address says of one of its source files. Either may be NULL. */
struct sym_source_facts {
	const char *directory; /* of the compilation */
	const uint8_t *md5;
};
struct sym_source_facts sym_dwarf_source_facts(struct sym_file *file, uint64_t address, const char *source);

void sym_dwarf_destroy(struct sym_dwarf *dwarf);
const char *sym_dwarf_fault(const struct sym_dwarf *dwarf);

#endif
