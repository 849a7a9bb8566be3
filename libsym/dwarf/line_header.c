#include "libsym/dwarf/line_header.h"

#include <dwarf.h>

struct sym_line_header sym_read_line_header(struct ut_cursor *table)
{
	uint64_t length = ut_u32(table);
	struct sym_line_header header = {.offset_size = length == UINT32_MAX ? 8 : 4};
	*table = ut_slice(table, header.offset_size == 8 ? ut_u64(table) : length);
	header.version = ut_u16(table);
	ut_take(table, header.version >= 5 ? 2 : 0, 1);
	header.files = ut_slice(table, ut_word(table, header.offset_size));
	ut_take(&header.files, header.version >= 4 ? 5 : 4, 1);
	header.operands = ut_slice(&header.files, ut_u8(&header.files) - 1U);
	return header;
}

static const uint8_t *take_value(struct ut_cursor *in, uint64_t form, size_t offset_size)
{
	switch (form) {
	case DW_FORM_string: return ut_take(in, ut_text_length(in) + 1, 1);
	case DW_FORM_strp:
	case DW_FORM_strp_sup:
	case DW_FORM_line_strp: return ut_take(in, offset_size, 1);
	case DW_FORM_data1: return ut_take(in, 1, 1);
	case DW_FORM_data2: return ut_take(in, 2, 1);
	case DW_FORM_data4: return ut_take(in, 4, 1);
	case DW_FORM_data8: return ut_take(in, 8, 1);
	case DW_FORM_data16: return ut_take(in, SYM_MD5_SIZE, 1);
	case DW_FORM_block: return ut_take(in, ut_uleb(in), 1);
	case DW_FORM_udata: ut_uleb(in); return NULL;
	default: in->overrun = true; return NULL;
	}
}

/* Steps over a list of directories or files, as far as the MD5 of entry WANTED. */
static const uint8_t *find_in_list(struct ut_cursor *in, size_t offset_size, uint64_t wanted)
{
	unsigned fields = ut_u8(in);
	struct ut_cursor layout = *in;
	for (unsigned i = 0; i < 2 * fields; i++)
		ut_uleb(in);
	for (uint64_t count = ut_uleb(in), entry = 0; fields && entry < count && !in->overrun; entry++) {
		struct ut_cursor field = layout;
		for (unsigned i = 0; i < fields; i++) {
			uint64_t content = ut_uleb(&field), form = ut_uleb(&field);
			const uint8_t *value = take_value(in, form, offset_size);
			if (entry == wanted && content == DW_LNCT_MD5 && form == DW_FORM_data16)
				return in->overrun ? NULL : value;
		}
	}
	return NULL;
}

const uint8_t *sym_line_file_md5(struct sym_line_header header, size_t number)
{
	static const uint8_t none[SYM_MD5_SIZE];
	if (header.version < 5)
		return NULL;
	find_in_list(&header.files, header.offset_size, UINT64_MAX);
	const uint8_t *md5 = find_in_list(&header.files, header.offset_size, number);
	return md5 && memcmp(md5, none, sizeof(none)) != 0 ? md5 : NULL;
}
