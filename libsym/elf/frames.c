#include "libsym/elf/frames.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "libutil/sort.h"

enum { FORMAT_BITS = 0x0f, BASE_BITS = 0x70, LINKED_ROW_SIZE = 8, MOST_EMPTY_ENTRIES = 16 };

struct sym_frame_start {
	uint64_t address, offset;
};

/* Sets `overrun` for a format that compilers do not use. */
static uint64_t read_encoded(struct ut_cursor *in, unsigned encoding, size_t word_size)
{
	switch (encoding & FORMAT_BITS) {
	case DW_EH_PE_absptr: return ut_word(in, word_size);
	case DW_EH_PE_udata4: return ut_u32(in);
	case DW_EH_PE_sdata4: return (uint64_t)(int32_t)ut_u32(in);
	case DW_EH_PE_udata8:
	case DW_EH_PE_sdata8: return ut_u64(in);
	default: in->overrun = true; return 0;
	}
}

static uint64_t within_word(const struct sym_file *file, uint64_t address)
{
	return sym_word_size(file) == 4 ? (uint32_t)address : address;
}

uint64_t sym_frame_address(const struct sym_frames *frames, struct ut_cursor *in, unsigned encoding)
{
	uint64_t base = (encoding & BASE_BITS) == DW_EH_PE_pcrel
				? frames->address + (uint64_t)(in->at - frames->bytes.at)
				: 0;
	return within_word(frames->file, base + read_encoded(in, encoding, sym_word_size(frames->file)));
}

static struct ut_cursor between(const struct sym_frames *frames, const uint8_t *start, const uint8_t *end)
{
	return ut_cursor(start, start < end ? (size_t)(end - start) : 0, frames->bytes.swap);
}

static bool parse(const struct sym_frames *frames, uint64_t offset, Dwarf_Off *next, Dwarf_CFI_Entry *parsed)
{
	Elf_Data data = {.d_buf = (void *)frames->bytes.at, .d_size = ut_left(&frames->bytes)};
	return offset < data.d_size && !dwarf_next_cfi(frames->file->header.e_ident, &data,
						       frames->is_eh_frame, offset, next, parsed);
}

static void read_augmentation(const Dwarf_CIE *cie, size_t word_size, struct sym_frame_entry *entry)
{
	struct ut_cursor in = ut_cursor(cie->augmentation_data, cie->augmentation_data_size, false);
	for (const char *letter = cie->augmentation; *letter; letter++) {
		entry->is_signal |= *letter == 'S';
		if (*letter == 'R')
			entry->encoding = ut_u8(&in);
		else if (*letter == 'L')
			ut_u8(&in);
		else if (*letter == 'P')
			read_encoded(&in, ut_u8(&in), word_size);
	}
}

/* False if it is damaged, or covers no code. */
static bool read_entry(const struct sym_frames *frames, const Dwarf_CFI_Entry *own,
		       struct sym_frame_entry *entry)
{
	Dwarf_CFI_Entry common;
	if (dwarf_cfi_cie_p(own) || !parse(frames, own->fde.CIE_pointer, &(Dwarf_Off){}, &common) ||
	    !dwarf_cfi_cie_p(&common))
		return false;
	const Dwarf_CIE *cie = &common.cie;
	*entry = (struct sym_frame_entry){
		.opening = between(frames, cie->initial_instructions, cie->initial_instructions_end),
		.instructions = between(frames, own->fde.start, own->fde.end),
		.code_factor = cie->code_alignment_factor,
		.return_column = cie->return_address_register,
		.data_factor = cie->data_alignment_factor};
	read_augmentation(cie, sym_word_size(frames->file), entry);
	struct ut_cursor *in = &entry->instructions;
	entry->code.start = sym_frame_address(frames, in, entry->encoding);
	entry->code.end = entry->code.start + sym_frame_address(frames, in, entry->encoding & FORMAT_BITS);
	ut_take(in, cie->augmentation[0] == 'z' ? ut_uleb(in) : cie->fde_augmentation_data_size, 1);
	return !in->overrun && entry->code.start < entry->code.end;
}

void sym_frames_walk(struct sym_frames *frames)
{
	Dwarf_CFI_Entry parsed;
	struct sym_frame_entry entry;
	for (Dwarf_Off offset = 0, next; parse(frames, offset, &next, &parsed); offset = next)
		if (read_entry(frames, &parsed, &entry) && !sym_is_discarded(frames->file, entry.code.start))
			ut_push(&frames->walked, {entry.code.start, offset});
	ut_sort_keyed(&frames->walked);
}

/* The file's bytes from ADDRESS to the end of its segment. */
static struct sym_frames frames_from(const struct sym_file *file, uint64_t address)
{
	struct sym_frames frames = {file, ut_cursor(nullptr, 0, false), address, true};
	ut_each (segment, &file->segments) {
		if (address - segment->address >= segment->size)
			continue;
		struct ut_cursor in = ut_ahead(file->contents, segment->offset);
		frames.bytes = ut_ahead(ut_slice(&in, segment->size), address - segment->address);
		frames.bytes.swap = sym_is_swapped(file);
	}
	return frames;
}

/* Linkers write one form of table: pairs of 32-bit offsets from its header. */
static bool take_linked_index(const struct sym_file *file, struct sym_frames *frames)
{
	struct sym_frames header = frames_from(file, file->frame_index);
	struct ut_cursor in = header.bytes;
	uint8_t version = ut_u8(&in), pointer_encoding = ut_u8(&in), count_encoding = ut_u8(&in);
	if (!file->frame_index || version != 1 || ut_u8(&in) != (DW_EH_PE_datarel | DW_EH_PE_sdata4))
		return false;
	*frames = frames_from(file, sym_frame_address(&header, &in, pointer_encoding));
	uint64_t count = sym_frame_address(&header, &in, count_encoding);
	frames->linked = ut_slice(&in, UT_MIN(count, UINT32_MAX) * LINKED_ROW_SIZE);
	frames->linked_base = file->frame_index;
	return !in.overrun && count && ut_left(&frames->bytes);
}

const struct sym_frames *sym_eh_frames(struct sym_file *file)
{
	pthread_mutex_lock(&file->frames_lock);
	if (!file->eh_frames) {
		struct sym_frames frames;
		if (!take_linked_index(file, &frames)) {
			const struct sym_section *section = sym_section_named(file, ".eh_frame");
			frames = (struct sym_frames){file, sym_section_bytes(file, section),
						     section ? section->address : 0, true};
			sym_frames_walk(&frames);
		}
		file->eh_frames = ut_copy(&frames, sizeof(frames));
	}
	pthread_mutex_unlock(&file->frames_lock);
	return file->eh_frames;
}

void sym_frames_destroy(struct sym_frames *frames)
{
	if (frames)
		free(frames->walked.at);
	free(frames);
}

static inline struct sym_frame_start row_of(const struct sym_frames *frames, size_t row)
{
	if (frames->walked.count)
		return frames->walked.at[row];
	const uint8_t *at = frames->linked.at + row * LINKED_ROW_SIZE;
	return (struct sym_frame_start){
		frames->linked_base + (uint64_t)(int32_t)ut_load32(at, frames->linked.swap),
		frames->linked_base + (uint64_t)(int32_t)ut_load32(at + 4, frames->linked.swap) -
			frames->address};
}

/* A function without instructions shares its address with the next, and BOLT gives the two one row. */
static bool read_row(const struct sym_frames *frames, struct sym_frame_start row,
		     struct sym_frame_entry *entry)
{
	Dwarf_CFI_Entry parsed;
	Dwarf_Off offset = row.offset;
	for (unsigned i = 0; i < MOST_EMPTY_ENTRIES && parse(frames, offset, &offset, &parsed); i++)
		if (read_entry(frames, &parsed, entry))
			return entry->code.start == within_word(frames->file, row.address);
	return false;
}

bool sym_frame_before(const struct sym_frames *frames, uint64_t address, struct sym_frame_entry *entry,
		      uint64_t *next)
{
	size_t rows = frames->walked.count + ut_left(&frames->linked) / LINKED_ROW_SIZE, below = 0;
	for (size_t count = rows; count; count /= 2)
		below += row_of(frames, below + count / 2).address <= address ? count - count / 2 : 0;
	if (below < rows)
		*next = UT_MIN(*next, row_of(frames, below).address);
	for (size_t back = 1; back <= UT_MIN(below, MOST_EMPTY_ENTRIES); back++)
		if (read_row(frames, row_of(frames, below - back), entry))
			return entry->code.start <= address;
	return false;
}

uint64_t sym_exidx_function(struct ut_cursor index, uint64_t index_address, size_t entry)
{
	uint64_t offset = entry * SYM_EXIDX_ENTRY_SIZE;
	return sym_exidx_target(ut_u32_at(index, offset), index_address + offset) & ~1U;
}
