#include "opgprof/binary.h"
#include "libutil/sort.h"
#include "libutil/text.h"

#include "config.h"

#include <bfd.h>
#include <ctype.h>

struct symbol {
	uint64_t address; /* without the Thumb bit */
	const char *name;
	uint32_t file; /* the number of its source file; 0 if it is global */
	bool is_accepted, has_thumb_bit;
};

struct namesake {
	uint64_t hash;
	const struct symbol *symbol;
};

struct binary {
	bfd *file;
	UT_VECTOR(struct symbol) symbols;
	UT_VECTOR(struct namesake) by_name; /* the accepted ones; made when first needed */
	const char *last_name;		    /* in the string table */
};

/* gprof takes a local name with dots only if they are `.N`, `.clone.N` or `.constprop.N`. Having
 * checked those, it steps over the end of the name, and goes on to judge the next string too. */
static bool accepts_local_name(const struct binary *binary, const char *name)
{
	static const char *const clones[] = {".clone.", ".constprop."};
	if (!*name || ut_starts_with(name, "__gnu_compiled") || ut_starts_with(name, "___gnu_compiled"))
		return false;
	for (const char *at = name; *at; at++) {
		if (*at == '$')
			return false;
		while (*at == '.') {
			for (size_t i = 0; i < UT_COUNT(clones); i++)
				if (ut_starts_with(at, clones[i]) && at[strlen(clones[i])])
					at += strlen(clones[i]) - 1;
			const char *digits = ++at;
			while (isdigit((uint8_t)*at))
				at++;
			if (*at && (*at != '.' || at == digits))
				return false;
		}
		if (!*at && at >= binary->last_name)
			return false;
	}
	return true;
}

bool binary_hides(const char *name)
{
	static const char *const hidden[] = {"mcount",	      "_mcount",   "__mcount", "__mcount_internal",
					     "_gprof_mcount", "__mcleanup"};
	for (size_t i = 0; i < UT_COUNT(hidden); i++)
		if (!strcmp(name, hidden[i]))
			return true;
	return false;
}

static bool is_accepted(const struct binary *binary, asymbol *symbol)
{
	int class = bfd_decode_symclass(symbol);
	return class == 'T' || class == 'W' || (class == 't' && accepts_local_name(binary, symbol->name));
}

static void add_symbols(struct binary *binary, asymbol **table, size_t count, bool has_thumb_bit)
{
	for (size_t i = 0; i < count; i++)
		if (!(table[i]->flags & BSF_SECTION_SYM) &&
		    (!binary->last_name || table[i]->name > binary->last_name))
			binary->last_name = table[i]->name;
	uint32_t file = 0, files = 0;
	for (size_t i = 0; i < count; i++) {
		asymbol *symbol = table[i];
		/* The linker lists the globals that it made local under a file with no name. */
		if (symbol->flags & BSF_FILE)
			file = *symbol->name ? ++files : 0;
		if (symbol->flags & (BSF_DEBUGGING | BSF_SECTION_SYM) || !(symbol->section->flags & SEC_CODE))
			continue;
		uint64_t address = bfd_asymbol_value(symbol);
		bool is_thumb = has_thumb_bit && address & 1;
		ut_push(&binary->symbols,
			{address - is_thumb, symbol->name, symbol->flags & BSF_LOCAL ? file : 0,
			 is_accepted(binary, symbol), is_thumb});
	}
	ut_sort_keyed(&binary->symbols);
}

struct binary *binary_open(const char *path, bool has_thumb_bit)
{
	struct binary *binary = ut_alloc(1, sizeof(*binary));
	bfd *file = binary->file = bfd_openr(path, nullptr);
	long size = file && bfd_check_format(file, bfd_object) && bfd_get_section_by_name(file, ".text")
			    ? bfd_get_symtab_upper_bound(file)
			    : 0;
	UT_AUTO asymbol **table = size > 0 ? ut_alloc((size_t)size, 1) : nullptr;
	long count = table ? bfd_canonicalize_symtab(file, table) : 0;
	if (count > 0)
		add_symbols(binary, table, (size_t)count, has_thumb_bit);
	if (binary->symbols.count)
		return binary;
	binary_close(binary);
	return nullptr;
}

void binary_close(struct binary *binary)
{
	if (!binary)
		return;
	if (binary->file)
		bfd_close(binary->file);
	free(binary->symbols.at);
	free(binary->by_name.at);
	free(binary);
}

/* gprof ignores sizes: a symbol runs to the next one that it accepts, and the last gets nothing. */
static bool range_of(const struct binary *binary, const struct symbol *symbol, struct binary_range *range)
{
	const struct symbol *next = symbol, *end = binary->symbols.at + binary->symbols.count;
	while (next < end && (next->address == symbol->address || !next->is_accepted))
		next++;
	if (next == end)
		return false;
	*range = (struct binary_range){symbol->address + symbol->has_thumb_bit, next->address / 2 * 2};
	return range->start / 2 < range->end / 2;
}

/* The accepted function called by the first LENGTH bytes of CLONE's name: the one in its own source
 * file, or else the global one. A static of another file is a different function. */
static const struct symbol *find_parent(struct binary *binary, const struct symbol *clone, size_t length)
{
	if (!binary->by_name.count) {
		ut_each (symbol, &binary->symbols)
			if (symbol->is_accepted)
				ut_push(&binary->by_name,
					{ut_hash(symbol->name, strlen(symbol->name), 0), symbol});
		ut_sort_keyed(&binary->by_name);
	}
	uint64_t hash = ut_hash(clone->name, length, 0);
	const struct symbol *global = nullptr;
	for (size_t i =
		     ut_count_up_to(binary->by_name.at, binary->by_name.count, sizeof(struct namesake), hash);
	     i-- && binary->by_name.at[i].hash == hash;) {
		const struct symbol *symbol = binary->by_name.at[i].symbol;
		if (strncmp(symbol->name, clone->name, length) != 0 || symbol->name[length])
			continue;
		if (symbol->file == clone->file)
			return symbol;
		global = symbol->file ? global : symbol;
	}
	return global;
}

bool binary_place(struct binary *binary, uint64_t start, struct binary_range *range, bool *is_own)
{
	const struct symbol *last = ut_floor(&binary->symbols, start), *first = last;
	if (!last || last->address != start)
		return false;
	while (first > binary->symbols.at && first[-1].address == start)
		first--;
	*is_own = true;
	for (const struct symbol *alias = first; alias <= last; alias++)
		if (alias->is_accepted)
			return !binary_hides(alias->name) && range_of(binary, alias, range);
	*is_own = false;
	for (const struct symbol *alias = first; alias <= last; alias++) {
		for (size_t length = strlen(alias->name); length-- > 1;) {
			const struct symbol *parent =
				alias->name[length] == '.' ? find_parent(binary, alias, length) : nullptr;
			if (parent)
				return range_of(binary, parent, range);
		}
	}
	return false;
}
