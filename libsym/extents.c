/* Where functions begin and end according to the unwind tables, which stripping leaves in place. */
#include <dwarf.h>
#include <elfutils/libdw.h>

#include "libsym/internal.h"
#include "libsym/unwind/rule.h"

/* Reads a number in one of the DW_EH_PE formats; sets `overrun` for one that compilers do not use. */
static uint64_t read_encoded(struct ut_cursor *in, unsigned encoding, size_t word_size)
{
	switch (encoding & 0x0f) {
	case DW_EH_PE_absptr: return ut_word(in, word_size);
	case DW_EH_PE_udata4: return ut_u32(in);
	case DW_EH_PE_sdata4: return (uint64_t)(int32_t)ut_u32(in);
	case DW_EH_PE_udata8:
	case DW_EH_PE_sdata8: return ut_u64(in);
	default: in->overrun = true; return 0;
	}
}

static uint8_t address_encoding(const Dwarf_CIE *cie, size_t word_size)
{
	struct ut_cursor in = ut_cursor(cie->augmentation_data, cie->augmentation_data_size, false);
	for (const char *letter = cie->augmentation; *letter; letter++) {
		if (*letter == 'R')
			return ut_u8(&in);
		if (*letter == 'L')
			ut_u8(&in);
		else if (*letter == 'P')
			read_encoded(&in, ut_u8(&in), word_size);
	}
	return DW_EH_PE_absptr;
}

struct common_entry {
	uint64_t key; /* its offset */
	uint8_t encoding;
};

static void read_frames(struct sym_file *file, const char *name, bool is_eh_frame)
{
	const struct sym_section *section = sym_section_named(file, name);
	struct ut_cursor whole = sym_section_bytes(file, section);
	if (!ut_left(&whole) || section->header.sh_flags & SHF_COMPRESSED)
		return;
	Elf_Data data = {.d_buf = (void *)whole.at, .d_size = ut_left(&whole)};
	size_t word_size = sym_word_size(file);
	UT_MAP(struct common_entry) common = {0};
	Dwarf_CFI_Entry entry;
	for (Dwarf_Off offset = 0, next;
	     !dwarf_next_cfi(file->header.e_ident, &data, is_eh_frame, offset, &next, &entry);
	     offset = next) {
		if (dwarf_cfi_cie_p(&entry)) {
			ut_map_put(&common, offset)->encoding = address_encoding(&entry.cie, word_size);
			continue;
		}
		const struct common_entry *cie = ut_map_get(&common, entry.fde.CIE_pointer);
		if (!cie || entry.fde.start > entry.fde.end)
			continue;
		struct ut_cursor in =
			ut_cursor(entry.fde.start, (size_t)(entry.fde.end - entry.fde.start), whole.swap);
		uint64_t start = (cie->encoding & 0x70) == DW_EH_PE_pcrel
					 ? section->address + (uint64_t)(in.at - whole.at)
					 : 0;
		start += read_encoded(&in, cie->encoding, word_size);
		uint64_t size = read_encoded(&in, cie->encoding, word_size);
		if (!in.overrun && start && size)
			ut_push(&file->extents, {start, start + size});
	}
	ut_map_free(&common);
}

static void read_arm_index(struct sym_file *file)
{
	const struct sym_section *index = sym_section_named(file, ".ARM.exidx");
	struct ut_cursor entries = sym_section_bytes(file, index);
	for (size_t i = 0; i < ut_left(&entries) / SYM_EXIDX_ENTRY_SIZE; i++)
		ut_push(&file->extents, {sym_exidx_function(entries, index->address, i), UINT32_MAX});
}

const struct sym_range *sym_extent_at(struct sym_file *file, uint64_t address, uint64_t *limit)
{
	if (!file->has_extents && file->header.e_type != ET_REL) {
		file->has_extents = true;
		read_arm_index(file);
		read_frames(file, ".eh_frame", true);
		read_frames(file, ".debug_frame", false);
		ut_sort_keyed(&file->extents);
	}
	const struct sym_range *extent = ut_floor(&file->extents, address);
	if (!extent || address >= extent->end)
		return NULL;
	if (limit)
		*limit = UT_MIN(*limit, extent < &ut_last(&file->extents)
						? UT_MIN(extent->end, extent[1].start)
						: extent->end);
	return extent;
}
