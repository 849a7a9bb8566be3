#include "libsym/elf/frames.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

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

void sym_each_frame_entry(const struct sym_file *file, struct ut_cursor section, bool is_eh_frame,
			  uint64_t address, void (*visit)(void *context, struct sym_frame_entry entry),
			  void *context)
{
	Elf_Data data = {.d_buf = (void *)section.at, .d_size = ut_left(&section)};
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
			ut_cursor(entry.fde.start, (size_t)(entry.fde.end - entry.fde.start), section.swap);
		uint64_t start = (cie->encoding & 0x70) == DW_EH_PE_pcrel
					 ? address + (uint64_t)(in.at - section.at)
					 : 0;
		start += read_encoded(&in, cie->encoding, word_size);
		const uint8_t *size_field = in.at;
		uint64_t size = read_encoded(&in, cie->encoding, word_size);
		if (!in.overrun && size)
			visit(context, (struct sym_frame_entry){
					       {start, start + size},
					       ut_cursor(size_field, (size_t)(in.at - size_field), false)});
	}
	ut_map_free(&common);
}

uint64_t sym_exidx_function(struct ut_cursor index, uint64_t index_address, size_t entry)
{
	uint64_t offset = entry * SYM_EXIDX_ENTRY_SIZE;
	return sym_exidx_target(ut_u32_at(index, offset), index_address + offset) & ~1U;
}
