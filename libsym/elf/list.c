#include "libsym/elf/list.h"

#include "libutil/sort.h"
#include "libutil/text.h"

enum { LAST_SYMBOL_SIZE = 4096 };

static char *skip_blanks(const char *text)
{
	while (*text == ' ' || *text == '\t')
		text++;
	return (char *)text;
}

/* Reads a hexadecimal field and steps to the next one. */
static bool scan_field(char **line, uint64_t *value)
{
	const char *at = skip_blanks(*line);
	if (!ut_scan_number(&at, 16, value) || skip_blanks(at) == at)
		return false;
	*line = skip_blanks(at);
	return true;
}

/* The first stretch from NUMBER on that no line has claimed. */
static uint32_t first_unclaimed(uint32_t *next, uint32_t number)
{
	while (next[number] != number)
		number = next[number] = next[next[number]];
	return number;
}

/* A map only grows, so each stretch between two bounds goes to the last of the LINES that covers it. */
static void claim_stretches(struct sym_file *file, const struct sym_table *lines, const ut_u64s *bounds)
{
	UT_AUTO uint32_t *next = ut_alloc(bounds->count, sizeof(*next));
	for (uint32_t i = 0; i < bounds->count; i++)
		next[i] = i;
	for (size_t i = lines->symbols.count; i--;) {
		const struct sym_symbol *line = &lines->symbols.at[i];
		uint32_t stretch = (uint32_t)(ut_floor(bounds, line->start) - bounds->at);
		while (bounds->at[stretch = first_unclaimed(next, stretch)] < line->end) {
			next[stretch] = stretch + 1;
			if (bounds->at[stretch] < bounds->at[stretch + 1])
				ut_push(&file->symbols.symbols, {.start = bounds->at[stretch],
								 .end = bounds->at[stretch + 1],
								 .name = line->name,
								 .traits = SYM_SIZED});
		}
	}
}

/* START SIZE NAME */
static void read_jit_map(struct sym_file *file, char *at, char *end)
{
	struct sym_table lines = {};
	ut_u64s bounds = {};
	uint64_t start, size;
	for (char *line; (line = ut_next_line(&at, end));) {
		if (!scan_field(&line, &start) || !scan_field(&line, &size) || start + size <= start)
			continue;
		ut_push(&lines.symbols, {.start = start, .end = start + size, .name = line});
		ut_push(&bounds, start);
		ut_push(&bounds, start + size);
	}
	ut_sort_keyed(&bounds);
	claim_stretches(file, &lines, &bounds);
	free(lines.symbols.at);
	free(bounds.at);
}

/* The number of the module whose `[name]` is at TAG; 0 for the kernel. */
static uint16_t module_number(struct sym_file *file, const char *tag)
{
	if (tag[0] != '[')
		return 0;
	struct ut_string *name = ut_pool_put(&file->strings, tag + 1, strcspn(tag + 1, "]"));
	if (!name->value && file->module_names.count < UINT16_MAX) {
		name->value = (uint32_t)file->module_names.count;
		ut_push(&file->module_names, name->text);
	}
	return name->value ? (uint16_t)name->value : UINT16_MAX - 1;
}

/* ADDRESS TYPE [FILE#]NAME [[MODULE]]. What is no code gets no name, but still ends a function. */
static void read_kernel_line(struct sym_file *file, char *line)
{
	struct sym_symbol symbol = {};
	if (!scan_field(&line, &symbol.start) || !line[0] || skip_blanks(line + 1) == line + 1)
		return;
	char type = line[0], *name = skip_blanks(line + 1), *stop;
	while (*(stop = name + strcspn(name, " \t#")) == '#')
		name = stop + 1;
	symbol.module = module_number(file, skip_blanks(stop));
	*stop = 0;
	if (!symbol.module)
		sym_file_note_marker(file, name, symbol.start);
	if (sym_is_assembler_label(name))
		return;
	bool is_code = (type | 0x20) == 't' || (type | 0x20) == 'w';
	bool is_end =
		name[0] == '_' && name[1] == 'e' && (!strcmp(name, "_etext") || !strcmp(name, "_einittext"));
	symbol.name = is_code && !is_end ? name : nullptr;
	symbol.traits = type == 'T' ? SYM_GLOBAL : 0;
	ut_push(&file->symbols.symbols, symbol);
}

/* A symbol runs to the next line of its own image. */
static void end_symbols(struct sym_file *file)
{
	auto symbols = &file->symbols.symbols;
	ut_sort_keyed(symbols);
	ut_cover(&file->module_starts, file->module_names.count);
	UT_AUTO struct sym_range *next = ut_alloc(file->module_names.count, sizeof(*next));
	for (size_t i = symbols->count; i--;) {
		struct sym_symbol *symbol = &symbols->at[i];
		struct sym_range *after = &next[symbol->module];
		if (!after->end || after->start != symbol->start)
			*after = (struct sym_range){
				symbol->start, after->end ? after->start : symbol->start + LAST_SYMBOL_SIZE};
		symbol->end = after->end;
		if (symbol->name)
			file->module_starts.at[symbol->module] = symbol->start;
	}
	size_t kept = 0;
	ut_each (symbol, symbols)
		if (symbol->name)
			symbols->at[kept++] = *symbol;
	symbols->count = kept;
}

static void read_kernel_list(struct sym_file *file, char *at, char *end)
{
	ut_push(&file->module_names, nullptr);
	ut_reserve(&file->symbols.symbols, (size_t)(end - at) / 32);
	ut_prefault(file->symbols.symbols.at, (size_t)(end - at) / 48 * sizeof(struct sym_symbol));
	for (char *line; (line = ut_next_line(&at, end));)
		read_kernel_line(file, line);
	end_symbols(file);
	if (!file->symbols.symbols.count)
		file->failure = "neither an ELF file nor a list of code symbols; use vmlinux (not vmlinuz), "
				"kallsyms or the System.map of the debug package";
	else if (!ut_last(&file->symbols.symbols).start)
		file->failure = "every address in it is zero, because kernel.kptr_restrict hid them from its "
				"reader; read it as root, with kptr_restrict below 2";
}

void sym_list_read(struct sym_file *file, char *text, size_t size)
{
	if (file->role == SYM_ROLE_JIT)
		read_jit_map(file, text, text + size);
	else
		read_kernel_list(file, text, text + size);
	sym_table_finish(&file->symbols, true);
}
