/* Fetching files by build id. The client library is loaded only on request: it brings in libcurl,
 * which alone takes longer to start than a small report does. */
#ifndef SYM_LOCATE_DEBUGINFOD_H
#define SYM_LOCATE_DEBUGINFOD_H

#include "libsym/elf/file.h"

/* The file with this build id from a server, if the user allows that. */
struct sym_file *sym_fetch(struct sym_catalog *catalog, const char *build_id, enum sym_role role);
/* The allocated path of a copy of that build's SOURCE, or nullptr. */
char *sym_fetch_source(const struct sym_catalog *catalog, const char *build_id, const char *source);
bool sym_fetch_is_possible(void);

#endif
