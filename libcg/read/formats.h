/* Telling an input's format by its content, and handing it to its reader. */
#ifndef CG_READ_FORMATS_H
#define CG_READ_FORMATS_H

#include "libcg/read/loader.h"

/* LOADER is open. */
bool cg_read_input(struct cg_loader *loader, struct ut_error *error);

#endif
