#include "libsym/dwarf/open.h"

#include <dwarf.h>
#include <libdeflate.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zstd.h>

#include "libutil/file.h"
#include "libutil/text.h"

enum { COMPRESSED_BY_ZSTD = 2, USUAL_RATIO = 4, BEST_RATIO = 1032 /* of deflate */ };

/* What follows .debug_ or .zdebug_ in NAME, or nullptr. */
static const char *dwarf_suffix(const char *name)
{
	if (ut_starts_with(name, ".debug_"))
		return name + strlen(".debug_");
	return ut_starts_with(name, ".zdebug_") ? name + strlen(".zdebug_") : nullptr;
}

static const struct sym_section *find_section(const struct sym_file *file, const char *suffix)
{
	ut_each (section, &file->sections)
		if (section->header.sh_type != SHT_NOBITS &&
		    !ut_compare_text(dwarf_suffix(section->name), suffix))
			return section;
	return nullptr;
}

bool sym_has_dwarf_section(const struct sym_file *file, const char *suffix)
{
	return find_section(file, suffix);
}

struct ut_cursor sym_dwarf_section(const struct sym_dwarf_handle *handle, const struct sym_file *file,
				   const char *suffix)
{
	const struct sym_section *section = handle->views.count ? find_section(file, suffix) : nullptr;
	Elf_Data *data =
		section ? elf_getdata(elf_getscn(handle->elf, (size_t)(section - file->sections.at)), nullptr)
			: nullptr;
	return ut_cursor(data ? data->d_buf : nullptr, data ? data->d_size : 0, sym_is_swapped(file));
}

/* libdw 0.188 looks for the target of DWARF 5's references to a supplementary file in the referring one. */
static bool follow_reference(Dwarf_Attribute *reference, Dwarf_Die *target)
{
	if (reference->form != DW_FORM_ref_sup4 && reference->form != DW_FORM_ref_sup8)
		return dwarf_formref_die(reference, target);
	Dwarf_Attribute number = *reference;
	number.form = reference->form == DW_FORM_ref_sup4 ? DW_FORM_data4 : DW_FORM_data8;
	Dwarf_Word offset;
	Dwarf *shared = dwarf_getalt(dwarf_cu_getdwarf(reference->cu));
	return shared && !dwarf_formudata(&number, &offset) && dwarf_offdie(shared, offset, target);
}

Dwarf_Attribute *sym_die_attribute(Dwarf_Die *die, unsigned name, Dwarf_Attribute *attribute)
{
	enum { LONGEST_CHAIN = 16 };
	Dwarf_Die next = *die;
	for (unsigned steps = 0; steps < LONGEST_CHAIN; steps++) {
		if (dwarf_attr(&next, name, attribute))
			return attribute;
		if (!dwarf_attr(&next, DW_AT_abstract_origin, attribute) &&
		    !dwarf_attr(&next, DW_AT_specification, attribute))
			return dwarf_attr_integrate(&next, name,
						    attribute); /* a split unit's skeleton may have it */
		if (!follow_reference(attribute, &next))
			break;
	}
	return nullptr;
}

static bool is_needed(const char *suffix, enum sym_dwarf_use use)
{
	static const char *const needed[] = {"info",	 "abbrev", "str",    "str_offsets", "line",
					     "line_str", "addr",   "ranges", "rnglists",    "aranges"};
	if (use == SYM_FOR_FRAMES)
		return !strcmp(suffix, "frame");
	for (size_t i = 0; i < UT_COUNT(needed); i++)
		if (!strcmp(suffix, needed[i]))
			return true;
	return false;
}

/* libdw would decompress every section that it knows, and open a dwz file without checking it. */
static void hide(Elf_Scn *section, GElf_Shdr header)
{
	header.sh_type = SHT_NOBITS;
	gelf_update_shdr(section, &header);
}

static bool unpack(uint32_t method, const void *packed, size_t packed_size, void *plain, size_t size)
{
	if (method == COMPRESSED_BY_ZSTD)
		return ZSTD_decompress(plain, size, packed, packed_size) == size;
	struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
	bool ok = inflater && method == ELFCOMPRESS_ZLIB &&
		  !libdeflate_zlib_decompress(inflater, packed, packed_size, plain, size, nullptr);
	libdeflate_free_decompressor(inflater);
	return ok;
}

/* Puts the expanded bytes in place of the packed ones. libelf could, but it takes twice as long as
 * libdeflate, and learned zstd only in 0.189. */
static bool expand(struct sym_dwarf_handle *handle, Elf_Scn *section, GElf_Shdr header)
{
	GElf_Chdr packing;
	if (!(header.sh_flags & SHF_COMPRESSED))
		return true;
	Elf_Data *views[] = {elf_rawdata(section, nullptr), elf_getdata(section, nullptr)};
	size_t skipped = gelf_fsize(handle->elf, ELF_T_CHDR, 1, EV_CURRENT);
	if (!views[0] || !views[1] || !gelf_getchdr(section, &packing) ||
	    packing.ch_size / BEST_RATIO > views[0]->d_size)
		return false;
	/* A size that cannot be had costs only this file's DWARF. */
	uint8_t *plain = ut_push(&handle->expanded, malloc(packing.ch_size + 1));
	if (!plain)
		return false;
	ut_prefault(plain, UT_MIN(packing.ch_size, views[0]->d_size * USUAL_RATIO));
	if (!unpack(packing.ch_type, (char *)views[0]->d_buf + skipped, views[0]->d_size - skipped, plain,
		    packing.ch_size))
		return false;
	for (size_t i = 0; i < UT_COUNT(views); i++)
		*views[i] = (Elf_Data){
			.d_buf = plain, .d_size = packing.ch_size, .d_version = EV_CURRENT, .d_align = 1};
	header.sh_flags &= ~(uint64_t)SHF_COMPRESSED;
	return gelf_update_shdr(section, &header);
}

/* The size of an absolute relocation, the only kind that DWARF needs; -1 on an unknown machine. */
static int relocation_size(uint16_t machine, uint64_t type)
{
	static const uint32_t types[][3] = {
		{EM_X86_64, R_X86_64_32, R_X86_64_64}, {EM_386, R_386_32, R_386_32},
		{EM_ARM, R_ARM_ABS32, R_ARM_ABS32},    {EM_AARCH64, R_AARCH64_ABS32, R_AARCH64_ABS64},
		{EM_PPC, R_PPC_ADDR32, R_PPC_ADDR32},  {EM_PPC64, R_PPC64_ADDR32, R_PPC64_ADDR64},
		{EM_S390, R_390_32, R_390_64},
	};
	for (size_t i = 0; i < UT_COUNT(types); i++)
		if (types[i][0] == machine)
			return type == types[i][1] ? 4 : (type == types[i][2] ? 8 : 0);
	return -1;
}

static void store_word(uint8_t *at, size_t size, bool swap, uint64_t value)
{
	for (size_t i = 0; i < size; i++)
		at[swap != UT_HOST_BIG_ENDIAN ? size - 1 - i : i] = (uint8_t)(value >> 8 * i);
}

static bool apply_relocations(Elf *elf, const struct sym_file *file, const struct sym_section *section)
{
	Elf_Data *entries = elf_getdata(elf_getscn(elf, (size_t)(section - file->sections.at)), nullptr);
	Elf_Data *symbols = elf_getdata(elf_getscn(elf, section->header.sh_link), nullptr);
	Elf_Data *target = elf_getdata(elf_getscn(elf, section->header.sh_info), nullptr);
	GElf_Rela entry;
	GElf_Sym symbol;
	for (size_t i = 0; sym_relocation(section, entries, i, &entry); i++) {
		int size = relocation_size(file->header.e_machine, GELF_R_TYPE(entry.r_info));
		if (size < 0 || !target || !target->d_buf || entry.r_offset > target->d_size ||
		    (size_t)size > target->d_size - entry.r_offset ||
		    !gelf_getsym(symbols, (int)GELF_R_SYM(entry.r_info), &symbol))
			return false;
		uint64_t value = symbol.st_value + (uint64_t)entry.r_addend;
		const struct sym_section *home = symbol.st_shndx < file->sections.count
							 ? &file->sections.at[symbol.st_shndx]
							 : nullptr;
		if (home && home->header.sh_flags & SHF_ALLOC)
			value += home->address + SYM_MODULE_BIAS;
		uint8_t *field = (uint8_t *)target->d_buf + entry.r_offset;
		struct ut_cursor old = ut_cursor(field, (size_t)size, sym_is_swapped(file));
		value += section->header.sh_type == SHT_REL ? ut_word(&old, (size_t)size) : 0;
		store_word(field, (size_t)size, old.swap, value);
	}
	return true;
}

/* libdw refuses a dwz file that holds only strings. dwz lists the names of all sections even then, so
 * its note of identity can stand in as a line table, which nothing refers to. */
static void feign_line_table(Elf *elf, const struct sym_file *file)
{
	static const char name[] = ".debug_line";
	const struct sym_section *note = sym_section_named(file, ".note.gnu.build-id");
	note = note ? note : sym_section_named(file, ".debug_sup");
	struct ut_cursor names = sym_section_bytes(file, sym_section_named(file, ".shstrtab"));
	const uint8_t *found = memmem(names.at, ut_left(&names), name, sizeof(name));
	if (!note || !found)
		return;
	GElf_Shdr header = note->header;
	header.sh_name = (GElf_Word)(found - names.at);
	gelf_update_shdr(elf_getscn(elf, (size_t)(note - file->sections.at)), &header);
}

static bool prepare(struct sym_dwarf_handle *handle, const struct sym_file *file, enum sym_dwarf_use use)
{
	for (size_t i = 1; i < file->sections.count; i++) {
		const struct sym_section *section = &file->sections.at[i];
		const char *suffix = dwarf_suffix(section->name);
		if (suffix ? !is_needed(suffix, use) : !strcmp(section->name, ".gnu_debugaltlink"))
			hide(elf_getscn(handle->elf, i), section->header);
		else if (suffix && !expand(handle, elf_getscn(handle->elf, i), section->header))
			return false;
	}
	if (use == SYM_FOR_SOURCES && !sym_has_dwarf_section(file, "info"))
		feign_line_table(handle->elf, file);
	ut_each (section, &file->sections) {
		if (file->header.e_type != ET_REL || section->header.sh_info >= file->sections.count ||
		    (section->header.sh_type != SHT_RELA && section->header.sh_type != SHT_REL))
			continue;
		const char *suffix = dwarf_suffix(file->sections.at[section->header.sh_info].name);
		if (suffix && is_needed(suffix, use) && !apply_relocations(handle->elf, file, section))
			return false;
	}
	return true;
}

void sym_dwarf_open(struct sym_dwarf_handle *handle, const struct sym_file *file, enum sym_dwarf_use use,
		    size_t views)
{
	UT_AUTO_FD int fd = -1;
	*handle = (struct sym_dwarf_handle){.elf = sym_file_private_elf(file, &fd)};
	/* libdw asks the descriptor for the directory in which to look for .dwo files. */
	bool is_ready = handle->elf && prepare(handle, file, use);
	for (Dwarf *view; is_ready && handle->views.count < views &&
			  (view = dwarf_begin_elf(handle->elf, DWARF_C_READ, nullptr));)
		ut_push(&handle->views, view);
	elf_cntl(handle->elf, ELF_C_FDREAD);
	/* Bytes that were expanded, relocated or copied cannot be read again from the file. */
	const struct sym_section *section = find_section(file, "info");
	struct ut_cursor entries = sym_dwarf_section(handle, file, "info");
	if (section && file->header.e_type != ET_REL &&
	    (uintptr_t)entries.at - (uintptr_t)elf_rawfile(handle->elf, nullptr) == section->header.sh_offset)
		handle->entries = entries;
}

void sym_dwarf_release(const struct sym_dwarf_handle *handle, uint64_t start, uint64_t end)
{
	uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE),
		  skipped = -((uintptr_t)handle->entries.at + start) % page;
	if (end <= ut_left(&handle->entries) && start + skipped < end)
		madvise((void *)(handle->entries.at + start + skipped), (end - start - skipped) / page * page,
			MADV_DONTNEED);
}

void sym_dwarf_close(struct sym_dwarf_handle *handle)
{
	ut_each (view, &handle->views)
		dwarf_end(*view);
	free(handle->views.at);
	elf_end(handle->elf);
	ut_each (bytes, &handle->expanded)
		free(*bytes);
	free(handle->expanded.at);
}
