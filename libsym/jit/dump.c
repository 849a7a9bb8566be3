#include "libsym/jit/dump.h"

#include "libutil/sort.h"

enum { MAGIC = 0x4a695444, HEADER_SIZE = 40, RECORD_HEADER_SIZE = 16, COUNTS_CYCLES = 1 };
enum record_type { LOAD, MOVE, LINES, CLOSE, UNWINDING, TYPE_LIMIT = 64 };

struct record {
	uint32_t type;
	uint64_t time;
	struct ut_cursor body;
};

struct numbered_code {
	uint64_t key; /* the writer's number */
	size_t position;
};

/* Lines come before their code, though not always just before it. */
struct pending_lines {
	uint64_t key; /* the code's start */
	struct ut_cursor body;
};

struct parser {
	struct sym_file *file;
	struct sym_dump *dump;
	UT_MAP(struct numbered_code) numbers;
	UT_MAP(struct pending_lines) lines;
	struct ut_cursor unwinding;
};

bool sym_has_dump_magic(const char magic[4])
{
	return !memcmp(magic, "DTiJ", 4) || !memcmp(magic, "JiTD", 4);
}

/* A name and the code fill the record, but for padding. */
static bool is_whole_load(struct ut_cursor body)
{
	enum { SIZE_AT = 24, NAME_AT = 40, MOST_PADDING = 16 };
	uint64_t size = ut_u64_at(body, SIZE_AT);
	struct ut_cursor in = ut_ahead(body, NAME_AT);
	ut_text(&in);
	ut_take(&in, size, 1);
	return !in.overrun && ut_left(&in) < MOST_PADDING;
}

/* Steps over the record at IN if it is sound. */
static bool next_record(struct ut_cursor *in, struct record *record)
{
	struct ut_cursor rest = *in;
	record->type = ut_u32(&rest);
	uint32_t size = ut_u32(&rest);
	record->time = ut_u64(&rest);
	record->body = ut_slice(&rest, (uint64_t)size - RECORD_HEADER_SIZE);
	if (rest.overrun || record->type >= TYPE_LIMIT ||
	    (record->type == LOAD && !is_whole_load(record->body)))
		return false;
	*in = rest;
	return true;
}

/* Moves IN past damage, to the next load by process PID. */
static void find_load(struct ut_cursor *in, uint32_t pid)
{
	enum { MOST_FALSE_STARTS = 1000 };
	struct record record;
	for (unsigned tries = 0; ut_left(in) && tries < MOST_FALSE_STARTS; in->at++) {
		struct ut_cursor copy = *in;
		if (ut_u32_at(*in, 0) != LOAD || ut_u32_at(*in, RECORD_HEADER_SIZE) != pid)
			continue;
		if (next_record(&copy, &record))
			return;
		tries++;
	}
	in->at = in->end;
}

static void add_code(struct parser *parser, struct record record)
{
	struct ut_cursor in = ut_ahead(record.body, 16);
	struct sym_dumped_code code = {.start = ut_u64(&in), .unwinding = parser->unwinding};
	code.size = ut_u64(&in);
	uint64_t number = ut_u64(&in);
	code.name = ut_text(&in);
	code.address = (uint64_t)(in.at - parser->file->contents.at);
	struct pending_lines *lines = ut_map_get(&parser->lines, code.start);
	if (lines) {
		code.lines = lines->body;
		lines->body = (struct ut_cursor){};
		parser->dump->has_lines = true;
	}
	parser->unwinding = (struct ut_cursor){};
	if (!code.size || code.start + code.size < code.start)
		return;
	ut_map_put(&parser->numbers, number)->position = parser->dump->codes.count;
	ut_push(&parser->dump->codes, code);
	ut_push(&parser->dump->loads, {record.time, code.start, code.size, code.address});
	if (*code.name)
		ut_push(&parser->file->symbols.symbols, {.start = code.address,
							 .end = code.address + code.size,
							 .name = code.name,
							 .traits = SYM_SIZED});
}

static void move_code(struct parser *parser, struct record record)
{
	enum { NEW_START_AT = 24, NUMBER_AT = 40, SIZE = 48 };
	const struct numbered_code *known = ut_map_get(&parser->numbers, ut_u64_at(record.body, NUMBER_AT));
	if (!known || ut_left(&record.body) < SIZE)
		return;
	const struct sym_dumped_code *code = &parser->dump->codes.at[known->position];
	uint64_t start = ut_u64_at(record.body, NEW_START_AT);
	if (start + code->size > start)
		ut_push(&parser->dump->loads, {record.time, start, code->size, code->address});
}

static void read_records(struct parser *parser, struct ut_cursor in, uint32_t pid)
{
	struct ut_cursor trusted = in; /* only a load shows that its own size is right */
	struct record record;
	while (ut_left(&in)) {
		if (!next_record(&in, &record)) {
			parser->dump->is_damaged = true;
			parser->unwinding = (struct ut_cursor){};
			find_load(&trusted, pid);
			in = trusted;
		} else if (record.type == LOAD) {
			add_code(parser, record);
			trusted = in;
		} else if (record.type == MOVE) {
			move_code(parser, record);
		} else if (record.type == LINES) {
			ut_map_put(&parser->lines, ut_u64_at(record.body, 0))->body = record.body;
		} else if (record.type == UNWINDING) {
			parser->unwinding = record.body;
		}
	}
}

void sym_dump_read(struct sym_file *file)
{
	static const uint32_t padding_of_v8 = 0xdeadbeef;
	struct ut_cursor in = file->contents;
	in.swap = ut_u32_at(in, 0) != MAGIC;
	struct parser parser = {file, file->dump = ut_alloc(1, sizeof(struct sym_dump))};
	file->code.end = ut_left(&file->contents); /* its addresses are offsets */
	file->header.e_machine = (uint16_t)ut_u32_at(in, 12);
	file->header.e_ident[EI_DATA] = in.swap != UT_HOST_BIG_ENDIAN ? ELFDATA2MSB : ELFDATA2LSB;
	file->dump->is_of_v8 = ut_u32_at(in, 16) == padding_of_v8;
	file->dump->counts_cycles = ut_u64_at(in, 32) & COUNTS_CYCLES;
	uint32_t size = ut_u32_at(in, 8);
	file->dump->is_damaged = size > ut_left(&in) || size < HEADER_SIZE;
	read_records(&parser, ut_ahead(in, file->dump->is_damaged ? HEADER_SIZE : size), ut_u32_at(in, 20));
	ut_map_free(&parser.numbers);
	ut_map_free(&parser.lines);
	ut_sort_keyed(&file->dump->loads);
	sym_table_finish(&file->symbols, true);
	file->has_symbols = true;
}

void sym_dump_destroy(struct sym_dump *dump)
{
	if (!dump)
		return;
	free(dump->codes.at);
	free(dump->loads.at);
	free(dump->listed_lines.at);
	free(dump);
}

const struct sym_dumped_code *sym_dumped_code_at(const struct sym_dump *dump, uint64_t address)
{
	const struct sym_dumped_code *code = ut_floor(&dump->codes, address);
	return code && address - code->address < code->size ? code : nullptr;
}
