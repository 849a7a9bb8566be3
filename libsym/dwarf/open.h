/* A libdw handle of the caller's own, for a file in any of the forms that libdw stumbles over. */
#ifndef SYM_DWARF_OPEN_H
#define SYM_DWARF_OPEN_H

#include <elfutils/libdw.h>

#include "libsym/elf/file.h"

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

/* Its bytes as libdw sees them. They are the handle's own, and may be changed. */
struct ut_cursor sym_dwarf_section(const struct sym_dwarf_handle *handle, const struct sym_file *file,
				   const char *suffix);
void sym_store_word(uint8_t *at, size_t size, bool swap, uint64_t value);

/* An attribute of DIE, or of the entry that it is an instance or the definition of; NULL if there is none. */
Dwarf_Attribute *sym_die_attribute(Dwarf_Die *die, unsigned name, Dwarf_Attribute *attribute);

static inline const char *sym_die_string(Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;
	return dwarf_formstring(sym_die_attribute(die, name, &attribute));
}

#endif
