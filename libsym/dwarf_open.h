/* A libdw handle of the caller's own, for a file in any of the forms that libdw stumbles over. */
#ifndef SYM_DWARF_OPEN_H
#define SYM_DWARF_OPEN_H

#include <elfutils/libdw.h>

#include "libsym/internal.h"

/* A module's addresses are raised by this, since DWARF takes address 0 for discarded code. */
enum { SYM_MODULE_BIAS = 0x10000 };

enum sym_dwarf_use { SYM_FOR_SOURCES, SYM_FOR_FRAMES };

struct sym_dwarf_handle {
	Elf *elf;
	Dwarf *dwarf; /* NULL if the file has none, or it is damaged */
	UT_VECTOR(uint8_t *) expanded;
};

void sym_dwarf_open(struct sym_dwarf_handle *handle, const struct sym_file *file, enum sym_dwarf_use use);
void sym_dwarf_close(struct sym_dwarf_handle *handle);

/* Does FILE have the section .debug_SUFFIX, compressed or not? */
bool sym_has_dwarf_section(const struct sym_file *file, const char *suffix);

static inline const char *sym_die_string(Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;
	return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

/* split_dwarf.c: if UNIT, of HOLDER, is a skeleton, makes it the entry that holds its functions. False if
 * that is not to be had. */
bool sym_whole_unit(const struct sym_file *holder, Dwarf_Die *unit);

#endif
