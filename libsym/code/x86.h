/* x86 instructions, through Zydis. */
#ifndef SYM_CODE_X86_H
#define SYM_CODE_X86_H

#include "libsym/code.h"

/* As objdump has it: 1 for a byte that begins no instruction. */
uint32_t sym_x86_size(bool is_64_bit, const uint8_t *bytes, size_t left);
void sym_x86_disassemble(const struct sym_code *code, struct sym_disassembly *all);

#endif
