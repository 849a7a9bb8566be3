#include "libsym/dwarf/lines.h"

#include <dwarf.h>

#include "libsym/catalog.h"
#include "libsym/dwarf/discarded.h"
#include "libsym/dwarf/line_header.h"
#include "libsym/dwarf/split.h"
#include "libsym/go/functions.h"
#include "libsym/go/tables.h"
#include "libsym/jit/dump.h"
#include "libsym/jit/injected.h"
#include "libsym/locate/debug_file.h"
#include "libsym/locate/locate.h"
#include "libutil/sort.h"
#include "libutil/text.h"

enum { NESTING_LIMIT = 1000 };

struct span {
	uint64_t start, end;
	struct scope *scope;
};

/* A unit, a function or an inlined call. */
struct scope {
	Dwarf_Die die;
	bool is_indexed;
	bool has_sound_lines; /* of a unit: those of discarded code are gone */
	UT_VECTOR(struct span) children;
	struct sym_source call; /* of an inlined call: the callee, and the place in the caller */
	bool has_call_site;
};

struct sym_dwarf {
	const struct sym_file *holder;
	struct sym_dwarf_handle own, shared;
	const char *fault;
	uint64_t bias;
	struct scope units;
	UT_VECTOR(struct scope *) scopes;
	struct ut_arena arena;
};

static void add_child(struct sym_dwarf *dwarf, struct scope *parent, Dwarf_Die *die)
{
	struct scope *child = NULL;
	Dwarf_Addr base, start, end;
	for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &start, &end)) > 0;) {
		if (start >= end || sym_is_discarded(dwarf->holder, start))
			continue;
		if (!child)
			child = ut_push(
				&dwarf->scopes,
				ut_arena_copy(&dwarf->arena, &(struct scope){.die = *die}, sizeof(*child)));
		ut_push(&parent->children, {start, end, child});
	}
}

/* Adds the entries with the tag WANTED that lie below DIE. */
static void index_children(struct sym_dwarf *dwarf, struct scope *parent, Dwarf_Die *die, int wanted,
			   unsigned depth)
{
	Dwarf_Die child;
	for (int last = depth < NESTING_LIMIT ? dwarf_child(die, &child) : 1; !last;
	     last = dwarf_siblingof(&child, &child)) {
		int tag = dwarf_tag(&child);
		if (tag == wanted)
			add_child(dwarf, parent, &child);
		bool is_block =
			tag == DW_TAG_lexical_block || tag == DW_TAG_try_block || tag == DW_TAG_catch_block;
		/* Lambdas and other local functions are defined inside types inside functions. */
		bool holds_functions = tag == DW_TAG_namespace || tag == DW_TAG_module ||
				       tag == DW_TAG_subprogram || tag == DW_TAG_structure_type ||
				       tag == DW_TAG_class_type || tag == DW_TAG_union_type ||
				       tag == DW_TAG_enumeration_type;
		if (is_block || (wanted == DW_TAG_subprogram && holds_functions &&
				 !(tag == wanted && dwarf_hasattr(&child, DW_AT_declaration))))
			index_children(dwarf, parent, &child, wanted, depth + 1);
	}
}

static Dwarf_Word number_of(Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word number = 0;
	dwarf_formudata(sym_die_attribute(die, name, &attribute), &number);
	return number;
}

static Dwarf_Die whole_unit(struct sym_dwarf *dwarf, const struct scope *unit)
{
	Dwarf_Die die = unit->die;
	if (!sym_whole_unit(dwarf->holder, &die))
		dwarf->fault = "a .dwo file of its split DWARF is missing; put it beside the binary";
	return die;
}

static struct scope *child_at(struct sym_dwarf *dwarf, struct scope *scope, int tag, uint64_t address)
{
	if (!scope)
		return NULL;
	if (!scope->is_indexed) {
		scope->is_indexed = true;
		Dwarf_Die die = tag == DW_TAG_subprogram ? whole_unit(dwarf, scope) : scope->die;
		index_children(dwarf, scope, &die, tag, 0);
		ut_sort_keyed(&scope->children);
	}
	const struct span *span = ut_floor(&scope->children, address);
	return span && address < span->end ? span->scope : NULL;
}

/* dwz moves what several files have in common into a file of its own. */
static void attach_shared_file(struct sym_dwarf *dwarf, const struct sym_file *holder)
{
	bool is_missing;
	const struct sym_file *shared = sym_shared_debug_file(holder, &is_missing);
	if (shared)
		sym_dwarf_open(&dwarf->shared, shared, SYM_FOR_SOURCES);
	if (dwarf->shared.dwarf)
		dwarf_setalt(dwarf->own.dwarf, dwarf->shared.dwarf);
	else if (shared || is_missing)
		dwarf->fault =
			"the dwz file that its DWARF refers to is missing; install the whole debug package";
}

static const char *explain_missing_dwarf(struct sym_file *file)
{
	if (sym_has_other_lines(file))
		return NULL;
	return file->role == SYM_ROLE_JIT || strstr(file->path, "/jitted-")
		       ? "generated code has lines only if its runtime writes them in a jitdump"
		       : "it has no DWARF; build it with -g, or install its debug package";
}

bool sym_has_other_lines(struct sym_file *file)
{
	return file->dump ? file->dump->has_lines : sym_go_tables(file) != NULL;
}

static void index_units(struct sym_dwarf *dwarf, struct sym_file *file)
{
	struct sym_file *holder = sym_has_dwarf_section(file, "info") ? file : sym_debug_file(file);
	if (!holder || !sym_has_dwarf_section(holder, "info")) {
		dwarf->fault = explain_missing_dwarf(file);
		return;
	}
	dwarf->holder = holder;
	dwarf->bias = holder->header.e_type == ET_REL ? SYM_MODULE_BIAS : 0;
	sym_dwarf_open(&dwarf->own, holder, SYM_FOR_SOURCES);
	int status = -1;
	if (dwarf->own.dwarf) {
		attach_shared_file(dwarf, holder);
		Dwarf_Die die;
		for (Dwarf_CU *unit = NULL;
		     !(status = dwarf_get_units(dwarf->own.dwarf, unit, &unit, NULL, NULL, &die, NULL));)
			if (die.addr)
				add_child(dwarf, &dwarf->units, &die);
	}
	if (status < 0)
		dwarf->fault = "its DWARF is damaged, or in a form that libdw cannot read";
	ut_sort_keyed(&dwarf->units.children);
}

void sym_dwarf_load(struct sym_file *file)
{
	if (!file->dwarf) {
		struct sym_dwarf dwarf = {.units.is_indexed = true};
		file->dwarf = ut_copy(&dwarf, sizeof(dwarf));
		index_units(file->dwarf, file);
	}
}

/* The unit around *ADDRESS, which becomes an address of the DWARF's. */
static struct scope *unit_at(struct sym_file *file, uint64_t *address)
{
	sym_dwarf_load(file);
	*address += file->dwarf->bias;
	struct scope *unit = child_at(file->dwarf, &file->dwarf->units, DW_TAG_compile_unit, *address);
	if (unit && !unit->has_sound_lines && !file->dwarf->bias &&
	    dwarf_hasattr(&unit->die, DW_AT_stmt_list))
		sym_drop_discarded_lines(&file->dwarf->own, file->dwarf->holder,
					 number_of(&unit->die, DW_AT_stmt_list));
	if (unit)
		unit->has_sound_lines = true;
	return unit;
}

static const char *file_numbered(Dwarf_Die *unit, Dwarf_Word number)
{
	Dwarf_Files *files;
	return dwarf_getsrcfiles(unit, &files, NULL) ? NULL : dwarf_filesrc(files, number, NULL, NULL);
}

/* dwarf_decl_file() fails an assertion on split DWARF. */
static const char *declaring_file(Dwarf_Die *die)
{
	Dwarf_Attribute attribute;
	Dwarf_Die unit;
	if (!sym_die_attribute(die, DW_AT_decl_file, &attribute) ||
	    !dwarf_cu_die(attribute.cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL))
		return NULL;
	return file_numbered(&unit, number_of(die, DW_AT_decl_file));
}

static const struct sym_source *describe_call(struct scope *unit, struct scope *call, bool with_site)
{
	if (!call->call.inlined) {
		const char *name = sym_die_string(&call->die, DW_AT_linkage_name);
		name = name ? name : sym_die_string(&call->die, DW_AT_MIPS_linkage_name);
		if (!name) { /* a plain name need not be unique */
			name = sym_die_string(&call->die, DW_AT_name);
			const char *file = declaring_file(&call->die);
			file = file ? ut_base_name(file) : "";
			call->call.identity =
				ut_hash(file, strlen(file), number_of(&call->die, DW_AT_decl_line)) >> 16;
		}
		call->call.inlined = name ? name : "[unknown]";
	}
	if (with_site && !call->has_call_site) {
		if (dwarf_hasattr(&call->die, DW_AT_call_file))
			call->call.file = file_numbered(&unit->die, number_of(&call->die, DW_AT_call_file));
		call->call.line = (uint32_t)number_of(&call->die, DW_AT_call_line);
		call->has_call_site = true;
	}
	return &call->call;
}

static void add_inlined_calls(struct sym_dwarf *dwarf, struct scope *unit, uint64_t address, bool with_sites,
			      sym_sources *sources)
{
	struct scope *scope = child_at(dwarf, unit, DW_TAG_subprogram, address);
	while ((scope = child_at(dwarf, scope, DW_TAG_inlined_subroutine, address)) &&
	       sources->count < NESTING_LIMIT) {
		const struct sym_source *call = describe_call(unit, scope, with_sites);
		ut_last(sources).file = call->file;
		ut_last(sources).line = call->line;
		ut_push(sources, {.inlined = call->inlined, .identity = call->identity});
	}
}

static void set_line(struct scope *unit, uint64_t address, struct sym_source *source)
{
	Dwarf_Line *line = dwarf_getsrc_die(&unit->die, address);
	int number = 0;
	if (line && !dwarf_lineno(line, &number)) {
		source->file = dwarf_linesrc(line, NULL, NULL);
		source->line = (uint32_t)number;
	}
}

void sym_image_sources(struct sym_image *image, uint64_t address, unsigned details, sym_sources *sources)
{
	sources->count = 0;
	ut_push(sources, {0});
	if (image->record.kind == SYM_GIVEN) {
		const struct sym_given *given = &image->given.at[address].key;
		sources->at[0] = (struct sym_source){given->is_inlined ? given->symbol : NULL, given->offset,
						     given->file, given->line, given->start_line};
	}
	struct sym_file *file = details ? sym_image_file(image) : NULL;
	if (!file)
		return;
	SYM_HOLD(file);
	struct scope *unit = unit_at(file, &address);
	if (file->dump && details & SYM_LINES)
		sym_dump_set_line(file, address, sources->at);
	else if (image->record.flags & SYM_INJECTED && !unit && details & SYM_LINES)
		sym_injected_set_line(file, file->dwarf->own.dwarf, address, sources->at);
	else if (!unit)
		sym_go_sources(file, address, details, sources);
	if (unit && details & SYM_INLINES)
		add_inlined_calls(file->dwarf, unit, address, details & SYM_LINES, sources);
	if (unit && details & SYM_LINES)
		set_line(unit, address, &ut_last(sources));
}

/* Link-time optimisation puts all code in one made-up unit, but each function still knows its own. */
static Dwarf_Die original_unit(struct sym_dwarf *dwarf, struct scope *unit, uint64_t address)
{
	Dwarf_Die die = whole_unit(dwarf, unit), origin;
	if (ut_compare_text(dwarf_diename(&die), "<artificial>"))
		return die;
	struct scope *function = child_at(dwarf, unit, DW_TAG_subprogram, address);
	Dwarf_Attribute name;
	if (function && sym_die_attribute(&function->die, DW_AT_name, &name) &&
	    dwarf_cu_die(name.cu, &origin, NULL, NULL, NULL, NULL, NULL, NULL) && dwarf_diename(&origin))
		return origin;
	return die;
}

struct sym_unit sym_image_unit(struct sym_image *image, uint64_t address)
{
	struct sym_file *file = sym_image_file(image);
	if (!file)
		return (struct sym_unit){0};
	SYM_HOLD(file);
	struct scope *unit = unit_at(file, &address);
	if (!unit)
		return (struct sym_unit){0};
	Dwarf_Die die = original_unit(file->dwarf, unit, address);
	return (struct sym_unit){dwarf_diename(&die), sym_die_string(&die, DW_AT_comp_dir)};
}

struct sym_source_facts sym_dwarf_source_facts(struct sym_file *file, uint64_t address, const char *source)
{
	struct scope *unit = unit_at(file, &address);
	Dwarf_Files *files;
	size_t count = 0;
	if (!unit || dwarf_getsrcfiles(&unit->die, &files, &count))
		return (struct sym_source_facts){0};
	struct sym_source_facts facts = {sym_die_string(&unit->die, DW_AT_comp_dir)};
	struct ut_cursor table = ut_ahead(sym_dwarf_section(&file->dwarf->own, file->dwarf->holder, "line"),
					  number_of(&unit->die, DW_AT_stmt_list));
	struct sym_line_header header = sym_read_line_header(&table);
	for (size_t i = 0; i < count && !facts.md5; i++)
		if (!ut_compare_text(dwarf_filesrc(files, i, NULL, NULL), source))
			facts.md5 = sym_line_file_md5(header, i);
	return facts;
}

const char *sym_dwarf_fault(const struct sym_dwarf *dwarf)
{
	return dwarf ? dwarf->fault : NULL;
}

void sym_dwarf_destroy(struct sym_dwarf *dwarf)
{
	if (!dwarf)
		return;
	ut_each (scope, &dwarf->scopes)
		free((*scope)->children.at);
	free(dwarf->scopes.at);
	free(dwarf->units.children.at);
	ut_arena_free(&dwarf->arena);
	sym_dwarf_close(&dwarf->own);
	sym_dwarf_close(&dwarf->shared);
	free(dwarf);
}
