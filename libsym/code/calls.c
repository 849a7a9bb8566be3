#include "libsym/code/calls.h"

enum { LONGEST_CALL = 8 };

/* END is just after the instruction. */
static bool ends_x86_call(const uint8_t *end)
{
	/* The kernel patches some calls through memory into shorter, direct ones. */
	if (end[-5] == 0xe8 || (end[-5] == 0xff && end[-4] == 0x15))
		return true;
	for (int length = 2; length < LONGEST_CALL; length++) {
		unsigned operand = end[1 - length], mode = operand >> 6, base = operand & 7;
		bool has_index = mode != 3 && base == 4;
		bool is_far =
			mode == 2 || (!mode && (has_index && length > 2 ? end[2 - length] & 7 : base) == 5);
		if (end[-length] == 0xff && (operand >> 3 & 7) == 2 &&
		    length == 2 + has_index + (is_far ? 4 : mode == 1))
			return true;
	}
	return false;
}

int sym_follows_call(const struct sym_file *file, uint64_t address)
{
	const struct sym_section *section = sym_code_section_at(file, address - 1);
	struct ut_cursor in = ut_ahead(sym_section_bytes(file, section),
				       section ? address - LONGEST_CALL - section->address : 0);
	const uint8_t *bytes = ut_take(&in, LONGEST_CALL, 1);
	if (!bytes || !ut_load64(bytes, false))
		return -1;
	const uint8_t *end = bytes + LONGEST_CALL;
	uint32_t word = ut_load32(end - 4, in.swap), little = ut_load32(end - 4, UT_HOST_BIG_ENDIAN);
	switch (file->header.e_machine) {
	case EM_386:
	case EM_X86_64: return ends_x86_call(end);
	case EM_AARCH64: return little >> 26 == 0x25 || (little & 0xfeff0000) == 0xd63f0000; /* bl, blr */
	case EM_PPC:
	case EM_PPC64: return word & 1 && (word >> 26 == 18 || word >> 26 == 19); /* bl, bctrl */
	case EM_S390:
		return (end[-6] == 0xc0 && end[-5] == 0xe5) ||
		       (end[-2] == 0x0d && end[-1] >> 4 == 14); /* brasl, basr */
	default: return -1;
	}
}
