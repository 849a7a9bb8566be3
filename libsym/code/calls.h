/* Could an address be a return address? Only the bytes just before it are looked at. */
#ifndef SYM_CODE_CALLS_H
#define SYM_CODE_CALLS_H

#include "libsym/elf/file.h"

/* Does a call end just before ADDRESS? -1 if there is no telling. */
int sym_follows_call(const struct sym_file *file, uint64_t address);

#endif
