#include "libsym/elf/table.h"

#include "libutil/sort.h"

static bool is_better_name(const struct sym_symbol *a, const struct sym_symbol *b)
{
	enum { WEIGHTY = SYM_SIZED | SYM_TYPED | SYM_INDIRECT };
	int order = UT_ORDER(b->traits & WEIGHTY, a->traits & WEIGHTY);
	if (!order)
		order = UT_ORDER(strspn(a->name, "_"), strspn(b->name, "_"));
	if (!order)
		order = UT_ORDER(b->traits & SYM_GLOBAL, a->traits & SYM_GLOBAL);
	if (!order)
		order = UT_ORDER(strcspn(a->name, "@"), strcspn(b->name, "@"));
	return (order ? order : strcmp(a->name, b->name)) < 0;
}

/* Gives the last of the aliases from FIRST to LAST the extent of them all. */
static void merge_extents(const struct sym_symbol *first, struct sym_symbol *last)
{
	uint64_t ends[2] = {};
	bool is_sized = false;
	for (const struct sym_symbol *alias = first; alias <= last; alias++) {
		bool has_size = alias->traits & SYM_SIZED;
		ends[has_size] = UT_MAX(ends[has_size], alias->end);
		is_sized |= has_size;
	}
	last->end = ends[is_sized];
	last->traits |= is_sized ? SYM_ENCLOSES : 0;
}

void sym_table_finish(struct sym_table *table, bool labels_count)
{
	ut_sort_keyed(&table->symbols);
	struct sym_symbol *all = table->symbols.at;
	uint32_t kept = 0, open = 0;
	for (size_t next = 0; next < table->symbols.count;) {
		uint32_t first = kept;
		do
			all[kept++] = all[next++];
		while (next < table->symbols.count && all[next].start == all[first].start);
		struct sym_symbol *symbol = &all[kept - 1];
		merge_extents(&all[first], symbol);
		while (open && all[open - 1].end <= symbol->start)
			open = all[open - 1].enclosing;
		symbol->enclosing = open;
		if (symbol->traits & SYM_ENCLOSES)
			open = kept;
		else if (open && labels_count)
			symbol->end = all[open - 1].end;
		else if (open)
			kept = first;
	}
	table->symbols.count = kept;
}

/* Comparing names brings their pages into memory, so it waits until a function is hit. */
static void choose_name(const struct sym_table *table, struct sym_symbol *symbol)
{
	const struct sym_symbol *best = symbol;
	for (const struct sym_symbol *alias = symbol;
	     alias > table->symbols.at && alias[-1].start == symbol->start;)
		if (is_better_name(--alias, best))
			best = alias;
	symbol->name = best->name;
	symbol->module = best->module;
	symbol->traits |= SYM_CHOSEN;
}

struct sym_symbol *sym_table_find(const struct sym_table *table, uint64_t address, uint64_t *limit)
{
	size_t below =
		ut_count_up_to(table->symbols.at, table->symbols.count, sizeof(struct sym_symbol), address);
	uint64_t next = below < table->symbols.count ? table->symbols.at[below].start : UINT64_MAX;
	struct sym_symbol *symbol = below ? &table->symbols.at[below - 1] : nullptr;
	while (symbol && address >= symbol->end)
		symbol = symbol->enclosing ? &table->symbols.at[symbol->enclosing - 1] : nullptr;
	if (symbol && !(symbol->traits & SYM_CHOSEN))
		choose_name(table, symbol);
	if (limit)
		*limit = UT_MIN(*limit, symbol ? UT_MIN(next, symbol->end) : next);
	return symbol;
}
