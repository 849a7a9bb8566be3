#include "libsym/elf/extents.h"

#include "libsym/elf/frames.h"
#include "libutil/sort.h"

static void add_extent(void *context, struct sym_frame_entry entry)
{
	struct sym_file *file = context;
	if (!sym_is_discarded(file, entry.code.start))
		ut_push(&file->extents, entry.code);
}

static void read_frames(struct sym_file *file, const char *name, bool is_eh_frame)
{
	const struct sym_section *section = sym_section_named(file, name);
	struct ut_cursor whole = sym_section_bytes(file, section);
	if (ut_left(&whole) && !(section->header.sh_flags & SHF_COMPRESSED))
		sym_each_frame_entry(file, whole, is_eh_frame, section->address, add_extent, file);
}

static void read_arm_index(struct sym_file *file)
{
	const struct sym_section *index = sym_section_named(file, ".ARM.exidx");
	struct ut_cursor entries = sym_section_bytes(file, index);
	for (size_t i = 0; i < ut_left(&entries) / SYM_EXIDX_ENTRY_SIZE; i++)
		ut_push(&file->extents, {sym_exidx_function(entries, index->address, i), UINT32_MAX});
}

const struct sym_range *sym_extent_at(struct sym_file *file, uint64_t address, uint64_t *limit)
{
	if (!file->has_extents && file->header.e_type != ET_REL) {
		file->has_extents = true;
		read_arm_index(file);
		read_frames(file, ".eh_frame", true);
		read_frames(file, ".debug_frame", false);
		ut_sort_keyed(&file->extents);
	}
	const struct sym_range *extent = ut_floor(&file->extents, address);
	if (!extent || address >= extent->end)
		return NULL;
	if (limit)
		*limit = UT_MIN(*limit, extent < &ut_last(&file->extents)
						? UT_MIN(extent->end, extent[1].start)
						: extent->end);
	return extent;
}
