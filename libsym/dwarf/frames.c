#include "libsym/dwarf/frames.h"

#include "libsym/catalog.h"
#include "libsym/dwarf/open.h"
#include "libsym/locate/debug_file.h"

struct sym_unwind_tables {
	struct sym_dwarf_handle handle;
	struct sym_frames frames;
};

const struct sym_frames *sym_debug_frames(struct sym_file *file)
{
	SYM_HOLD(file);
	if (file->unwind_tables)
		return &file->unwind_tables->frames;
	struct sym_unwind_tables *tables = file->unwind_tables = ut_alloc(1, sizeof(*tables));
	struct sym_file *holder = sym_has_dwarf_section(file, "frame") ? file : sym_debug_file(file);
	if (holder && sym_has_dwarf_section(holder, "frame")) {
		sym_dwarf_open(&tables->handle, holder, SYM_FOR_FRAMES, 1);
		tables->frames =
			(struct sym_frames){holder, sym_dwarf_section(&tables->handle, holder, "frame")};
		sym_frames_walk(&tables->frames);
	}
	return &tables->frames;
}

void sym_unwind_tables_destroy(struct sym_unwind_tables *tables)
{
	if (!tables)
		return;
	free(tables->frames.walked.at);
	sym_dwarf_close(&tables->handle);
	free(tables);
}
