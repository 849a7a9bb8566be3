/* Finding the separate debug files of an ELF file. The caller holds the file's lock. */
#ifndef SYM_LOCATE_DEBUG_FILE_H
#define SYM_LOCATE_DEBUG_FILE_H

#include "libsym/elf/file.h"

struct sym_file *sym_debug_file(struct sym_file *file);
/* The file into which dwz moved a part of FILE's DWARF; nullptr if there is none, or if *IS_MISSING. */
struct sym_file *sym_shared_debug_file(const struct sym_file *file, bool *is_missing);
/* Loads the symbols of the file and of its debug files, unless that is done. */
void sym_file_load_symbols(struct sym_file *file);
bool sym_is_stripped(const struct sym_file *file); /* known once the symbols are loaded */

#endif
