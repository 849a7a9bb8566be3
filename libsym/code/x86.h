/* x86 instructions, through Zydis. */
#ifndef SYM_CODE_X86_H
#define SYM_CODE_X86_H

#include "libsym/code.h"
#include "libutil/cursor.h"

enum { SYM_X86_LONGEST = 16 }; /* with an fwait */

/* As objdump has it: 1 for a byte that begins no instruction. */
uint32_t sym_x86_size(bool is_64_bit, const uint8_t *bytes, size_t left);
/* An offset at or shortly before OFFSET at which a pass from the first of the BYTES finds an instruction. */
size_t sym_x86_boundary(bool is_64_bit, struct ut_cursor bytes, size_t offset);
void sym_x86_disassemble(const struct sym_code *code, struct sym_disassembly *all);

#endif
