/* A unit's files and lines. libdw reads all the lines to name one file,
 * and mixes those of discarded code with the real ones. */
#ifndef SYM_DWARF_LINE_TABLE_H
#define SYM_DWARF_LINE_TABLE_H

#include "libsym/elf/file.h"

enum { SYM_MD5_SIZE = 16 };

struct sym_line_sections {
	struct ut_cursor tables, line_strings, strings;
};

struct sym_line_file {
	const char *name, *directory; /* either may be nullptr */
	const uint8_t *md5;	      /* or nullptr */
	char *path;		      /* once it is asked for */
};

struct sym_line_table {
	UT_VECTOR(struct sym_line_file) files;
	struct ut_cursor settings, program; /* the latter is empty once it has been run */
	uint16_t version;
	UT_VECTOR(struct sym_line_row) rows;
};

/* Reads the header of the table at OFFSET. DIRECTORY is that of the compilation, or nullptr. */
struct sym_line_table sym_line_table_open(const struct sym_line_sections *sections, uint64_t offset,
					  const char *directory);
void sym_line_table_free(struct sym_line_table *table);

/* The path of a file, or nullptr. It lives as long as the table. */
const char *sym_line_table_path(struct sym_line_table *table, uint64_t number);
/* Sets the file and the line of SOURCE, if ADDRESS has any. The table is in the DWARF of HOLDER. */
void sym_line_table_find(struct sym_line_table *table, const struct sym_file *holder, uint64_t address,
			 struct sym_source *source);

#endif
