/* Names for the stubs of the procedure linkage table. */
#ifndef SYM_ELF_PLT_H
#define SYM_ELF_PLT_H

#include "libsym/elf/file.h"

/* The caller holds the file's lock. */
struct sym_symbol *sym_stub_at(struct sym_file *file, uint64_t address, uint64_t *limit);

#endif
