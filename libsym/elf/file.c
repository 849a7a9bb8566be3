#include "libsym/elf/file.h"

#include <elfutils/libdwelf.h>
#include <sys/mman.h>

#include "libsym/catalog.h"
#include "libsym/names.h"
#include "libutil/file.h"
#include "libutil/text.h"

static void read_segments(struct sym_file *file)
{
	size_t count = 0;
	elf_getphdrnum(file->elf, &count);
	GElf_Phdr header;
	for (size_t i = 0; i < count && gelf_getphdr(file->elf, (int)i, &header); i++) {
		if (header.p_type == PT_GNU_EH_FRAME)
			file->frame_index = header.p_vaddr;
		if (header.p_type != PT_LOAD)
			continue;
		if (!file->segments.count)
			file->base = header.p_vaddr - header.p_offset;
		ut_push(&file->segments,
			{header.p_offset, header.p_filesz, header.p_vaddr, header.p_flags & PF_X});
	}
}

static void read_sections(struct sym_file *file)
{
	size_t count = 0, names = 0;
	elf_getshdrnum(file->elf, &count);
	elf_getshdrstrndx(file->elf, &names);
	for (size_t i = 0; i < count; i++) {
		struct sym_section section = {};
		if (!gelf_getshdr(elf_getscn(file->elf, i), &section.header))
			break;
		const char *name = elf_strptr(file->elf, names, section.header.sh_name);
		section.name = name ? name : "";
		section.address = section.header.sh_addr;
		section.is_code =
			section.header.sh_flags & SHF_ALLOC && section.header.sh_flags & SHF_EXECINSTR;
		ut_push(&file->sections, section);
		if (section.is_code && section.header.sh_size) {
			file->code.start =
				file->code.end ? UT_MIN(file->code.start, section.address) : section.address;
			file->code.end = UT_MAX(file->code.end, section.address + section.header.sh_size);
		}
	}
	file->is_damaged = file->header.e_shoff && !file->sections.count;
}

/* The kernel's loader appends the code sections in table order, and puts init code elsewhere. */
static void lay_out_module(struct sym_file *file)
{
	uint64_t resident = 0, elsewhere = 1U << 30;
	ut_each (section, &file->sections) {
		section->is_code &= !ut_starts_with(section->name, ".init");
		section->address = 0;
		if (!(section->header.sh_flags & SHF_ALLOC))
			continue;
		uint64_t *next = section->is_code ? &resident : &elsewhere;
		uint64_t alignment = UT_MAX(section->header.sh_addralign, 1);
		section->address = (*next + alignment - 1) / alignment * alignment;
		*next = section->address + section->header.sh_size;
	}
}

void sym_elf_read_headers(struct sym_file *file)
{
	if (!gelf_getehdr(file->elf, &file->header)) {
		file->failure = "its ELF header is damaged";
		return;
	}
	read_segments(file);
	read_sections(file);
	if (file->header.e_type == ET_REL && file->role != SYM_ROLE_JIT)
		lay_out_module(file);
	const void *bytes;
	ssize_t size = dwelf_elf_gnu_build_id(file->elf, &bytes);
	UT_AUTO char *id = size > 1 ? sym_build_id_text(bytes, (size_t)size) : nullptr;
	file->build_id = sym_intern(file->catalog, id);
}

const struct sym_section *sym_section_named(const struct sym_file *file, const char *name)
{
	ut_each (section, &file->sections)
		if (!strcmp(section->name, name))
			return section;
	return nullptr;
}

const struct sym_section *sym_code_section_at(const struct sym_file *file, uint64_t address)
{
	ut_each (section, &file->sections)
		if (section->is_code && address - section->address < section->header.sh_size)
			return section;
	return nullptr;
}

bool sym_is_discarded(const struct sym_file *file, uint64_t start)
{
	return start <= 1 ||
	       (file->header.e_type != ET_REL && (start < file->code.start || start >= file->code.end));
}

struct ut_cursor sym_section_bytes(const struct sym_file *file, const struct sym_section *section)
{
	if (!section || section->header.sh_type == SHT_NOBITS)
		return ut_cursor(nullptr, 0, false);
	struct ut_cursor in = ut_ahead(file->contents, section->header.sh_offset);
	in.swap = sym_is_swapped(file);
	return ut_slice(&in, section->header.sh_size);
}

Elf_Data *sym_section_data(const struct sym_file *file, const struct sym_section *section)
{
	Elf_Data *data = elf_getdata(elf_getscn(file->elf, (size_t)(section - file->sections.at)), nullptr);
	return data && data->d_buf ? data : nullptr;
}

const char *sym_string_at(struct ut_cursor table, uint64_t offset)
{
	return offset < ut_left(&table) && !table.end[-1] ? (const char *)table.at + offset : nullptr;
}

struct ut_cursor sym_linked_strings(const struct sym_file *file, const struct sym_section *symbols)
{
	size_t link = symbols->header.sh_link;
	return sym_section_bytes(file, link < file->sections.count ? &file->sections.at[link] : nullptr);
}

bool sym_relocation(const struct sym_section *section, Elf_Data *data, size_t number, GElf_Rela *entry)
{
	if (section->header.sh_type == SHT_RELA)
		return gelf_getrela(data, (int)number, entry);
	GElf_Rel plain;
	if (section->header.sh_type != SHT_REL || !gelf_getrel(data, (int)number, &plain))
		return false;
	*entry = (GElf_Rela){plain.r_offset, plain.r_info, 0};
	return true;
}

bool sym_address_of_offset(const struct sym_file *file, uint64_t offset, uint64_t *address)
{
	ut_each (segment, &file->segments) {
		if (offset - segment->offset < segment->size) {
			*address = offset - segment->offset + segment->address;
			return true;
		}
	}
	return false;
}

bool sym_is_swapped(const struct sym_file *file)
{
	return (file->header.e_ident[EI_DATA] == ELFDATA2MSB) != UT_HOST_BIG_ENDIAN;
}

size_t sym_word_size(const struct sym_file *file)
{
	return file->header.e_ident[EI_CLASS] == ELFCLASS32 ? 4 : 8;
}

bool sym_build_ids_match(const char *recorded, const char *actual)
{
	if (!actual)
		return false;
	/* perf pads a short id with zeros to 20 bytes, and cuts a long one there. */
	size_t length = UT_MIN(strlen(recorded), strlen(actual));
	return !strncmp(recorded, actual, length) && !recorded[length + strspn(recorded + length, "0")] &&
	       (!actual[length] || length == 40);
}

void sym_file_release_pages(const struct sym_file *file)
{
	madvise((void *)file->contents.at, ut_left(&file->contents), MADV_DONTNEED);
}

void sym_file_note_marker(struct sym_file *file, const char *name, uint64_t address)
{
	if (name[0] != '_' || name[1] == '_')
		return;
	if (!strcmp(name, "_text"))
		file->text = address;
	else if (!strcmp(name, "_stext"))
		file->stext = address;
	else if (!strcmp(name, "_etext"))
		file->etext = address;
	else if (!strcmp(name, "_edata"))
		file->edata = address;
}

Elf *sym_file_private_elf(const struct sym_file *file, int *fd)
{
	struct stat now = file->status;
	*fd = file->is_in_memory ? ut_memory_file(file->contents.at, ut_left(&file->contents))
				 : ut_open_regular(file->path, &now);
	if (*fd < 0 || now.st_ino != file->status.st_ino || now.st_mtime != file->status.st_mtime)
		return nullptr;
	return elf_begin(*fd, ELF_C_READ_MMAP_PRIVATE, nullptr);
}
