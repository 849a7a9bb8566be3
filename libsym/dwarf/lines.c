#include "libsym/dwarf/lines.h"

#include <dwarf.h>

#include "libsym/catalog.h"
#include "libsym/dwarf/split.h"
#include "libsym/dwarf/units.h"
#include "libsym/go/functions.h"
#include "libsym/jit/dump.h"
#include "libsym/jit/injected.h"
#include "libsym/locate/locate.h"
#include "libutil/sort.h"
#include "libutil/text.h"

enum { NESTING_LIMIT = 1000 };

/* Most of a unit is types and the insides of functions, where few functions are defined. */
enum search { FOR_CALLS, FOR_OUTER_FUNCTIONS, FOR_ALL_FUNCTIONS };

static void add_child(struct sym_dwarf_reader *reader, struct sym_scope *parent, Dwarf_Die *die)
{
	struct sym_scope *child = nullptr;
	ptrdiff_t next = 0;
	Dwarf_Addr base = 0;
	for (struct sym_range range; sym_next_range(reader->dwarf->holder, die, &next, &base, &range);) {
		child = child ? child : sym_add_scope(reader, die);
		ut_push(&parent->children, {range.start, range.end, child});
	}
}

static bool is_entered(Dwarf_Die *die, int tag, enum search search)
{
	switch (tag) {
	case DW_TAG_lexical_block:
	case DW_TAG_try_block:
	case DW_TAG_catch_block: return true;
	case DW_TAG_namespace:
	case DW_TAG_module: return search != FOR_CALLS;
	/* Lambdas and other local functions are defined inside types inside functions. */
	case DW_TAG_subprogram: return search == FOR_ALL_FUNCTIONS && !dwarf_hasattr(die, DW_AT_declaration);
	case DW_TAG_structure_type:
	case DW_TAG_class_type:
	case DW_TAG_union_type:
	case DW_TAG_enumeration_type: return search == FOR_ALL_FUNCTIONS;
	default: return false;
	}
}

static void index_children(struct sym_dwarf_reader *reader, struct sym_scope *parent, Dwarf_Die *die,
			   enum search search, unsigned depth)
{
	Dwarf_Die child;
	for (int last = depth < NESTING_LIMIT ? dwarf_child(die, &child) : 1; !last;
	     last = dwarf_siblingof(&child, &child)) {
		int tag = dwarf_tag(&child);
		if (tag == (search == FOR_CALLS ? DW_TAG_inlined_subroutine : DW_TAG_subprogram))
			add_child(reader, parent, &child);
		if (is_entered(&child, tag, search))
			index_children(reader, parent, &child, search, depth + 1);
	}
}

static Dwarf_Word number_of(Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word number = 0;
	dwarf_formudata(sym_die_attribute(die, name, &attribute), &number);
	return number;
}

static Dwarf_Die whole_unit(struct sym_dwarf *dwarf, const struct sym_scope *unit)
{
	Dwarf_Die die = unit->die;
	if (!sym_whole_unit(dwarf->holder, &die))
		dwarf->fault = "a .dwo file of its split DWARF is missing; put it beside the binary";
	return die;
}

static struct sym_scope *child_at(const struct sym_scope *scope, uint64_t address)
{
	const struct sym_span *span = ut_floor(&scope->children, address);
	return span && address < span->end ? span->scope : nullptr;
}

static struct sym_scope *search_at(struct sym_dwarf_reader *reader, struct sym_scope *scope,
				   enum search search, uint64_t address)
{
	if (!scope->is_indexed) {
		scope->is_indexed = true;
		Dwarf_Die die = search == FOR_CALLS ? scope->die : whole_unit(reader->dwarf, scope);
		index_children(reader, scope, &die, search, 0);
		ut_sort_keyed(&scope->children);
	}
	return child_at(scope, address);
}

static struct sym_scope *function_at(struct sym_dwarf_unit *unit, uint64_t address)
{
	struct sym_scope *function =
		search_at(unit->reader, sym_unit_scope(unit), FOR_OUTER_FUNCTIONS, address);
	if (function)
		return function;
	/* An index of its own, so that no answer depends on what was asked before. */
	if (!unit->deep_scope)
		unit->deep_scope = sym_add_scope(unit->reader, &unit->scope->die);
	return search_at(unit->reader, unit->deep_scope, FOR_ALL_FUNCTIONS, address);
}

/* dwarf_decl_file() fails an assertion on split DWARF. */
static const char *declaring_file(struct sym_dwarf_reader *reader, Dwarf_Die *die)
{
	Dwarf_Attribute attribute;
	Dwarf_Die unit;
	if (!sym_die_attribute(die, DW_AT_decl_file, &attribute) ||
	    !dwarf_cu_die(attribute.cu, &unit, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr))
		return nullptr;
	Dwarf_Word number = number_of(die, DW_AT_decl_file);
	const Dwarf *home = dwarf_cu_getdwarf(attribute.cu);
	if (home == reader->own || home == reader->shared)
		return sym_line_table_path(sym_line_table_of(reader, &unit), number);
	Dwarf_Files *files; /* of a .dwo file, which only libdw has open */
	return dwarf_getsrcfiles(&unit, &files, nullptr) ? nullptr
							 : dwarf_filesrc(files, number, nullptr, nullptr);
}

static struct sym_line_table *lines_of(struct sym_dwarf_unit *unit)
{
	return sym_line_table_of(unit->reader, &sym_unit_scope(unit)->die);
}

static const struct sym_source *describe_call(struct sym_dwarf_unit *unit, struct sym_scope *call,
					      bool with_site)
{
	if (!call->call.inlined) {
		const char *name = sym_die_string(&call->die, DW_AT_linkage_name);
		name = name ? name : sym_die_string(&call->die, DW_AT_MIPS_linkage_name);
		if (!name) { /* a plain name need not be unique */
			name = sym_die_string(&call->die, DW_AT_name);
			const char *file = declaring_file(unit->reader, &call->die);
			file = file ? ut_base_name(file) : "";
			call->call.identity =
				ut_hash(file, strlen(file), number_of(&call->die, DW_AT_decl_line)) >> 16;
		}
		call->call.inlined = name ? name : "[unknown]";
	}
	if (with_site && !call->has_call_site) {
		if (dwarf_hasattr(&call->die, DW_AT_call_file))
			call->call.file =
				sym_line_table_path(lines_of(unit), number_of(&call->die, DW_AT_call_file));
		call->call.line = (uint32_t)number_of(&call->die, DW_AT_call_line);
		call->has_call_site = true;
	}
	return &call->call;
}

static void add_inlined_calls(struct sym_dwarf_unit *unit, uint64_t address, bool with_sites,
			      sym_sources *sources)
{
	for (struct sym_scope *scope = function_at(unit, address);
	     scope && (scope = search_at(unit->reader, scope, FOR_CALLS, address)) &&
	     sources->count < NESTING_LIMIT;) {
		const struct sym_source *call = describe_call(unit, scope, with_sites);
		ut_last(sources).file = call->file;
		ut_last(sources).line = call->line;
		ut_push(sources, {.inlined = call->inlined, .identity = call->identity});
	}
}

/* For code that no unit covers. */
static void find_other_sources(const struct sym_image *image, uint64_t address, unsigned details,
			       sym_sources *sources)
{
	struct sym_file *file = image->file;
	SYM_HOLD(file);
	if (file->dump && details & SYM_LINES) {
		sym_dump_set_line(file, address, sources->at);
	} else if (image->record.flags & SYM_INJECTED && details & SYM_LINES &&
		   file->dwarf->own.views.count) {
		pthread_mutex_lock(&file->dwarf->readers->lock);
		sym_injected_set_line(file, file->dwarf->readers->own, address + file->dwarf->bias,
				      sources->at);
		pthread_mutex_unlock(&file->dwarf->readers->lock);
	} else {
		sym_go_sources(file, address, details, sources);
	}
}

void sym_image_sources(struct sym_image *image, uint64_t address, unsigned details, sym_sources *sources)
{
	sources->count = 0;
	ut_push(sources, {});
	if (image->record.kind == SYM_GIVEN) {
		const struct sym_given *given = &image->given.at[address].key;
		sources->at[0] =
			(struct sym_source){given->is_inlined ? given->symbol : nullptr, given->offset,
					    given->file, given->line, given->start_line};
	}
	struct sym_file *file = details ? sym_image_file(image) : nullptr;
	if (!file)
		return;
	struct sym_dwarf_unit *unit = sym_dwarf_unit_at(file, address);
	if (!unit) {
		find_other_sources(image, address, details, sources);
		return;
	}
	SYM_HOLD(unit->reader);
	address += file->dwarf->bias;
	if (details & SYM_INLINES)
		add_inlined_calls(unit, address, details & SYM_LINES, sources);
	if (details & SYM_LINES)
		sym_line_table_find(lines_of(unit), file->dwarf->holder, address, &ut_last(sources));
}

/* Link-time optimisation puts all code in one made-up unit, but each function still knows its own. */
static Dwarf_Die original_unit(struct sym_dwarf_unit *unit, uint64_t address)
{
	Dwarf_Die die = whole_unit(unit->reader->dwarf, sym_unit_scope(unit)), origin;
	if (ut_compare_text(dwarf_diename(&die), "<artificial>"))
		return die;
	struct sym_scope *function = function_at(unit, address);
	Dwarf_Attribute name;
	if (function && sym_die_attribute(&function->die, DW_AT_name, &name) &&
	    dwarf_cu_die(name.cu, &origin, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr) &&
	    dwarf_diename(&origin))
		return origin;
	return die;
}

struct sym_unit sym_image_unit(struct sym_image *image, uint64_t address)
{
	struct sym_file *file = sym_image_file(image);
	struct sym_dwarf_unit *unit = file ? sym_dwarf_unit_at(file, address) : nullptr;
	if (!unit)
		return (struct sym_unit){};
	SYM_HOLD(unit->reader);
	Dwarf_Die die = original_unit(unit, address + file->dwarf->bias);
	return (struct sym_unit){dwarf_diename(&die), sym_die_string(&die, DW_AT_comp_dir)};
}

struct sym_source_facts sym_dwarf_source_facts(struct sym_file *file, uint64_t address, const char *source)
{
	struct sym_dwarf_unit *unit = sym_dwarf_unit_at(file, address);
	if (!unit)
		return (struct sym_source_facts){};
	SYM_HOLD(unit->reader);
	struct sym_line_table *table = lines_of(unit);
	struct sym_source_facts facts = {sym_die_string(&unit->scope->die, DW_AT_comp_dir)};
	for (size_t i = 0; i < table->files.count && !facts.md5; i++)
		if (table->files.at[i].md5 && !ut_compare_text(sym_line_table_path(table, i), source))
			facts.md5 = table->files.at[i].md5;
	return facts;
}
