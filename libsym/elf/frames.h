/* The entries of .eh_frame, .debug_frame and .ARM.exidx, without their instructions. */
#ifndef SYM_FRAMES_H
#define SYM_FRAMES_H

#include "libsym/elf/file.h"

struct sym_frame_entry {
	struct sym_range code;
	struct ut_cursor size_field;
};

/* ADDRESS is that of the section, if it is .eh_frame. */
void sym_each_frame_entry(const struct sym_file *file, struct ut_cursor section, bool is_eh_frame,
			  uint64_t address, void (*visit)(void *context, struct sym_frame_entry entry),
			  void *context);

enum { SYM_EXIDX_ENTRY_SIZE = 8 };

/* Follows the 31-bit relative pointer WORD that is stored at ADDRESS. */
static inline uint32_t sym_exidx_target(uint32_t word, uint64_t address)
{
	return (uint32_t)address + ((word & 0x7fffffff) | (word & 0x40000000) << 1);
}

/* Where the function of an entry in ARM's index starts. */
uint64_t sym_exidx_function(struct ut_cursor index, uint64_t index_address, size_t entry);

#endif
