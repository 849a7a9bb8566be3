#include "libsym/dwarf/discarded.h"

#include <dwarf.h>

#include "libsym/dwarf/line_header.h"

void sym_drop_discarded_lines(const struct sym_dwarf_handle *handle, const struct sym_file *file,
			      uint64_t offset)
{
	struct ut_cursor in = ut_ahead(sym_dwarf_section(handle, file, "line"), offset),
			 operands = sym_read_line_header(&in).operands;
	bool is_first = true, is_discarded = false;
	while (ut_left(&in) && !in.overrun) {
		uint8_t opcode = ut_u8(&in);
		if (opcode == DW_LNS_fixed_advance_pc) {
			ut_u16(&in);
		} else if (opcode) {
			for (unsigned count = opcode <= ut_left(&operands) ? operands.at[opcode - 1] : 0;
			     count; count--)
				ut_uleb(&in);
		} else {
			struct ut_cursor extended = ut_slice(&in, ut_uleb(&in));
			opcode = ut_u8(&extended);
			size_t size = ut_left(&extended);
			is_first |= opcode == DW_LNE_end_sequence;
			if (opcode != DW_LNE_set_address || (size != 4 && size != 8))
				continue;
			uint8_t *field = (uint8_t *)extended.at;
			uint64_t address = ut_word(&extended, size);
			is_discarded = is_first ? sym_is_discarded(file, address) : is_discarded;
			is_first = false;
			if (is_discarded)
				sym_store_word(field, size, in.swap,
					       file->code.end + 1 + (address < file->code.end ? address : 0));
		}
	}
}
