#include "libsym/go/functions.h"

#include "libsym/go/tables.h"

/* Offsets in a function's entry. */
enum {
	NAME_AT = 4,
	FRAME_SIZES_AT = 16,
	FILES_AT = 20,
	LINES_AT = 24,
	TABLE_COUNT_AT = 28,
	UNIT_AT = 32,
	FLAGS_OF_1_18_AT = 37
};
enum { IS_OUTERMOST = 1, SWITCHES_STACKS = 2, INLINE_TABLE = 2, INLINE_DATA = 3, NESTING_LIMIT = 1000 };

struct function {
	const struct sym_go *go;
	uint64_t start, end;
	struct ut_cursor entry;
	uint8_t flags, data_count;
	struct ut_cursor tables; /* their offsets, and then those of its data */
};

static const char *text_at(struct ut_cursor table, uint32_t offset)
{
	struct ut_cursor in = ut_ahead(table, offset);
	size_t length = ut_text_length(&in);
	return length ? (const char *)ut_take(&in, length + 1, 1) : nullptr;
}

static uint64_t start_of(const struct sym_go *go, uint64_t number)
{
	return go->text + ut_u32_at(go->functions, number * 8);
}

static struct function function_numbered(const struct sym_go *go, uint64_t number)
{
	struct function function = {go, start_of(go, number), start_of(go, number + 1),
				    ut_ahead(go->functions, ut_u32_at(go->functions, number * 8 + 4))};
	function.tables = ut_ahead(function.entry, FLAGS_OF_1_18_AT + (go->has_start_lines ? 4 : 0));
	function.flags = ut_u8(&function.tables);
	ut_u8(&function.tables);
	function.data_count = ut_u8(&function.tables);
	return function;
}

static bool find_function(struct sym_file *file, uint64_t address, struct function *function)
{
	const struct sym_go *go = sym_go_tables(file);
	if (!go)
		return false;
	uint64_t low = 0;
	for (uint64_t high = go->function_count; high - low > 1;) {
		uint64_t middle = (low + high) / 2;
		*(start_of(go, middle) <= address ? &low : &high) = middle;
	}
	*function = function_numbered(go, low);
	return address >= function->start && address < function->end;
}

/* The value that the table at OFFSET has for ADDRESS, or -1. It is a run of changes and distances. */
static int32_t value_at(const struct function *function, uint32_t offset, uint64_t address)
{
	struct ut_cursor in = ut_ahead(function->go->values, offset);
	uint32_t value = UINT32_MAX;
	for (uint64_t pc = function->start; offset && !in.overrun;) {
		uint32_t change = (uint32_t)ut_uleb(&in);
		if (!change && pc != function->start)
			break;
		value += change & 1 ? ~(change >> 1) : change >> 1;
		pc += ut_uleb(&in) * function->go->quantum;
		if (address < pc)
			return (int32_t)value;
	}
	return -1;
}

void sym_go_add_symbols(struct sym_file *file)
{
	const struct sym_go *go = sym_go_tables(file);
	for (uint64_t i = 0; go && i < go->function_count; i++) {
		struct function function = function_numbered(go, i);
		const char *name = text_at(go->names, ut_u32_at(function.entry, NAME_AT));
		if (name && function.start < function.end)
			ut_push(&file->symbols.symbols, {.start = function.start,
							 .end = function.end,
							 .name = name,
							 .traits = SYM_SIZED | SYM_TYPED | SYM_GLOBAL});
	}
}

static struct sym_source line_at(const struct function *function, uint64_t address)
{
	int32_t file = value_at(function, ut_u32_at(function->entry, FILES_AT), address),
		line = value_at(function, ut_u32_at(function->entry, LINES_AT), address);
	if (file < 0 || line < 0)
		return (struct sym_source){};
	struct ut_cursor unit = ut_ahead(
		function->go->units, ((uint64_t)ut_u32_at(function->entry, UNIT_AT) + (uint32_t)file) * 4);
	uint32_t offset = ut_u32(&unit);
	return (struct sym_source){.file = unit.overrun ? nullptr : text_at(function->go->files, offset),
				   .line = (uint32_t)line};
}

/* The name of the innermost function that is inlined at *ADDRESS, which becomes the place of its call. */
static const char *leave_inlined_call(const struct function *function, uint64_t *address)
{
	uint64_t table_count = ut_u32_at(function->entry, TABLE_COUNT_AT);
	if (table_count <= INLINE_TABLE || function->data_count <= INLINE_DATA)
		return nullptr;
	int32_t number =
		value_at(function, ut_u32_at(function->tables, (uint64_t)INLINE_TABLE * 4), *address);
	struct ut_cursor calls = ut_ahead(function->go->function_data,
					  ut_u32_at(function->tables, (table_count + INLINE_DATA) * 4));
	bool is_new = function->go->has_start_lines;
	struct ut_cursor call =
		ut_ahead(calls, (uint64_t)(uint32_t)number * (is_new ? 16 : 20) + (is_new ? 4 : 12));
	uint32_t name = ut_u32(&call);
	*address = function->start + ut_u32(&call);
	return number < 0 || call.overrun ? nullptr : text_at(function->go->names, name);
}

void sym_go_sources(struct sym_file *file, uint64_t address, unsigned details, sym_sources *sources)
{
	struct function function;
	if (!find_function(file, address, &function))
		return;
	sources->count = 0;
	do {
		ut_push(sources, details & SYM_LINES ? line_at(&function, address) : (struct sym_source){});
		if (details & SYM_INLINES && sources->count < NESTING_LIMIT)
			ut_last(sources).inlined = leave_inlined_call(&function, &address);
	} while (ut_last(sources).inlined);
	for (struct sym_source *inner = sources->at, *outer = &ut_last(sources); inner < outer;
	     inner++, outer--) {
		struct sym_source moved = *inner;
		*inner = *outer;
		*outer = moved;
	}
}

struct sym_go_frame sym_go_frame_at(struct sym_file *file, uint64_t address)
{
	struct function function;
	if (!find_function(file, address, &function))
		return (struct sym_go_frame){};
	int32_t size = value_at(&function, ut_u32_at(function.entry, FRAME_SIZES_AT), address);
	return (struct sym_go_frame){size >= 0 && !(function.flags & SWITCHES_STACKS),
				     function.flags & IS_OUTERMOST, size};
}
