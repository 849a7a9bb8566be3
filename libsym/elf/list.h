/* Symbol lists in text: kallsyms, System.map, xensyms, and the perf-PID.map of a JIT compiler. */
#ifndef SYM_ELF_LIST_H
#define SYM_ELF_LIST_H

#include "libsym/elf/file.h"

void sym_list_read(struct sym_file *file, char *text, size_t size);

#endif
