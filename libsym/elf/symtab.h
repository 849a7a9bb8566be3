/* Which entries of .symtab and .dynsym name code, and where that code is. The caller holds the file's lock.
 */
#ifndef SYM_ELF_SYMTAB_H
#define SYM_ELF_SYMTAB_H

#include "libsym/elf/file.h"

void sym_elf_add_symbols(struct sym_file *file, const struct sym_file *source);

#endif
