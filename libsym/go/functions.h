/* What Go's tables say of each function. The caller holds the file's lock. */
#ifndef SYM_GO_FUNCTIONS_H
#define SYM_GO_FUNCTIONS_H

#include "libsym/elf/file.h"

void sym_go_add_symbols(struct sym_file *file);

/* SOURCES has the outermost level. */
void sym_go_sources(struct sym_file *file, uint64_t address, unsigned details, sym_sources *sources);

struct sym_go_frame {
	bool is_known, is_outermost;
	int32_t size; /* below the return address */
};

struct sym_go_frame sym_go_frame_at(struct sym_file *file, uint64_t address);

#endif
