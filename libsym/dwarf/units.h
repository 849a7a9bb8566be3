/* A file's DWARF, and which unit covers an address. A libdw handle serves one thread at a time, so a large
 * file has several readers, and each unit belongs to that of the thread that first wanted it. */
#ifndef SYM_DWARF_UNITS_H
#define SYM_DWARF_UNITS_H

#include <stdatomic.h>

#include "libsym/dwarf/line_table.h"
#include "libsym/dwarf/open.h"

struct sym_span {
	uint64_t start, end;
	struct sym_scope *scope;
};

/* A unit, a function or an inlined call. */
struct sym_scope {
	Dwarf_Die die;
	bool is_indexed;
	UT_VECTOR(struct sym_span) children;
	struct sym_source call; /* of an inlined call: the callee, and the place in the caller */
	bool has_call_site;
};

struct sym_known_table {
	uint64_t key; /* twice its offset; plus 1 in the dwz file */
	struct sym_line_table table;
};

struct UT_OWN_CACHE_LINES sym_dwarf_reader {
	struct sym_dwarf *dwarf;
	Dwarf *own, *shared;

	pthread_mutex_t lock; /* of all that follows, and of its units' scopes */
	Dwarf_CU *reached;    /* libdw knows the units up to this one */
	uint64_t reached_offset, released_offset;
	UT_VECTOR(struct sym_scope *) scopes;
	UT_MAP(struct sym_known_table) tables;
	struct ut_arena arena;
};

struct sym_dwarf_unit {
	uint64_t offset; /* of its entry */
	struct sym_dwarf_reader *_Atomic reader;
	struct sym_scope *scope, *deep_scope; /* the second has its local functions too */
};

struct sym_dwarf {
	const struct sym_file *holder;
	struct sym_dwarf_handle own, shared;
	struct sym_line_sections own_lines, shared_lines;
	const char *_Atomic fault;
	uint64_t bias; /* added to an address, it gives the DWARF's */
	UT_VECTOR(struct sym_dwarf_unit) units;
	UT_VECTOR(struct sym_unit_span) spans;
	struct sym_dwarf_reader *readers; /* one for each view of `own` */
};

/* The caller of these two does not hold the file's lock. */
struct sym_dwarf *sym_dwarf_load(struct sym_file *file);
/* The unit around an ADDRESS of the file, which now has a reader; or nullptr. */
struct sym_dwarf_unit *sym_dwarf_unit_at(struct sym_file *file, uint64_t address);
void sym_dwarf_destroy(struct sym_dwarf *dwarf);

/* These are called with the reader's lock held. */
struct sym_scope *sym_unit_scope(struct sym_dwarf_unit *unit);
struct sym_scope *sym_add_scope(struct sym_dwarf_reader *reader, const Dwarf_Die *die);
/* The table of a unit in the file itself or in its dwz file. It dies with the next call; its paths do not. */
struct sym_line_table *sym_line_table_of(struct sym_dwarf_reader *reader, Dwarf_Die *unit);

/* Steps to the next range of DIE's code that the linker kept. *NEXT and *BASE start at 0. */
bool sym_next_range(const struct sym_file *holder, Dwarf_Die *die, ptrdiff_t *next, Dwarf_Addr *base,
		    struct sym_range *range);
/* Are there lines in Go's tables, or in a jitdump? The caller holds the file's lock. */
bool sym_has_other_lines(struct sym_file *file);

#endif
