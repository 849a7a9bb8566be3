#include "libsym/dwarf/line_table.h"

#include <dwarf.h>

#include "libutil/sort.h"

struct sym_line_row {
	uint64_t key; /* twice the address; plus 1, unless a sequence ends there */
	uint32_t file, line;
};

struct header {
	const struct sym_line_sections *sections;
	size_t offset_size;
	struct ut_cursor in;
	ut_words directories;
};

struct value {
	const char *text;
	const uint8_t *md5;
	uint64_t number;
};

static struct value take_value(struct header *header, uint64_t form)
{
	static const uint8_t no_md5[SYM_MD5_SIZE];
	struct ut_cursor *in = &header->in;
	switch (form) {
	case DW_FORM_string: return (struct value){ut_text(in)};
	case DW_FORM_strp:
		return (struct value){
			sym_string_at(header->sections->strings, ut_word(in, header->offset_size))};
	case DW_FORM_line_strp:
		return (struct value){
			sym_string_at(header->sections->line_strings, ut_word(in, header->offset_size))};
	case DW_FORM_strp_sup: return (struct value){.number = ut_word(in, header->offset_size)};
	case DW_FORM_data1: return (struct value){.number = ut_u8(in)};
	case DW_FORM_data2: return (struct value){.number = ut_u16(in)};
	case DW_FORM_data4: return (struct value){.number = ut_u32(in)};
	case DW_FORM_data8: return (struct value){.number = ut_u64(in)};
	case DW_FORM_udata: return (struct value){.number = ut_uleb(in)};
	case DW_FORM_data16:
		return (struct value){
			.md5 = ut_skip(in, no_md5, SYM_MD5_SIZE) ? nullptr : ut_take(in, SYM_MD5_SIZE, 1)};
	case DW_FORM_block: ut_take(in, ut_uleb(in), 1); break;
	default: in->overrun = true;
	}
	return (struct value){};
}

static const char *directory_numbered(const struct header *header, uint64_t number)
{
	return number < header->directories.count ? header->directories.at[number] : nullptr;
}

static struct sym_line_file take_entry(struct header *header, struct ut_cursor layout, unsigned fields)
{
	struct sym_line_file file = {};
	for (unsigned i = 0; i < fields; i++) {
		uint64_t content = ut_uleb(&layout);
		struct value value = take_value(header, ut_uleb(&layout));
		if (content == DW_LNCT_path)
			file.name = value.text;
		else if (content == DW_LNCT_directory_index)
			file.directory = directory_numbered(header, value.number);
		else if (content == DW_LNCT_MD5)
			file.md5 = value.md5;
	}
	return file;
}

/* Since DWARF 5, a list says which fields its entries have. Without a TABLE it is of directories. */
static void read_list(struct header *header, struct sym_line_table *table)
{
	struct ut_cursor *in = &header->in;
	unsigned fields = ut_u8(in);
	const struct ut_cursor layout = *in;
	for (unsigned i = 0; i < 2 * fields; i++)
		ut_uleb(in);
	for (uint64_t count = ut_uleb(in); fields && count && !in->overrun; count--) {
		struct sym_line_file file = take_entry(header, layout, fields);
		if (table)
			ut_push(&table->files, file);
		else
			ut_push(&header->directories, file.name);
	}
}

static void read_old_lists(struct header *header, struct sym_line_table *table, const char *directory)
{
	ut_push(&header->directories, directory);
	ut_push(&table->files, {});
	for (const char *name; (name = ut_text(&header->in)) && *name;)
		ut_push(&header->directories, name);
	for (const char *name; (name = ut_text(&header->in)) && *name;) {
		ut_push(&table->files, {name, directory_numbered(header, ut_uleb(&header->in))});
		ut_uleb(&header->in); /* its time */
		ut_uleb(&header->in); /* its size */
	}
}

struct settings {
	uint8_t instruction_size, line_range;
	int8_t line_base;
	struct ut_cursor operands; /* how many each standard opcode has */
};

static struct settings take_settings(struct ut_cursor *in, uint16_t version)
{
	struct settings settings = {ut_u8(in)};
	ut_take(in, version >= 4 ? 2 : 1, 1);
	settings.line_base = (int8_t)ut_u8(in);
	settings.line_range = ut_u8(in);
	settings.operands = ut_slice(in, ut_u8(in) - 1U);
	return settings;
}

struct sym_line_table sym_line_table_open(const struct sym_line_sections *sections, uint64_t offset,
					  const char *directory)
{
	struct ut_cursor in = ut_ahead(sections->tables, offset);
	uint64_t length = ut_u32(&in);
	struct header header = {sections, length == UINT32_MAX ? 8 : 4};
	struct sym_line_table table = {.program =
					       ut_slice(&in, header.offset_size == 8 ? ut_u64(&in) : length)};
	table.version = ut_u16(&table.program);
	ut_take(&table.program, table.version >= 5 ? 2 : 0, 1);
	table.settings = header.in = ut_slice(&table.program, ut_word(&table.program, header.offset_size));
	take_settings(&header.in, table.version);
	if (table.version == 5) {
		read_list(&header, nullptr);
		read_list(&header, &table);
	} else if (table.version < 5) {
		read_old_lists(&header, &table, directory);
	}
	free(header.directories.at);
	return table;
}

void sym_line_table_free(struct sym_line_table *table)
{
	ut_each (file, &table->files)
		free(file->path);
	free(table->files.at);
	free(table->rows.at);
}

const char *sym_line_table_path(struct sym_line_table *table, uint64_t number)
{
	struct sym_line_file *file = number < table->files.count ? &table->files.at[number] : nullptr;
	if (!file || !file->name || file->name[0] == '/' || !file->directory)
		return file ? file->name : nullptr;
	if (!file->path)
		file->path = ut_format("%s/%s", file->directory, file->name);
	return file->path;
}

struct sequence {
	uint64_t address;
	uint32_t file, line;
	size_t first_row;
	bool has_address, is_discarded;
};

static inline void add_row(struct sym_line_table *table, const struct sequence *sequence, bool is_end)
{
	if (sequence->is_discarded)
		return;
	struct sym_line_row row = {sequence->address << 1 | !is_end, sequence->file, sequence->line};
	struct sym_line_row *last =
		table->rows.count > sequence->first_row ? &ut_last(&table->rows) : nullptr;
	if (last && last->key == (row.key | 1))
		*last = row;
	else if (!last || is_end || last->line != row.line || last->file != row.file || last->key > row.key)
		ut_push(&table->rows, row);
}

static void run_extended(struct sym_line_table *table, const struct sym_file *holder, struct ut_cursor in,
			 struct sequence *sequence)
{
	uint8_t opcode = ut_u8(&in);
	if (opcode == DW_LNE_end_sequence) {
		add_row(table, sequence, true);
		*sequence = (struct sequence){0, 1, 1, table->rows.count};
	} else if (opcode == DW_LNE_set_address) {
		sequence->address = ut_word(&in, ut_left(&in));
		sequence->is_discarded |=
			!sequence->has_address && sym_is_discarded(holder, sequence->address);
		sequence->has_address = true;
	}
}

static void run_program(struct sym_line_table *table, const struct sym_file *holder)
{
	struct ut_cursor in = table->program;
	const struct settings settings = take_settings(&table->settings, table->version);
	const unsigned first_special = (unsigned)ut_left(&settings.operands) + 1;
	struct sequence sequence = {0, 1, 1};
	while (ut_left(&in) && settings.line_range) {
		unsigned opcode = ut_u8(&in);
		if (opcode >= first_special) {
			sequence.address += (uint64_t)((opcode - first_special) / settings.line_range) *
					    settings.instruction_size;
			sequence.line +=
				(uint32_t)settings.line_base + (opcode - first_special) % settings.line_range;
			add_row(table, &sequence, false);
			continue;
		}
		switch (opcode) {
		case 0: run_extended(table, holder, ut_slice(&in, ut_uleb(&in)), &sequence); break;
		case DW_LNS_copy: add_row(table, &sequence, false); break;
		case DW_LNS_advance_pc: sequence.address += ut_uleb(&in) * settings.instruction_size; break;
		case DW_LNS_advance_line: sequence.line += (uint32_t)ut_sleb(&in); break;
		case DW_LNS_set_file: sequence.file = (uint32_t)ut_uleb(&in); break;
		case DW_LNS_fixed_advance_pc: sequence.address += ut_u16(&in); break;
		case DW_LNS_const_add_pc:
			sequence.address += (uint64_t)((UINT8_MAX - first_special) / settings.line_range) *
					    settings.instruction_size;
			break;
		default:
			for (unsigned count = settings.operands.at[opcode - 1]; count; count--)
				ut_uleb(&in);
		}
	}
	table->program.at = table->program.end;
	ut_sort_keyed(&table->rows);
}

void sym_line_table_find(struct sym_line_table *table, const struct sym_file *holder, uint64_t address,
			 struct sym_source *source)
{
	if (ut_left(&table->program))
		run_program(table, holder);
	const struct sym_line_row *row = ut_floor(&table->rows, address << 1 | 1);
	if (row && row->key & 1) {
		source->file = sym_line_table_path(table, row->file);
		source->line = row->line;
	}
}
