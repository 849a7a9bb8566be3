/* A table of symbols, and the rules for which of them covers an address. */
#ifndef SYM_TABLE_H
#define SYM_TABLE_H

#include "libutil/vector.h"

enum sym_trait {
	SYM_GLOBAL = 1,
	SYM_INDIRECT = 2, /* STT_GNU_IFUNC */
	SYM_TYPED = 4,
	SYM_SIZED = 8,	    /* otherwise `end` is only how far the symbol may run */
	SYM_VERSIONED = 16, /* the name is still in the string table, and may end in @version */
	/* Of the last of the aliases at an address, which stands for them all: */
	SYM_ENCLOSES = 32, /* one of them is sized */
	SYM_CHOSEN = 64,   /* it has the best of their names */
};

struct sym_symbol {
	uint64_t start, end;
	const char *name;
	uint32_t enclosing; /* position + 1 of the symbol around this one, or 0 */
	uint16_t module;
	uint16_t traits;
};

struct sym_table {
	UT_VECTOR(struct sym_symbol) symbols;
};

/* Mapping symbols such as `$a`, and local labels: they mark places, and name no function. */
static inline bool sym_is_assembler_label(const char *name)
{
	return name[0] == '$' || (name[0] == '.' && name[1] == 'L');
}

/* Sorts, merges aliases and settles what labels inside functions cover. */
void sym_table_finish(struct sym_table *table, bool labels_count);
/* The symbol that covers ADDRESS, or nullptr. Lowers *LIMIT, if that is given, to where the answer changes.
 */
struct sym_symbol *sym_table_find(const struct sym_table *table, uint64_t address, uint64_t *limit);

#endif
