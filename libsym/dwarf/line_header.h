/* What libdw does not tell of a line table's header. */
#ifndef SYM_DWARF_LINE_HEADER_H
#define SYM_DWARF_LINE_HEADER_H

#include "libutil/cursor.h"

struct sym_line_header {
	uint16_t version;
	size_t offset_size;
	struct ut_cursor operands; /* how many each standard opcode has */
	struct ut_cursor files;	   /* the directories come first */
};

/* Leaves TABLE at its program. */
struct sym_line_header sym_read_line_header(struct ut_cursor *table);

enum { SYM_MD5_SIZE = 16 };
/* The MD5 of the file with this number, or NULL. */
const uint8_t *sym_line_file_md5(struct sym_line_header header, size_t number);

#endif
