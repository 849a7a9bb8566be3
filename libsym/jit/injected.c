#include "libsym/jit/injected.h"

#include "libsym/jit/dump.h"
#include "libsym/runtimes.h"
#include "libutil/text.h"

void sym_injected_set_line(struct sym_file *file, Dwarf *dwarf, uint64_t address, struct sym_source *source)
{
	const struct sym_symbol *symbol = sym_table_find(&file->symbols, address, nullptr);
	Dwarf_CU *first;
	Dwarf_Die unit;
	Dwarf_Lines *lines;
	size_t count;
	if (!symbol || dwarf_get_units(dwarf, nullptr, &first, nullptr, nullptr, &unit, nullptr) ||
	    dwarf_getsrclines(&unit, &lines, &count))
		return;
	UT_AUTO char *plain = sym_without_tier(symbol->name);
	bool is_of_v8 = plain && ut_starts_with(plain, "JS:");
	Dwarf_Line *found = nullptr;
	Dwarf_Addr start;
	for (size_t i = 0; i < count && !dwarf_lineaddr(dwarf_onesrcline(lines, i), &start); i++) {
		if (!i && is_of_v8 && start >= symbol->start + SYM_V8_BIAS) /* which only old perfs need */
			address += SYM_V8_BIAS;
		found = start <= address ? dwarf_onesrcline(lines, i) : found;
	}
	int number = 0;
	const char *path =
		found && !dwarf_lineno(found, &number) ? dwarf_linesrc(found, nullptr, nullptr) : nullptr;
	/* perf copies the stray memory that node 20 writes for a file's name. */
	UT_AUTO char *script = path ? ut_format(" %s:", path) : nullptr;
	if (path && number > 0 && (!is_of_v8 || strstr(plain, script))) {
		source->file = path;
		source->line = (uint32_t)number;
	}
}
