/* The tables that Go's runtime needs, and that therefore survive stripping. The layouts are those since Go
 * 1.18. */
#ifndef SYM_GO_TABLES_H
#define SYM_GO_TABLES_H

#include "libsym/elf/file.h"

struct sym_go {
	bool has_start_lines; /* since Go 1.20 */
	uint8_t quantum;      /* of the pc */
	uint64_t text, function_count;
	struct ut_cursor names, units, files, values, functions;
	struct ut_cursor function_data; /* empty if it was not found */
};

/* The file's tables, or nullptr. The caller holds its lock. */
const struct sym_go *sym_go_tables(struct sym_file *file);
/* A test that needs no lock. */
bool sym_may_be_go(const struct sym_file *file);

#endif
