#include "libsym/elf/plt.h"

#include "libutil/sort.h"
#include "libutil/text.h"

struct slot {
	uint64_t address; /* in the global offset table */
	const char *name; /* of the function that it will point to, or nullptr */
};
typedef UT_VECTOR(struct slot) slots;

static const struct machine {
	uint16_t number;
	uint32_t jump_slot, irelative;
	/* Sizes of the header and of a stub, for linkers that write stubs in slot order. */
	uint8_t layouts[3][2];
} machines[] = {
	{EM_X86_64, R_X86_64_JUMP_SLOT, R_X86_64_IRELATIVE, {{}}},
	{EM_386, R_386_JMP_SLOT, R_386_IRELATIVE, {{}}},
	{EM_AARCH64, R_AARCH64_JUMP_SLOT, R_AARCH64_IRELATIVE, {{32, 16}, {32, 24}}},
	{EM_ARM, R_ARM_JUMP_SLOT, R_ARM_IRELATIVE, {{20, 12}, {20, 16}, {32, 16}}},
	{EM_S390, R_390_JMP_SLOT, R_390_IRELATIVE, {{32, 32}}},
	{EM_RISCV, R_RISCV_JUMP_SLOT, R_RISCV_IRELATIVE, {{32, 16}}},
};

static bool is_plt(const struct sym_section *section)
{
	return section && section->is_code &&
	       (ut_starts_with(section->name, ".plt") || !strcmp(section->name, ".iplt"));
}

static const char *indirect_function(struct sym_file *file, const struct sym_section *section,
				     const GElf_Rela *entry)
{
	uint64_t resolver = (uint64_t)entry->r_addend;
	ut_each (holder, &file->sections) {
		uint64_t offset = entry->r_offset - holder->address;
		if (section->header.sh_type == SHT_REL && holder->header.sh_flags & SHF_WRITE &&
		    offset < holder->header.sh_size)
			resolver = ut_u32_at(sym_section_bytes(file, holder), offset);
	}
	if (file->header.e_machine == EM_ARM)
		resolver &= ~(uint64_t)1;
	const struct sym_symbol *symbol = sym_table_find(&file->symbols, resolver, nullptr);
	return symbol && symbol->start == resolver ? symbol->name : nullptr;
}

/* Most of a large library's relocations name nothing. The linker puts those first, and says how many they
 * are. */
static size_t count_relative(const struct sym_file *file, const struct sym_section *relocations)
{
	const struct sym_section *dynamic = sym_section_named(file, ".dynamic");
	Elf_Data *data = dynamic ? sym_section_data(file, dynamic) : nullptr;
	uint64_t address = 0, count = 0;
	GElf_Dyn entry;
	for (int i = 0; data && gelf_getdyn(data, i, &entry) && entry.d_tag != DT_NULL; i++) {
		address = entry.d_tag == DT_RELA || entry.d_tag == DT_REL ? entry.d_un.d_ptr : address;
		count = entry.d_tag == DT_RELACOUNT || entry.d_tag == DT_RELCOUNT ? entry.d_un.d_val : count;
	}
	return address == relocations->address && count < INT32_MAX ? (size_t)count : 0;
}

static void read_slots(struct sym_file *file, const struct machine *machine,
		       const struct sym_section *section, slots *found)
{
	if ((section->header.sh_type != SHT_RELA && section->header.sh_type != SHT_REL) ||
	    !(section->header.sh_flags & SHF_ALLOC) || section->header.sh_link >= file->sections.count)
		return;
	const struct sym_section *table = &file->sections.at[section->header.sh_link];
	Elf_Data *data = sym_section_data(file, section), *symbols = sym_section_data(file, table);
	struct ut_cursor names = sym_linked_strings(file, table);
	bool in_slot_order = machine->layouts[0][1];
	GElf_Rela entry;
	GElf_Sym symbol;
	for (size_t i = count_relative(file, section); sym_relocation(section, data, i, &entry); i++) {
		uint64_t type = GELF_R_TYPE(entry.r_info), number = GELF_R_SYM(entry.r_info);
		if (type == machine->irelative && (!in_slot_order || ut_ends_with(section->name, ".plt")))
			ut_push(found, {entry.r_offset, indirect_function(file, section, &entry)});
		else if (number && (!in_slot_order || type == machine->jump_slot) &&
			 gelf_getsym(symbols, (int)number, &symbol))
			ut_push(found, {entry.r_offset, sym_string_at(names, symbol.st_name)});
	}
}

static void add_stub(struct sym_file *file, uint64_t start, uint64_t size, const char *target)
{
	if (!target || !*target)
		return;
	UT_AUTO char *name = ut_format("%.*s@plt", (int)strcspn(target, "@"), target);
	ut_push(&file->stubs.symbols, {.start = start,
				       .end = start + size,
				       .name = ut_intern(&file->strings, name),
				       .traits = SYM_SIZED});
}

/* The slot through which the x86 stub at OFFSET of SECTION jumps, or nullptr if no stub is there. */
static const struct slot *x86_target(const struct sym_file *file, const struct sym_section *section,
				     uint64_t offset, const slots *all)
{
	struct ut_cursor whole = sym_section_bytes(file, section), code = ut_ahead(whole, offset);
	if (ut_skip(&code, "\xf3\x0f\x1e", 3)) /* endbr */
		ut_u8(&code);
	if (ut_skip(&code, "\x41\xbb", 2)) /* mold's mov to r11d */
		ut_u32(&code);
	ut_skip(&code, "\xf2", 1); /* bnd */
	uint64_t origin = 0;
	if (ut_skip(&code, "\xff\xa3", 2)) { /* jmp *N(%ebx) */
		const struct sym_section *got = sym_section_named(file, ".got.plt");
		got = got ? got : sym_section_named(file, ".got");
		origin = got ? got->address : 0;
	} else if (!ut_skip(&code, "\xff\x25", 2)) {
		return nullptr;
	} else if (file->header.e_machine == EM_X86_64) {
		origin = section->address + (uint64_t)(code.at - whole.at) + 4;
	}
	uint32_t operand = ut_u32(&code);
	uint64_t address = origin ? origin + (uint64_t)(int32_t)operand : operand;
	const struct slot *slot = ut_floor(all, address);
	return slot && slot->address == address ? slot : nullptr;
}

static void add_x86_stubs(struct sym_file *file, const struct sym_section *section, const slots *all)
{
	struct ut_cursor bytes = sym_section_bytes(file, section);
	for (uint64_t offset = 0; offset < ut_left(&bytes); offset += 8) {
		const struct slot *slot = x86_target(file, section, offset, all);
		bool is_short = offset + 8 >= ut_left(&bytes) || x86_target(file, section, offset + 8, all);
		if (slot)
			add_stub(file, section->address + offset, is_short ? 8 : 16, slot->name);
	}
}

static void add_ordered_stubs(struct sym_file *file, const struct machine *machine, const slots *all)
{
	enum { TLS_TRAMPOLINE = 32 };
	const struct sym_section *plt = sym_section_named(file, ".plt");
	for (size_t i = 0; plt && i < UT_COUNT(machine->layouts); i++) {
		uint64_t header = machine->layouts[i][0], size = machine->layouts[i][1];
		uint64_t spare = plt->header.sh_size - header - all->count * size;
		if (!size || (spare && (machine->number != EM_AARCH64 || spare != TLS_TRAMPOLINE)))
			continue;
		for (size_t n = 0; n < all->count; n++)
			add_stub(file, plt->address + header + n * size, size, all->at[n].name);
		return;
	}
}

static void load_stubs(struct sym_file *file, const struct machine *machine)
{
	slots all = {};
	ut_each (section, &file->sections)
		read_slots(file, machine, section, &all);
	ut_sort_keyed(&all);
	if (machine->layouts[0][1]) {
		add_ordered_stubs(file, machine, &all);
	} else {
		ut_each (section, &file->sections)
			if (is_plt(section))
				add_x86_stubs(file, section, &all);
	}
	sym_table_finish(&file->stubs, false);
	free(all.at);
}

struct sym_symbol *sym_stub_at(struct sym_file *file, uint64_t address, uint64_t *limit)
{
	const struct sym_section *section = sym_code_section_at(file, address);
	*limit = UT_MIN(*limit, section ? section->address + section->header.sh_size : address);
	if (!file->has_stubs && is_plt(section)) {
		file->has_stubs = true;
		for (size_t i = 0; i < UT_COUNT(machines); i++)
			if (machines[i].number == file->header.e_machine)
				load_stubs(file, &machines[i]);
	}
	return sym_table_find(&file->stubs, address, limit);
}
