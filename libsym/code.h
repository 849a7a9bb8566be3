/* The instructions of an image. */
#ifndef SYM_CODE_H
#define SYM_CODE_H

#include "libsym/sym.h"

struct sym_file;

enum sym_encoding { SYM_USUAL, SYM_THUMB, SYM_DATA };

enum sym_instruction_set {
	SYM_NO_SET,
	SYM_SET_X86_64,
	SYM_SET_I386,
	SYM_SET_AARCH64,
	SYM_SET_ARM,
	SYM_SET_POWERPC,
	SYM_SET_S390
};

/* Addresses here are the symbol file's, as in a sym_place. */
struct sym_instruction {
	uint64_t address;
	uint32_t size;
	enum sym_encoding encoding;
};

/* A function; where none is known, all from the one before to the one after; or a part of either. */
struct sym_code {
	uint64_t start, end;
	uint64_t whole_start; /* of what it is a part of */
	uint64_t shift;	      /* added to an address, it gives objdump's */
	UT_VECTOR(struct sym_instruction) instructions;
	const char *failure; /* why there are none */
	struct sym_file *file;
	ut_bytes bytes;
	enum sym_instruction_set set;
	bool is_big_endian;
};

/* Replaces CODE, which starts zeroed, with that around ADDRESS, unless it holds that already. */
void sym_code_read(struct sym_code *code, struct sym_image *image, uint64_t address);
/* Likewise, but it may hold little more than the instruction there. */
void sym_code_read_near(struct sym_code *code, struct sym_image *image, uint64_t address);
void sym_code_free(struct sym_code *code);

/* An instruction in words. */
struct sym_disassembly {
	char text[192]; /* without its target */
	bool has_target, is_call;
	bool falls_through;
	bool is_indirect; /* a jump through a table, perhaps */
	uint64_t target;
	const char *symbol; /* that the loader will put in place of the target or of an operand; or nullptr */
};

/* The allocated words for each instruction; nullptr, with the reason, if they cannot be had. */
struct sym_disassembly *sym_code_disassemble(const struct sym_code *code, const char **failure);

#endif
