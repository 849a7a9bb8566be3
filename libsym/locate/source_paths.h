/* Finding a source file where the user says that the sources are now. */
#ifndef SYM_LOCATE_SOURCE_PATHS_H
#define SYM_LOCATE_SOURCE_PATHS_H

#include "libsym/sym.h"

/* An allocated copy without `.`, `..` and empty parts. A `..` that leads out of a relative path is dropped.
 */
char *sym_tidy_path(const char *path);

/* The allocated file that best fits PATH, which is tidy, as is OWN_PATH: its end below the directory in
 * which it was compiled. nullptr if none does, or several; the places are then added to *TRIED. */
char *sym_find_in_source_paths(struct sym_catalog *catalog, const char *path, const char *own_path,
			       char **tried);

bool sym_check_source_paths(const struct sym_options *options, struct ut_error *error);

#endif
