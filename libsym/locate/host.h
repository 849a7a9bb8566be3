/* Facts about the machine that this program runs on. */
#ifndef SYM_LOCATE_HOST_H
#define SYM_LOCATE_HOST_H

#include "libsym/elf/file.h"

const char *sym_host_release(void);
const char *sym_host_kernel_build_id(void);
struct sym_file *sym_host_vdso(struct sym_catalog *catalog);

#endif
