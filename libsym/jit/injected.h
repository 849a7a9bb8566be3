/* The lines in a file that `perf inject -j` wrote. Its one unit does not say which code it covers. */
#ifndef SYM_JIT_INJECTED_H
#define SYM_JIT_INJECTED_H

#include <elfutils/libdw.h>

#include "libsym/elf/file.h"

/* DWARF is the file's. The caller holds the file's lock. */
void sym_injected_set_line(struct sym_file *file, Dwarf *dwarf, uint64_t address, struct sym_source *source);

#endif
