/* From an address in an image to the function around it. */
#include "libsym/catalog.h"
#include "libsym/elf/extents.h"
#include "libsym/elf/plt.h"
#include "libsym/locate/debug_file.h"
#include "libsym/locate/locate.h"
#include "libutil/sort.h"

static struct sym_place given_place(struct sym_image *image, uint64_t number)
{
	SYM_HOLD(image);
	const struct sym_given *given = &image->given.at[number].key;
	return (struct sym_place){image->given.at[number].symbol, given->has_start, number, given->offset,
				  given->offset};
}

static bool is_generated(const struct sym_image *image)
{
	return image->record.kind == SYM_JIT || image->record.flags & SYM_INJECTED;
}

static bool to_file_address(const struct sym_image *image, uint64_t *address)
{
	if ((image->record.kind == SYM_PROGRAM && !(image->record.flags & SYM_LINKED_ADDRESSES)) ||
	    image->record.kind == SYM_VDSO)
		return sym_address_of_offset(image->file, *address, address);
	*address += image->shift;
	return true;
}

/* The pages of a smaller table cost more to fault in again than they do to keep. */
enum { NAMES_BETWEEN_RELEASES = 1024, SYMBOLS_WORTH_RELEASES = 250000 };

/* A copy, so that the pages of the string table can be given back. */
static const char *plain_name(struct sym_file *file, struct sym_symbol *symbol, bool is_generated)
{
	if (symbol->traits & SYM_VERSIONED) {
		const char *end = *symbol->name && !is_generated ? strchrnul(symbol->name + 1, '@')
								 : strchr(symbol->name, 0);
		symbol->name =
			ut_arena_copy(&file->strings.arena, symbol->name, (size_t)(end - symbol->name));
		symbol->traits &= (uint16_t)~SYM_VERSIONED;
		if (++file->copied_names % NAMES_BETWEEN_RELEASES == 0 && !file->dwarf &&
		    file->symbols.symbols.count > SYMBOLS_WORTH_RELEASES)
			sym_file_release_pages(file);
	}
	return symbol->name;
}

/* The start of the unnamed function around ADDRESS, or 0. */
static uint64_t unnamed_start(struct sym_file *file, uint64_t address, uint64_t *limit)
{
	struct sym_range extent = file->role == SYM_ROLE_PROGRAM ? sym_extent_before(file, address, limit)
								 : (struct sym_range){};
	if (address >= extent.end) {
		*limit = file->role == SYM_ROLE_JIT ? *limit : address;
		return 0;
	}
	*limit = UT_MIN(*limit, extent.end);
	/* ARM's index has one entry for a run of functions that unwind alike, named ones among them. */
	const struct sym_symbol *below = ut_floor(&file->symbols.symbols, address);
	return below && below->start >= extent.start ? UT_MIN(below->end, address) : extent.start;
}

static struct sym_place own_place(struct sym_image *image, uint64_t address)
{
	if (image->record.kind == SYM_GIVEN)
		return given_place(image, address);
	if (image->record.kind == SYM_ROUTINE)
		return (struct sym_place){.symbol = image->record.detail, .has_start = true};
	struct sym_file *file = sym_image_file(image);
	if (!file || !to_file_address(image, &address))
		return (struct sym_place){.address = address, .reach = file ? 0 : UINT64_MAX - address};
	return sym_image_place(image, address);
}

/* The image of the process that this one's was forked from, or nullptr. */
static struct sym_image *parent_of(const struct sym_image *image)
{
	return image->record.kind == SYM_JIT && !(image->record.flags & SYM_BESIDE_DUMP)
		       ? image->record.kernel
		       : nullptr;
}

struct sym_place sym_image_lookup(struct sym_image *image, uint64_t address)
{
	enum { MOST_ANCESTORS = 64 };
	struct sym_place place = own_place(image, address);
	for (unsigned i = 0; !place.symbol && i < MOST_ANCESTORS && (image = parent_of(image)); i++) {
		uint64_t reach = place.reach; /* up to the child's own code, if it has any */
		place = own_place(image, address);
		place.reach = UT_MIN(place.reach, reach);
	}
	return place;
}

struct sym_place sym_image_place(struct sym_image *image, uint64_t address)
{
	struct sym_file *file = image->file;
	SYM_HOLD(file);
	sym_file_load_symbols(file);
	uint64_t limit = UINT64_MAX;
	struct sym_symbol *symbol = sym_table_find(&file->symbols, address, &limit);
	if (!symbol && file->role != SYM_ROLE_JIT)
		symbol = sym_stub_at(file, address, &limit);
	struct sym_place place = {.address = address, .base = image->base};
	if (symbol && symbol->module == image->module)
		place.symbol = plain_name(file, symbol, is_generated(image));
	place.start = place.symbol ? symbol->start : unnamed_start(file, address, &limit);
	place.reach = limit - address;
	place.has_start = place.symbol || place.start;
	/* Generated code has no lasting address, so there a name is a function. */
	place.offset = place.has_start && !is_generated(image) ? place.start - image->base : 0;
	return place;
}

uint32_t sym_image_namesakes(struct sym_image *image, const struct sym_place *place)
{
	struct sym_file *file = sym_image_file(image);
	if (!file || !place->symbol || is_generated(image))
		return 0;
	SYM_HOLD(file);
	if (!file->namesakes.count) {
		struct ut_pool seen = {};
		ut_map_id(&file->namesakes, UINT64_MAX); /* marks the work as done */
		ut_each (symbol, &file->symbols.symbols) {
			if (sym_table_find(&file->symbols, symbol->start, nullptr) != symbol) /* an alias */
				continue;
			uint32_t earlier =
				ut_pool_put(&seen, symbol->name, strcspn(symbol->name, "@"))->value++;
			if (earlier)
				ut_map_put(&file->namesakes, symbol->start)->earlier = earlier;
		}
		ut_pool_free(&seen);
	}
	const struct sym_namesake *namesake = ut_map_get(&file->namesakes, place->start);
	return namesake ? namesake->earlier : 0;
}

void sym_image_rest(struct sym_image *image)
{
	SYM_HOLD(image);
	if (image->file)
		sym_file_release_pages(image->file);
}

uint64_t sym_image_code_offset(struct sym_image *image)
{
	enum { PAGE = 4096 };
	struct sym_file *file = sym_image_file(image);
	if (!file)
		return 0;
	ut_each (segment, &file->segments)
		if (segment->is_code)
			return segment->offset / PAGE * PAGE;
	return 0;
}

bool sym_image_is_code(struct sym_image *image, uint64_t address)
{
	struct sym_file *file = sym_image_file(image);
	return file && to_file_address(image, &address) && sym_code_section_at(file, address);
}
