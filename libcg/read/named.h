/* Images in profiles that bring their own names: text and pprof. */
#ifndef CG_NAMED_H
#define CG_NAMED_H

#include "libsym/sym.h"

/* The image that PATH stands for. Its layer is told from its name. */
struct sym_image *cg_named_image(struct sym_catalog *catalog, const char *path, uint32_t domain);
/* The image of bare addresses, which may be the kernel's, Xen's or a program's. */
struct sym_image *cg_addressed_kernel(struct sym_catalog *catalog, uint32_t domain);

#endif
