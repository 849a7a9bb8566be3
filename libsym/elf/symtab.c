#include "libsym/elf/symtab.h"

#include "libsym/catalog.h"

/* On ppc64 a function symbol points at a descriptor, whose first word is the address of the code. */
static const struct sym_section *follow_descriptor(const struct sym_file *file, uint64_t *address)
{
	const struct sym_section *descriptors = sym_section_named(file, ".opd");
	if (!descriptors)
		return nullptr;
	*address = ut_u64_at(sym_section_bytes(file, descriptors), *address - descriptors->address);
	return sym_code_section_at(file, *address);
}

static bool wants_marks(const struct sym_file *file)
{
	const struct sym_catalog *catalog = file->catalog;
	return catalog->options.wants_code &&
	       (file->header.e_machine == EM_ARM || file->header.e_machine == EM_AARCH64);
}

/* $a, $t, $x and $d begin code or data. Where those were stripped, a Thumb function's address is odd. */
static void add_mark(struct sym_file *file, uint64_t start, unsigned type, const char *name)
{
	if (type != STT_NOTYPE && file->header.e_machine == EM_ARM)
		ut_push(&file->marks, {start & ~(uint64_t)1, start & 1 ? SYM_THUMB : SYM_USUAL});
	else if (type == STT_NOTYPE && name[0] == '$' && name[1] && (!name[2] || name[2] == '.'))
		ut_push(&file->marks,
			{start, name[1] == 'd' ? SYM_DATA : (name[1] == 't' ? SYM_THUMB : SYM_USUAL)});
}

static void add_symbol(struct sym_file *file, const struct sym_file *source, const GElf_Sym *entry,
		       const struct sym_section *section, const char *name)
{
	unsigned type = GELF_ST_TYPE(entry->st_info);
	if (type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE)
		return;
	uint64_t start = entry->st_value + (source->header.e_type == ET_REL ? section->address : 0);
	if (file->header.e_machine == EM_PPC64 && !strcmp(section->name, ".opd"))
		section = follow_descriptor(file, &start);
	if (section && section->is_code && wants_marks(file))
		add_mark(file, start, type, name);
	/* Reading a name brings its page into memory, so look only where it can matter. */
	if (!section || !section->is_code || !entry->st_name ||
	    ((type == STT_NOTYPE || !entry->st_size) && sym_is_assembler_label(name)))
		return;
	if (file->header.e_machine == EM_ARM && type != STT_NOTYPE)
		start &= ~(uint64_t)1;
	if (start - section->address >= section->header.sh_size)
		return;
	unsigned traits = SYM_VERSIONED | (entry->st_size ? SYM_SIZED : 0) |
			  (type != STT_NOTYPE ? SYM_TYPED : 0) | (type == STT_GNU_IFUNC ? SYM_INDIRECT : 0) |
			  (GELF_ST_BIND(entry->st_info) != STB_LOCAL ? SYM_GLOBAL : 0);
	uint64_t end = entry->st_size ? start + entry->st_size : section->address + section->header.sh_size;
	ut_push(&file->symbols.symbols,
		{.start = start, .end = end, .name = name, .traits = (uint16_t)traits});
}

/* The section numbers of a file with more than 65,000 sections. */
static Elf_Data *wide_section_numbers(const struct sym_file *source, const struct sym_section *table)
{
	ut_each (section, &source->sections)
		if (section->header.sh_type == SHT_SYMTAB_SHNDX &&
		    section->header.sh_link == table - source->sections.at)
			return sym_section_data(source, section);
	return nullptr;
}

static void add_table(struct sym_file *file, const struct sym_file *source, const struct sym_section *table)
{
	Elf_Data *data = sym_section_data(source, table), *wide = wide_section_numbers(source, table);
	struct ut_cursor names = sym_linked_strings(source, table);
	if (!data) {
		file->is_damaged = true;
		return;
	}
	size_t count = data->d_size / gelf_fsize(source->elf, ELF_T_SYM, 1, EV_CURRENT);
	ut_reserve(&file->symbols.symbols, file->symbols.symbols.count + count);
	ut_prefault(file->symbols.symbols.at + file->symbols.symbols.count,
		    count / 2 * sizeof(struct sym_symbol));
	GElf_Sym entry;
	Elf32_Word number = 0;
	for (int i = 1; gelf_getsymshndx(data, wide, i, &entry, &number); i++) {
		const char *name = sym_string_at(names, entry.st_name);
		if (!name) {
			file->is_damaged = true;
			continue;
		}
		if (file->role == SYM_ROLE_KERNEL && !entry.st_size)
			sym_file_note_marker(file, name, entry.st_value);
		if (entry.st_shndx != SHN_XINDEX)
			number = entry.st_shndx < SHN_LORESERVE ? entry.st_shndx : 0;
		if (number && number < source->sections.count)
			add_symbol(file, source, &entry, &source->sections.at[number], name);
	}
}

void sym_elf_add_symbols(struct sym_file *file, const struct sym_file *source)
{
	const struct sym_section *full = nullptr, *dynamic = nullptr;
	ut_each (section, &source->sections) {
		full = section->header.sh_type == SHT_SYMTAB ? section : full;
		dynamic = section->header.sh_type == SHT_DYNSYM ? section : dynamic;
	}
	if (full)
		add_table(file, source, full);
	/* .symtab repeats .dynsym, unless strip has thinned it out. */
	if (dynamic && (!full || full->header.sh_size < dynamic->header.sh_size || file->is_damaged))
		add_table(file, source, dynamic);
}
