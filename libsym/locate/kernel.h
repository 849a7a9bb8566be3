/* Which file names a kernel, a module or Xen, and how recorded addresses map to that file's. */
#ifndef SYM_LOCATE_KERNEL_H
#define SYM_LOCATE_KERNEL_H

#include "libsym/elf/file.h"

/* Gives back the upper half to an address that was cut to 32 bits. The image is located. */
uint64_t sym_whole_address(const struct sym_image *image, uint64_t address);
bool sym_has_given_kernel(const struct sym_image *image);
/* A list whose module lines can be trusted, or nullptr. */
struct sym_file *sym_list_of_same_boot(struct sym_image *kernel);

/* The caller holds the image's lock. */
void sym_locate_kernel(struct sym_image *image);
void sym_locate_module(struct sym_image *image);
void sym_locate_hypervisor(struct sym_image *image);

#endif
