/* Paths inside the root, and searching directories by base name. Each directory is read once. */
#ifndef SYM_LOCATE_SEARCH_H
#define SYM_LOCATE_SEARCH_H

#include "libsym/sym.h"

/* Adds the paths below DIRECTORY of the files called NAME, or of the module NAME, in order. */
void sym_search(struct sym_catalog *catalog, const char *directory, const char *name, bool is_module,
		ut_words *paths);
void sym_search_destroy(struct sym_catalog *catalog);
/* The roots of the running processes that do not see this program's files. */
const ut_words *sym_containers(struct sym_catalog *catalog);
bool sym_is_in_root(const struct sym_catalog *catalog, const char *path);
/* Resolves the links of a path that lies in the root so that it stays there; nullptr for a loop. */
char *sym_confine(const struct sym_catalog *catalog, const char *path);
/* The same for a path of the profiled machine. */
char *sym_in_root(const struct sym_catalog *catalog, const char *path);

#endif
