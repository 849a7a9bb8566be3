#include "libsym/elf/extents.h"

#include "libsym/elf/frames.h"
#include "libutil/sort.h"

static void read_debug_frames(struct sym_file *file)
{
	const struct sym_section *section = sym_section_named(file, ".debug_frame");
	struct sym_frames frames = {file, sym_section_bytes(file, section)};
	if (section && !(section->header.sh_flags & SHF_COMPRESSED))
		sym_frames_walk(&frames);
	file->debug_frames = ut_copy(&frames, sizeof(frames));
}

static void read_arm_index(struct sym_file *file)
{
	const struct sym_section *index = sym_section_named(file, ".ARM.exidx");
	struct ut_cursor entries = sym_section_bytes(file, index);
	for (size_t i = 0; i < ut_left(&entries) / SYM_EXIDX_ENTRY_SIZE; i++)
		ut_push(&file->arm_starts, sym_exidx_function(entries, index->address, i));
	ut_sort_keyed(&file->arm_starts);
}

struct sym_range sym_extent_before(struct sym_file *file, uint64_t address, uint64_t *next)
{
	struct sym_range extent = {};
	if (file->header.e_type == ET_REL)
		return extent;
	if (!file->debug_frames) {
		read_arm_index(file);
		read_debug_frames(file);
	}
	size_t below = ut_count_up_to(file->arm_starts.at, file->arm_starts.count, sizeof(uint64_t), address);
	if (below)
		extent = (struct sym_range){file->arm_starts.at[below - 1], UINT32_MAX};
	if (below < file->arm_starts.count)
		*next = UT_MIN(*next, file->arm_starts.at[below]);
	const struct sym_frames *tables[] = {sym_eh_frames(file), file->debug_frames};
	struct sym_frame_entry entry;
	for (size_t i = 0; i < UT_COUNT(tables); i++)
		if (sym_frame_before(tables[i], address, &entry, next) && entry.code.start >= extent.start)
			extent = entry.code;
	return extent;
}
