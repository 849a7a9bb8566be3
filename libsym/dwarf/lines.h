/* Source lines and inlined calls from DWARF. A unit's functions are indexed when it is first hit, and a
 * scope's inlined calls when it is first entered. */
#ifndef SYM_DWARF_LINES_H
#define SYM_DWARF_LINES_H

#include "libsym/elf/file.h"

/* What the unit at an address says of one of its source files. Either may be nullptr. */
struct sym_source_facts {
	const char *directory; /* of the compilation */
	const uint8_t *md5;
};
struct sym_source_facts sym_dwarf_source_facts(struct sym_file *file, uint64_t address, const char *source);

#endif
