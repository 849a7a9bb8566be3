/* From perf's numbering of registers to DWARF's. */
#ifndef CG_READ_PERF_REGISTERS_H
#define CG_READ_PERF_REGISTERS_H

#include "libcg/read/perf/fields.h"
#include "libsym/unwind/thread.h"

enum sym_machine pf_native_machine(const struct pf_header *header);
/* False if the sample has no registers that can be unwound. */
bool pf_load_registers(enum sym_machine native, const struct pf_sample *sample, struct sym_thread *thread);

#endif
