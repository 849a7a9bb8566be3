/* The instructions of other machines than x86, through Capstone. */
#ifndef SYM_CODE_CAPSTONE_H
#define SYM_CODE_CAPSTONE_H

#include "libsym/code.h"

/* False if the library is not installed. */
bool sym_capstone_disassemble(const struct sym_code *code, struct sym_disassembly *all);

#endif
