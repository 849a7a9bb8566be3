#include "libsym/dwarf/units.h"

#include <dwarf.h>

#include "libsym/catalog.h"
#include "libsym/go/tables.h"
#include "libsym/jit/dump.h"
#include "libsym/locate/debug_file.h"
#include "libutil/parallel.h"
#include "libutil/sort.h"

struct sym_unit_span {
	uint64_t start, end;
	size_t unit;
};

bool sym_next_range(const struct sym_file *holder, Dwarf_Die *die, ptrdiff_t *next, Dwarf_Addr *base,
		    struct sym_range *range)
{
	while ((*next = dwarf_ranges(die, *next, base, &range->start, &range->end)) > 0)
		if (range->start < range->end && !sym_is_discarded(holder, range->start))
			return true;
	return false;
}

static const char *explain_missing_dwarf(struct sym_file *file)
{
	if (sym_has_other_lines(file))
		return nullptr;
	return file->role == SYM_ROLE_JIT || strstr(file->path, "/jitted-")
		       ? "generated code has lines only if its runtime writes them in a jitdump"
		       : "it has no DWARF; build it with -g, or install its debug package";
}

bool sym_has_other_lines(struct sym_file *file)
{
	return file->dump ? file->dump->has_lines : sym_go_tables(file) != nullptr;
}

static struct sym_line_sections line_sections(const struct sym_dwarf_handle *handle,
					      const struct sym_file *file)
{
	return (struct sym_line_sections){sym_dwarf_section(handle, file, "line"),
					  sym_dwarf_section(handle, file, "line_str"),
					  sym_dwarf_section(handle, file, "str")};
}

/* Each reader has its own record of every unit, so there are only a few. */
static size_t readers_for(const struct sym_file *holder)
{
	enum { MOST_READERS = 8, BYTES_A_READER = 1 << 20 };
	return UT_MIN(UT_MIN(UT_MAX(holder->catalog->options.jobs, 1), MOST_READERS),
		      ut_left(&holder->contents) / BYTES_A_READER + 1);
}

static void open_readers(struct sym_dwarf *dwarf)
{
	const struct sym_file *holder = dwarf->holder;
	sym_dwarf_open(&dwarf->own, holder, SYM_FOR_SOURCES, readers_for(holder));
	dwarf->own_lines = line_sections(&dwarf->own, holder);
	/* dwz moves what several files have in common into a file of its own. */
	bool is_missing = false;
	const struct sym_file *shared =
		dwarf->own.views.count ? sym_shared_debug_file(holder, &is_missing) : nullptr;
	if (shared) {
		sym_dwarf_open(&dwarf->shared, shared, SYM_FOR_SOURCES, dwarf->own.views.count);
		dwarf->shared_lines = line_sections(&dwarf->shared, shared);
	}
	if ((shared || is_missing) && !dwarf->shared.views.count)
		dwarf->fault =
			"the dwz file that its DWARF refers to is missing; install the whole debug package";
	dwarf->readers = ut_alloc_lines(dwarf->own.views.count + 1, sizeof(*dwarf->readers));
	for (size_t i = 0; i < dwarf->own.views.count; i++) {
		struct sym_dwarf_reader *reader = &dwarf->readers[i];
		*reader = (struct sym_dwarf_reader){dwarf, dwarf->own.views.at[i],
						    i < dwarf->shared.views.count ? dwarf->shared.views.at[i]
										  : nullptr};
		pthread_mutex_init(&reader->lock, nullptr);
		if (reader->shared)
			dwarf_setalt(reader->own, reader->shared);
	}
}

/* libdw reads the headers of all units up to the one that it wants, and each brings the pages around it into
 * memory. Returns as dwarf_get_units() does. */
static int reach_next_unit(struct sym_dwarf_reader *reader, Dwarf_Die *die)
{
	enum { BYTES_BETWEEN_RELEASES = 16 << 20 };
	int status = dwarf_get_units(reader->own, reader->reached, &reader->reached, nullptr, nullptr, die,
				     nullptr);
	if (!status && die->addr)
		reader->reached_offset = dwarf_dieoffset(die);
	if (reader->reached_offset - reader->released_offset >= BYTES_BETWEEN_RELEASES) {
		sym_dwarf_release(&reader->dwarf->own, reader->released_offset, reader->reached_offset);
		reader->released_offset = reader->reached_offset;
	}
	return status;
}

/* What .debug_aranges says of a unit. */
struct listed_unit {
	uint64_t key; /* the offset of its header */
	struct ut_cursor ranges;
	size_t address_size;
};
typedef UT_MAP(struct listed_unit) listed_units;

static listed_units read_address_list(struct ut_cursor in)
{
	listed_units units = {};
	while (ut_left(&in)) {
		const uint8_t *start = in.at;
		struct ut_cursor set = ut_slice(&in, ut_u32(&in));
		uint16_t version = ut_u16(&set);
		uint64_t offset = ut_u32(&set);
		size_t size = ut_u8(&set);
		if (version != 2 || (size != 4 && size != 8) || ut_u8(&set) || set.overrun)
			continue;
		ut_take(&set, -(size_t)(set.at - start) % (2 * size), 1);
		/* A unit with two sets is asked itself. */
		struct listed_unit *unit = ut_map_put(&units, offset);
		*unit = (struct listed_unit){offset, unit->address_size ? ut_cursor(nullptr, 0, false) : set,
					     size};
	}
	return units;
}

static void add_unit(struct sym_dwarf *dwarf, Dwarf_Die *die, const listed_units *listed)
{
	const struct listed_unit *known = ut_map_get(listed, dwarf_dieoffset(die) - dwarf_cuoffset(die));
	size_t span_count = dwarf->spans.count;
	struct sym_range range;
	for (struct ut_cursor in = known ? known->ranges : ut_cursor(nullptr, 0, false); ut_left(&in);) {
		range.start = ut_word(&in, known->address_size);
		range.end = range.start + ut_word(&in, known->address_size);
		if (range.start < range.end && !sym_is_discarded(dwarf->holder, range.start))
			ut_push(&dwarf->spans, {range.start, range.end, dwarf->units.count});
	}
	/* This is dearer: libdw reads most of the unit's abbreviations for it. */
	ptrdiff_t next = 0;
	Dwarf_Addr base = 0;
	for (bool is_listed = dwarf->spans.count > span_count;
	     !is_listed && sym_next_range(dwarf->holder, die, &next, &base, &range);)
		ut_push(&dwarf->spans, {range.start, range.end, dwarf->units.count});
	if (dwarf->spans.count > span_count)
		ut_push(&dwarf->units, {dwarf_dieoffset(die)});
}

static void find_holder(struct sym_dwarf *dwarf, struct sym_file *file)
{
	SYM_HOLD(file);
	const struct sym_file *holder = sym_has_dwarf_section(file, "info") ? file : sym_debug_file(file);
	if (holder && sym_has_dwarf_section(holder, "info"))
		dwarf->holder = holder;
	else
		dwarf->fault = explain_missing_dwarf(file);
}

static void index_units(struct sym_dwarf *dwarf)
{
	const struct sym_file *holder = dwarf->holder;
	dwarf->bias = holder->header.e_type == ET_REL ? SYM_MODULE_BIAS : 0;
	open_readers(dwarf);
	listed_units listed = read_address_list(sym_dwarf_section(&dwarf->own, holder, "aranges"));
	int status = -1;
	for (Dwarf_Die die; dwarf->own.views.count && !(status = reach_next_unit(dwarf->readers, &die));)
		if (die.addr)
			add_unit(dwarf, &die, &listed);
	if (status < 0)
		dwarf->fault = "its DWARF is damaged, or in a form that libdw cannot read";
	ut_map_free(&listed);
	ut_sort_keyed(&dwarf->spans);
}

struct sym_dwarf *sym_dwarf_load(struct sym_file *file)
{
	if (file->dwarf)
		return file->dwarf;
	pthread_mutex_lock(&file->dwarf_lock);
	if (!file->dwarf) {
		struct sym_dwarf *dwarf = ut_alloc(1, sizeof(*dwarf));
		find_holder(dwarf, file);
		if (dwarf->holder)
			index_units(dwarf);
		file->dwarf = dwarf;
	}
	pthread_mutex_unlock(&file->dwarf_lock);
	return file->dwarf;
}

struct sym_dwarf_unit *sym_dwarf_unit_at(struct sym_file *file, uint64_t address)
{
	struct sym_dwarf *dwarf = sym_dwarf_load(file);
	const struct sym_unit_span *span = ut_floor(&dwarf->spans, address + dwarf->bias);
	if (!span || address + dwarf->bias >= span->end)
		return nullptr;
	struct sym_dwarf_unit *unit = &dwarf->units.at[span->unit];
	if (!unit->reader)
		atomic_compare_exchange_strong(&unit->reader, &(struct sym_dwarf_reader *){nullptr},
					       &dwarf->readers[ut_thread_number() % dwarf->own.views.count]);
	return unit;
}

struct sym_scope *sym_add_scope(struct sym_dwarf_reader *reader, const Dwarf_Die *die)
{
	return ut_push(&reader->scopes,
		       ut_arena_copy(&reader->arena, &(struct sym_scope){*die}, sizeof(struct sym_scope)));
}

struct sym_scope *sym_unit_scope(struct sym_dwarf_unit *unit)
{
	if (unit->scope)
		return unit->scope;
	struct sym_dwarf_reader *reader = unit->reader;
	Dwarf_Die die = {};
	while (reader->reached_offset < unit->offset && !reach_next_unit(reader, &die))
		continue;
	dwarf_offdie(reader->own, unit->offset, &die);
	return unit->scope = sym_add_scope(reader, &die);
}

struct sym_line_table *sym_line_table_of(struct sym_dwarf_reader *reader, Dwarf_Die *unit)
{
	Dwarf_Attribute attribute;
	Dwarf_Word offset;
	if (dwarf_formudata(dwarf_attr(unit, DW_AT_stmt_list, &attribute), &offset))
		offset = UINT64_MAX;
	bool is_shared = reader->shared && dwarf_cu_getdwarf(unit->cu) == reader->shared;
	size_t count = reader->tables.count;
	struct sym_known_table *known = ut_map_put(&reader->tables, offset << 1 | is_shared);
	if (reader->tables.count > count)
		known->table = sym_line_table_open(is_shared ? &reader->dwarf->shared_lines
							     : &reader->dwarf->own_lines,
						   offset, sym_die_string(unit, DW_AT_comp_dir));
	return &known->table;
}

static void free_reader(struct sym_dwarf_reader *reader)
{
	ut_each (scope, &reader->scopes)
		free((*scope)->children.at);
	free(reader->scopes.at);
	ut_each (known, &reader->tables)
		sym_line_table_free(&known->table);
	ut_map_free(&reader->tables);
	ut_arena_free(&reader->arena);
}

void sym_dwarf_destroy(struct sym_dwarf *dwarf)
{
	if (!dwarf)
		return;
	for (size_t i = 0; i < dwarf->own.views.count; i++)
		free_reader(&dwarf->readers[i]);
	free(dwarf->readers);
	free(dwarf->units.at);
	free(dwarf->spans.at);
	sym_dwarf_close(&dwarf->own);
	sym_dwarf_close(&dwarf->shared);
	free(dwarf);
}
