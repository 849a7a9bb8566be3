#include "libsym/go/tables.h"

#include "libutil/text.h"

constexpr uint32_t magic_of_1_18 = 0xfffffff0;
constexpr uint32_t magic_of_1_20 = 0xfffffff1;

/* Words of the runtime's moduledata. */
enum {
	MODULE_NAMES = 1,
	MODULE_TEXT = 22,
	MODULE_DATA_OF_1_18 = 38,
	MODULE_DATA_OF_1_20 = 40,
	MODULE_WORDS = 48
};

static struct ut_cursor bytes_at(const struct sym_file *file, uint64_t address)
{
	ut_each (section, &file->sections)
		if (section->header.sh_flags & SHF_ALLOC && !(section->header.sh_flags & SHF_TLS) &&
		    address - section->address < section->header.sh_size)
			return ut_ahead(sym_section_bytes(file, section), address - section->address);
	return ut_cursor(nullptr, 0, false);
}

struct pointer {
	uint64_t key, value;
};
typedef UT_MAP(struct pointer) pointer_map;

/* Some linkers leave a position-independent program's pointers to its relocations alone. */
static pointer_map relocated_pointers(const struct sym_file *file, const struct sym_section *section)
{
	pointer_map pointers = {};
	GElf_Rela entry;
	ut_each (table, &file->sections) {
		Elf_Data *data = table->header.sh_type == SHT_RELA ? sym_section_data(file, table) : nullptr;
		for (size_t i = 0; data && sym_relocation(table, data, i, &entry); i++)
			if (!GELF_R_SYM(entry.r_info) &&
			    entry.r_offset - section->address < section->header.sh_size)
				ut_map_put(&pointers, entry.r_offset)->value = (uint64_t)entry.r_addend;
	}
	return pointers;
}

static bool read_header(const struct sym_file *file, uint64_t address, struct sym_go *go, uint64_t *names)
{
	struct ut_cursor all = bytes_at(file, address), in = all;
	size_t word = sym_word_size(file);
	uint32_t magic = ut_u32(&in);
	if ((magic != magic_of_1_18 && magic != magic_of_1_20) || ut_u16(&in))
		return false;
	*go = (struct sym_go){.has_start_lines = magic == magic_of_1_20, .quantum = ut_u8(&in)};
	bool has_our_words = ut_u8(&in) == word;
	go->function_count = ut_word(&in, word);
	ut_take(&in, 2 * word,
		1); /* the count of files; and the text's start, which newer versions leave out */
	struct ut_cursor offsets = in;
	*names = address + ut_word(&offsets, word);
	struct ut_cursor *tables[] = {&go->names, &go->units, &go->files, &go->values, &go->functions};
	for (size_t i = 0; i < UT_COUNT(tables); i++)
		*tables[i] = ut_ahead(all, ut_word(&in, word));
	return has_our_words && go->function_count < ut_left(&go->functions) / 8;
}

/* Since Go 1.26 the functions' data lies in the table's own section, and its word is not fixed. */
static struct ut_cursor find_function_data(const struct sym_file *file, const struct sym_go *go,
					   const uint64_t *words)
{
	const struct sym_section *own = sym_section_named(file, ".gopclntab");
	for (size_t i = MODULE_DATA_OF_1_20; own && go->has_start_lines && i < MODULE_WORDS; i++)
		if (words[i] > words[0] && words[i] - own->address < own->header.sh_size)
			return bytes_at(file, words[i]);
	return bytes_at(file, words[go->has_start_lines ? MODULE_DATA_OF_1_20 : MODULE_DATA_OF_1_18]);
}

/* The moduledata has no name, but it points at the tables' header and then at the first of them. */
static bool find_module(const struct sym_file *file, const struct sym_section *section, struct sym_go *go)
{
	size_t word = sym_word_size(file), count = 0;
	struct ut_cursor in = sym_section_bytes(file, section);
	pointer_map pointers = relocated_pointers(file, section);
	UT_AUTO uint64_t *words = ut_alloc(ut_left(&in) / word + MODULE_WORDS, sizeof(*words));
	for (; ut_left(&in) >= word; count++) {
		const struct pointer *pointer = ut_map_get(&pointers, section->address + count * word);
		uint64_t stored = ut_word(&in, word);
		words[count] = pointer ? pointer->value : stored;
	}
	ut_map_free(&pointers);
	enum { LONGEST_HEADER = 256 };
	for (const uint64_t *module = words; module < words + count; module++) {
		uint64_t names;
		if (module[MODULE_NAMES] - module[0] - 1 < LONGEST_HEADER &&
		    read_header(file, module[0], go, &names) && names == module[MODULE_NAMES]) {
			go->text = module[MODULE_TEXT];
			go->function_data = find_function_data(file, go, module);
			return true;
		}
	}
	return false;
}

static const char *const homes[] = {".go.module", ".noptrdata"};

bool sym_may_be_go(const struct sym_file *file)
{
	for (size_t i = 0; i < UT_COUNT(homes); i++)
		if (sym_section_named(file, homes[i]))
			return true;
	return false;
}

const struct sym_go *sym_go_tables(struct sym_file *file)
{
	if (file->looked_for_go)
		return file->go;
	file->looked_for_go = true;
	struct sym_go go;
	for (size_t i = 0; i < UT_COUNT(homes) && !file->go; i++) {
		const struct sym_section *section = sym_section_named(file, homes[i]);
		if (section && find_module(file, section, &go))
			file->go = ut_copy(&go, sizeof(go));
	}
	return file->go;
}
