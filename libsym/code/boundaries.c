/* The bytes of a function, and where its instructions begin. That is where objdump says, whether or not
 * the disassembler knows them. */
#include "libsym/catalog.h"
#include "libsym/code/x86.h"
#include "libsym/elf/core.h"
#include "libsym/elf/extents.h"
#include "libsym/jit/dump.h"
#include "libsym/locate/debug_file.h"
#include "libsym/locate/locate.h"
#include "libutil/sort.h"

/* Of a longer gap between known functions, only a part around the address is read. */
enum { LONGEST_WHOLE_GAP = 64 << 10, PART_BEFORE = 512, PART_AFTER = 2048 };
/* A stretch that no symbol divides is decoded no further than this. */
enum { LONGEST_CODE = 64 << 20 };

static void set_machine(struct sym_code *code, const GElf_Ehdr *header)
{
	code->is_big_endian = header->e_ident[EI_DATA] == ELFDATA2MSB;
	switch (header->e_machine) {
	case EM_X86_64: code->set = SYM_SET_X86_64; break;
	case EM_386: code->set = SYM_SET_I386; break;
	case EM_AARCH64:
		code->set = SYM_SET_AARCH64;
		code->is_big_endian = false;
		break;
	case EM_ARM:
		code->set = SYM_SET_ARM;
		code->is_big_endian &= !(header->e_flags & EF_ARM_BE8);
		break;
	case EM_PPC:
	case EM_PPC64: code->set = SYM_SET_POWERPC; break;
	case EM_S390: code->set = SYM_SET_S390; break;
	default: code->failure = "its machine's instructions are not supported";
	}
}

static void narrow(struct sym_range *range, uint64_t start, uint64_t end, uint64_t address)
{
	if (end <= address)
		range->start = UT_MAX(range->start, end);
	else if (start > address)
		range->end = UT_MIN(range->end, start);
}

/* Between the functions that are known. The caller holds the file's lock. */
static struct sym_range gap_around(struct sym_file *file, struct sym_range range, uint64_t address)
{
	const struct sym_symbol *symbol = ut_floor(&file->symbols.symbols, address);
	struct sym_range extent = sym_extent_before(file, address, &range.end);
	if (symbol)
		narrow(&range, symbol->start, symbol->end, address);
	narrow(&range, extent.start, extent.end, address);
	sym_table_find(&file->symbols, address, &range.end);
	return range;
}

static struct sym_range range_around(struct sym_image *image, const struct sym_section *section,
				     uint64_t address, bool *is_function)
{
	struct sym_place place = sym_image_place(image, address);
	*is_function = place.has_start;
	struct sym_file *file = image->file;
	SYM_HOLD(file);
	struct sym_range whole = {section ? section->address : address,
				  section ? section->address + section->header.sh_size : UINT64_MAX};
	if (!place.has_start)
		return gap_around(file, whole, address);
	/* A function that has a size goes on past the labels in it. */
	const struct sym_symbol *symbol = sym_table_find(&file->symbols, address, nullptr);
	uint64_t end = symbol && symbol->traits & SYM_ENCLOSES ? symbol->end : address + place.reach;
	return (struct sym_range){section ? UT_MAX(place.start, whole.start) : place.start,
				  UT_MIN(end, whole.end)};
}

static void read_bytes(struct sym_code *code, const struct sym_section *section, uint64_t end)
{
	GElf_Ehdr header = code->file->header;
	size_t size = (size_t)UT_MIN(end - code->start, LONGEST_CODE);
	if (section) {
		struct ut_cursor in =
			ut_ahead(sym_section_bytes(code->file, section), code->start - section->address);
		ut_extend(&code->bytes, in.at, UT_MIN(size, ut_left(&in)));
		code->shift = section->header.sh_addr - section->address;
	} else if (code->file->dump) {
		const struct sym_dumped_code *dumped = sym_dumped_code_at(code->file->dump, code->start);
		if (dumped) {
			ut_extend(&code->bytes, code->file->contents.at + code->start,
				  (size_t)UT_MIN(size, dumped->address + dumped->size - code->start));
			code->shift = dumped->start - dumped->address;
		}
	} else if (!code->file->elf) {
		sym_read_kernel_core(code->file, code->start, size, &code->bytes, &header);
	}
	if (code->bytes.count)
		set_machine(code, &header);
	else if (code->file->role == SYM_ROLE_JIT)
		code->failure = "it is generated code, whose bytes only a jitdump has";
	else if (!code->file->elf)
		code->failure =
			"a symbol list holds no code; give the ELF file, or record with perf record --kcore";
	else
		code->failure = "its file holds no code there; give the binary itself, not its debug file";
}

/* Nearly every ARM instruction has the condition `always`, and few pairs of Thumb's look like that. */
static enum sym_encoding guess_encoding(const struct sym_code *code)
{
	size_t words = code->bytes.count / 4, always = 0;
	for (size_t i = 0; i < words; i++)
		always += code->bytes.at[4 * i + (code->is_big_endian ? 0 : 3)] >> 4 == 0xe;
	return code->start % 4 == 0 && always * 2 > words ? SYM_USUAL : SYM_THUMB;
}

static uint32_t size_of(const struct sym_code *code, enum sym_encoding encoding, uint64_t address,
			size_t left)
{
	const uint8_t *bytes = code->bytes.at + (address - code->start);
	if (encoding == SYM_DATA)
		return address % 2 || left < 2 ? 1 : (address % 4 || left < 4 ? 2 : 4);
	if (encoding == SYM_THUMB)
		return left >= 4 && bytes[!code->is_big_endian] >> 3 >= 0x1d ? 4 : 2;
	switch (code->set) {
	case SYM_SET_X86_64:
	case SYM_SET_I386: return sym_x86_size(code->set == SYM_SET_X86_64, bytes, left);
	case SYM_SET_S390: return 2 + ((bytes[0] >> 6) + 1U) / 2 * 2;
	case SYM_SET_POWERPC:
		return left >= 8 && bytes[code->is_big_endian ? 0 : 3] >> 2 == 1 ? 8 : 4; /* a prefix */
	default: return 4;
	}
}

static void find_instructions(struct sym_code *code)
{
	auto marks = &code->file->marks;
	const struct sym_mark *mark = ut_floor(marks, code->start);
	enum sym_encoding encoding = code->set == SYM_SET_ARM ? guess_encoding(code) : SYM_USUAL;
	/* A mark further back is another function's, unless the file has them all. */
	if (mark && (mark->address == code->start || !sym_is_stripped(code->file)))
		encoding = mark->encoding;
	size_t next = mark ? (size_t)(mark - marks->at) + 1 : 0;
	for (uint64_t address = code->start, end = code->start + code->bytes.count;
	     address < UT_MIN(end, code->end);) {
		for (; next < marks->count && marks->at[next].address <= address; next++)
			encoding = marks->at[next].encoding;
		size_t left = (size_t)((next < marks->count ? UT_MIN(marks->at[next].address, end) : end) -
				       address);
		uint32_t size = size_of(code, encoding, address, left);
		size = (uint32_t)UT_MIN(size, left);
		ut_push(&code->instructions, {address, size, encoding});
		address += size;
	}
}

/* Other machines' instructions are quickly counted from the start. */
static bool can_be_cut(const struct sym_file *file, const struct sym_section *section)
{
	return section && (file->header.e_machine == EM_X86_64 || file->header.e_machine == EM_386);
}

/* Where an instruction starts at or before WANTED. One starts at KNOWN. */
static uint64_t boundary_near(const struct sym_file *file, const struct sym_section *section,
			      struct sym_range known, uint64_t wanted)
{
	struct ut_cursor bytes = ut_ahead(sym_section_bytes(file, section), known.start - section->address);
	bytes = ut_slice(&bytes, UT_MIN(known.end - known.start, ut_left(&bytes)));
	if (wanted - known.start >= ut_left(&bytes))
		return known.start;
	return known.start +
	       sym_x86_boundary(file->header.e_machine == EM_X86_64, bytes, (size_t)(wanted - known.start));
}

static void read_code(struct sym_code *code, struct sym_image *image, uint64_t address, bool wants_little)
{
	struct sym_file *file = sym_image_file(image);
	if (file && file == code->file && address >= code->start && address < code->end)
		return;
	const struct sym_code last = *code;
	code->instructions.count = code->bytes.count = 0;
	*code = (struct sym_code){address, address + 1, .instructions = code->instructions, .file = file,
				  .bytes = code->bytes};
	if (!file) {
		code->failure =
			image->advice ? image->advice : "the profile has names for it, but no addresses";
		return;
	}
	const struct sym_section *section = sym_code_section_at(file, address);
	bool is_function;
	struct sym_range range = range_around(image, section, address, &is_function);
	code->whole_start = code->start = range.start = UT_MIN(range.start, address);
	code->end = range.end = UT_MAX(range.end, address + 1);
	bool is_long_gap = !is_function && range.end - range.start > LONGEST_WHOLE_GAP;
	if ((wants_little || is_long_gap) && can_be_cut(file, section)) {
		if (last.file == file && last.whole_start == range.start && last.end <= address)
			range.start = last.end;
		code->start = boundary_near(
			file, section, range,
			address - UT_MIN(address - range.start, wants_little ? 0 : PART_BEFORE));
		code->end = address + UT_MIN(range.end - address, wants_little ? 1 : PART_AFTER);
	}
	read_bytes(code, section, code->end + UT_MIN(range.end - code->end, SYM_X86_LONGEST));
	if (!code->failure)
		find_instructions(code);
	if (code->instructions.count)
		code->end = UT_MAX(code->end,
				   ut_last(&code->instructions).address + ut_last(&code->instructions).size);
}

void sym_code_read(struct sym_code *code, struct sym_image *image, uint64_t address)
{
	read_code(code, image, address, false);
}

void sym_code_read_near(struct sym_code *code, struct sym_image *image, uint64_t address)
{
	read_code(code, image, address, true);
}

void sym_code_free(struct sym_code *code)
{
	free(code->instructions.at);
	free(code->bytes.at);
}
