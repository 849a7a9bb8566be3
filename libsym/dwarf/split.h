/* libdw opens the files of split DWARF by itself. It knows no root and would wait forever on a pipe, so
 * the places where it will look are checked first. */
#ifndef SYM_DWARF_SPLIT_H
#define SYM_DWARF_SPLIT_H

#include <elfutils/libdw.h>

#include "libsym/elf/file.h"

/* If UNIT, of HOLDER, is a skeleton, makes it the entry that holds its functions. False if
 * that is not to be had. */
bool sym_whole_unit(const struct sym_file *holder, Dwarf_Die *unit);

#endif
