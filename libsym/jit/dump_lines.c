/* The source lines in a jitdump, as its writers really give them. */
#include <ctype.h>

#include "libsym/jit/dump.h"
#include "libutil/sort.h"

enum { ENTRY_SIZE = 16 };

static bool is_text(struct ut_cursor name)
{
	for (const uint8_t *at = name.at; at < name.end; at++)
		if (iscntrl(*at))
			return false;
	return ut_left(&name);
}

/* The script in `JS:*name script:line:column`, if it is LENGTH bytes long. */
static const char *script_of(struct sym_file *file, const char *name, size_t length)
{
	const char *column = strrchr(name, ':'),
		   *line = column ? memrchr(name, ':', (size_t)(column - name)) : nullptr;
	if (!line || (size_t)(line - name) <= length || line[-(ptrdiff_t)length - 1] != ' ')
		return nullptr;
	return ut_pool_put(&file->strings, line - length, length)->text;
}

/* node 20 writes stray memory, with NULs, for a file's name, but at the right length. So the name ends where
 * the next address of the code begins. */
static size_t length_in_v8(struct ut_cursor in, const struct sym_dumped_code *code, struct ut_cursor last)
{
	if (ut_left(&in) > ut_left(&last) && !memcmp(in.at, last.at, ut_left(&last)) && ut_left(&last) &&
	    !in.at[ut_left(&last)])
		return ut_left(&last);
	for (size_t length = 0; length + ENTRY_SIZE < ut_left(&in); length++)
		if (!in.at[length] && ut_u64_at(in, length + 1) - SYM_V8_BIAS - code->start <= code->size)
			return length;
	return ut_text_length(&in);
}

static void list_lines(struct sym_file *file, const struct sym_dumped_code *code)
{
	struct sym_dump *dump = file->dump;
	dump->listed = code;
	dump->listed_lines.count = 0;
	struct ut_cursor in = ut_ahead(code->lines, 8), name = ut_cursor(nullptr, 0, false), first = name;
	const char *script = nullptr;
	for (uint64_t left = ut_u64(&in); left; left--) {
		struct sym_dumped_line row = {ut_u64(&in) - code->start - (dump->is_of_v8 ? SYM_V8_BIAS : 0)};
		row.line = ut_u32(&in);
		ut_u32(&in); /* the column */
		name = ut_slice(&in, dump->is_of_v8 ? length_in_v8(in, code, name) : ut_text_length(&in));
		if (ut_u8(&in) || in.overrun)
			break;
		if (!dump->listed_lines.count) { /* which is in the function's own script */
			first = name;
			script = dump->is_of_v8 ? script_of(file, code->name, ut_left(&name)) : nullptr;
		}
		if (script && ut_left(&name) == ut_left(&first) && !memcmp(name.at, first.at, ut_left(&name)))
			row.file = script;
		else if (ut_left(&name) == 1 && *name.at == 0xff) /* the same as before */
			row.file = dump->listed_lines.count ? ut_last(&dump->listed_lines).file : nullptr;
		else if (is_text(name))
			row.file = (const char *)name.at;
		ut_push(&dump->listed_lines, row);
	}
	ut_sort_keyed(&dump->listed_lines);
}

void sym_dump_set_line(struct sym_file *file, uint64_t address, struct sym_source *source)
{
	const struct sym_dumped_code *code = sym_dumped_code_at(file->dump, address);
	if (!code || !code->lines.at)
		return;
	if (code != file->dump->listed)
		list_lines(file, code);
	const struct sym_dumped_line *row = ut_floor(&file->dump->listed_lines, address - code->address);
	if (row && row->file && (int32_t)row->line > 0) {
		source->file = row->file;
		source->line = row->line;
	}
}
