/* libdw's handles for a file in any of the forms that libdw stumbles over. */
#ifndef SYM_DWARF_OPEN_H
#define SYM_DWARF_OPEN_H

#include <elfutils/libdw.h>

#include "libsym/elf/file.h"

/* A module's addresses are raised by this, since DWARF takes address 0 for discarded code. */
enum { SYM_MODULE_BIAS = 0x10000 };

enum sym_dwarf_use { SYM_FOR_SOURCES, SYM_FOR_FRAMES };

struct sym_dwarf_handle {
	Elf *elf;
	/* Each is for one thread at a time. There are none if the file has no DWARF, or it is damaged. */
	UT_VECTOR(Dwarf *) views;
	struct ut_cursor entries; /* .debug_info, if those are still the bytes of the file */
	UT_VECTOR(uint8_t *) expanded;
};

void sym_dwarf_open(struct sym_dwarf_handle *handle, const struct sym_file *file, enum sym_dwarf_use use,
		    size_t views);
void sym_dwarf_close(struct sym_dwarf_handle *handle);

/* Does FILE have the section .debug_SUFFIX, compressed or not? */
bool sym_has_dwarf_section(const struct sym_file *file, const char *suffix);

/* Its bytes as libdw sees them. */
struct ut_cursor sym_dwarf_section(const struct sym_dwarf_handle *handle, const struct sym_file *file,
				   const char *suffix);
/* Gives back the memory of a stretch of .debug_info; it can still be read again. */
void sym_dwarf_release(const struct sym_dwarf_handle *handle, uint64_t start, uint64_t end);

/* An attribute of DIE, or of the entry that it is an instance or the definition of; nullptr if there is none.
 */
Dwarf_Attribute *sym_die_attribute(Dwarf_Die *die, unsigned name, Dwarf_Attribute *attribute);

static inline const char *sym_die_string(Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;
	return dwarf_formstring(sym_die_attribute(die, name, &attribute));
}

#endif
