/* Instructions in words, with their targets. */
#include "libsym/catalog.h"
#include "libsym/code/capstone.h"
#include "libsym/code/x86.h"
#include "libsym/elf/file.h"
#include "libutil/sort.h"

/* The name of what a relocation of a module refers to. *TARGET is set if that is the module's own code. */
static const char *relocated(const struct sym_file *file, const struct sym_section *relocations,
			     const GElf_Rela *entry, uint64_t *target)
{
	size_t link = relocations->header.sh_link;
	const struct sym_section *table = link < file->sections.count ? &file->sections.at[link] : nullptr;
	GElf_Sym symbol;
	if (!table || !gelf_getsym(sym_section_data(file, table), (int)GELF_R_SYM(entry->r_info), &symbol))
		return nullptr;
	if (GELF_ST_TYPE(symbol.st_info) != STT_SECTION || symbol.st_shndx >= file->sections.count)
		return sym_string_at(sym_linked_strings(file, table), symbol.st_name);
	const struct sym_section *section = &file->sections.at[symbol.st_shndx];
	if (section->is_code && relocations->header.sh_type == SHT_RELA)
		*target = section->address + (uint64_t)entry->r_addend;
	return section->name;
}

static void apply_relocations(const struct sym_code *code, const struct sym_section *relocations,
			      uint64_t base, struct sym_disassembly *all)
{
	Elf_Data *data = sym_section_data(code->file, relocations);
	GElf_Rela entry;
	for (size_t i = 0; data && sym_relocation(relocations, data, i, &entry); i++) {
		uint64_t address = base + entry.r_offset, target = UINT64_MAX;
		const struct sym_instruction *instruction = ut_floor(&code->instructions, address);
		if (!instruction || address - instruction->address >= instruction->size)
			continue;
		struct sym_disassembly *out = &all[instruction - code->instructions.at];
		out->symbol = relocated(code->file, relocations, &entry, &target);
		if (!out->has_target || target == UINT64_MAX)
			continue;
		/* On x86 a branch counts from its end, which the addend makes up for. */
		out->target = target + (code->set == SYM_SET_X86_64
						? instruction->address + instruction->size - address
						: 0);
		out->symbol = nullptr;
	}
}

/* A module's calls have no targets until it is loaded. */
static void name_relocations(const struct sym_code *code, struct sym_disassembly *all)
{
	struct sym_file *file = code->file;
	const struct sym_section *own = sym_code_section_at(file, code->start);
	SYM_HOLD(file);
	ut_each (section, &file->sections)
		if ((section->header.sh_type == SHT_RELA || section->header.sh_type == SHT_REL) &&
		    section->header.sh_info == own - file->sections.at)
			apply_relocations(code, section, own->address, all);
}

struct sym_disassembly *sym_code_disassemble(const struct sym_code *code, const char **failure)
{
	*failure = code->failure;
	if (*failure)
		return nullptr;
	struct sym_disassembly *all = ut_alloc(code->instructions.count, sizeof(*all));
	if (code->set == SYM_SET_X86_64 || code->set == SYM_SET_I386) {
		sym_x86_disassemble(code, all);
	} else if (!sym_capstone_disassemble(code, all)) {
		*failure = "Capstone is needed for its machine's instructions; install libcapstone";
		free(all);
		return nullptr;
	}
	if (code->file->header.e_type == ET_REL)
		name_relocations(code, all);
	return all;
}
