#include "libsym/table.h"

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

static void merge_alias(struct sym_symbol *symbol, const struct sym_symbol *alias)
{
	bool same_kind = !((symbol->traits ^ alias->traits) & SYM_SIZED);
	uint64_t longest = UT_MAX(symbol->end, alias->end);
	if (is_better_name(alias, symbol))
		*symbol = *alias;
	if (same_kind)
		symbol->end = longest;
}

void sym_table_finish(struct sym_table *table, bool labels_count)
{
	ut_sort_keyed(&table->symbols);
	struct sym_symbol *all = table->symbols.at;
	uint32_t kept = 0, open = 0;
	for (size_t next = 0; next < table->symbols.count;) {
		struct sym_symbol symbol = all[next++];
		while (next < table->symbols.count && all[next].start == symbol.start)
			merge_alias(&symbol, &all[next++]);
		while (open && all[open - 1].end <= symbol.start)
			open = all[open - 1].enclosing;
		symbol.enclosing = open;
		if (symbol.traits & SYM_SIZED)
			open = kept + 1;
		else if (open && labels_count)
			symbol.end = all[open - 1].end;
		else if (open)
			continue;
		all[kept++] = symbol;
	}
	table->symbols.count = kept;
}

struct sym_symbol *sym_table_find(const struct sym_table *table, uint64_t address)
{
	struct sym_symbol *symbol = ut_floor(&table->symbols, address);
	while (symbol && address >= symbol->end)
		symbol = symbol->enclosing ? &table->symbols.at[symbol->enclosing - 1] : NULL;
	return symbol;
}
