/* The memory of a kernel that a list names, from the kcore that lies beside that kallsyms. */
#ifndef SYM_ELF_CORE_H
#define SYM_ELF_CORE_H

#include <gelf.h>

#include "libsym/elf/file.h"

bool sym_has_kernel_core(const struct sym_file *list);
/* Reads up to SIZE bytes at ADDRESS into BYTES, and the core's ELF header. */
void sym_read_kernel_core(const struct sym_file *list, uint64_t address, size_t size, ut_bytes *bytes,
			  GElf_Ehdr *header);

#endif
