/* The .debug_frame of a file or of its debug file, compressed or not. */
#ifndef SYM_DWARF_FRAMES_H
#define SYM_DWARF_FRAMES_H

#include "libsym/elf/frames.h"

/* Indexed; it may be empty. This takes the file's lock. */
const struct sym_frames *sym_debug_frames(struct sym_file *file);
void sym_unwind_tables_destroy(struct sym_unwind_tables *tables);

#endif
