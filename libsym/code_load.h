/* One placing of generated code. */
#ifndef SYM_CODE_LOAD_H
#define SYM_CODE_LOAD_H

#include <stdint.h>

/* From `time` on, the code at `address` of a dump's image lies at `start` in the process. */
struct sym_code_load {
	uint64_t time, start, size, address;
};

#endif
