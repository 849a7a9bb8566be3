/* The entries of .eh_frame, .debug_frame and .ARM.exidx: which one covers an address. */
#ifndef SYM_FRAMES_H
#define SYM_FRAMES_H

#include "libsym/elf/file.h"

/* Call frame information. Once it is indexed nothing changes it, so all threads share it. */
struct sym_frames {
	const struct sym_file *file;
	struct ut_cursor bytes;
	uint64_t address; /* of those, if they are an .eh_frame */
	bool is_eh_frame;

	/* The index is the linker's, from .eh_frame_hdr, or failing that our own. */
	struct ut_cursor linked;
	uint64_t linked_base;
	UT_VECTOR(struct sym_frame_start) walked;
};

/* An FDE, with what its CIE says. */
struct sym_frame_entry {
	struct sym_range code;
	struct ut_cursor opening, instructions; /* the CIE's, and its own */
	uint64_t code_factor, return_column;
	int64_t data_factor;
	uint8_t encoding; /* of its addresses */
	bool is_signal;
};

/* Makes an index by walking all the entries. Free `walked.at`. */
void sym_frames_walk(struct sym_frames *frames);
/* The file's own .eh_frame, indexed; it may be empty. This does not wait for the file's lock. */
const struct sym_frames *sym_eh_frames(struct sym_file *file);
void sym_frames_destroy(struct sym_frames *frames);

/* Finds the last entry that starts at or before ADDRESS, and lowers *NEXT to the start of the one after. */
bool sym_frame_before(const struct sym_frames *frames, uint64_t address, struct sym_frame_entry *entry,
		      uint64_t *next);
/* Reads an address in one of the DW_EH_PE encodings from the bytes of FRAMES. */
uint64_t sym_frame_address(const struct sym_frames *frames, struct ut_cursor *in, unsigned encoding);

enum { SYM_EXIDX_ENTRY_SIZE = 8 };

/* Follows the 31-bit relative pointer WORD that is stored at ADDRESS. */
static inline uint32_t sym_exidx_target(uint32_t word, uint64_t address)
{
	return (uint32_t)address + ((word & 0x7fffffff) | (word & 0x40000000) << 1);
}

/* Where the function of an entry in ARM's index starts. */
uint64_t sym_exidx_function(struct ut_cursor index, uint64_t index_address, size_t entry);

#endif
