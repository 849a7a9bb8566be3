/* Opening each symbol file once, whatever it holds and however it is compressed. */
#ifndef SYM_ELF_OPEN_H
#define SYM_ELF_OPEN_H

#include "libsym/elf/file.h"

/* nullptr and errno if PATH cannot be opened; otherwise see the file's `failure`. */
struct sym_file *sym_file_open(struct sym_catalog *catalog, const char *path, enum sym_role role);
/* A file that has no path of its own, and belongs to the catalog. */
struct sym_file *sym_file_from_memory(struct sym_catalog *catalog, const char *name, const void *data,
				      size_t size, enum sym_role role);
void sym_file_destroy(struct sym_file *file);

#endif
