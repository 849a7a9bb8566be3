/* The entries of .eh_frame and .debug_frame, without their instructions. */
#ifndef SYM_FRAMES_H
#define SYM_FRAMES_H

#include "libsym/internal.h"

struct sym_frame_entry {
	struct sym_range code;
	struct ut_cursor size_field;
};

/* ADDRESS is that of the section, if it is .eh_frame. */
void sym_each_frame_entry(const struct sym_file *file, struct ut_cursor section, bool is_eh_frame,
			  uint64_t address, void (*visit)(void *context, struct sym_frame_entry entry),
			  void *context);

#endif
