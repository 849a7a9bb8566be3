/* Readable names for C++, Rust and D symbols. */
#ifndef SYM_DEMANGLE_H
#define SYM_DEMANGLE_H

#include "libsym/spelling.h"

enum sym_demangling { SYM_DEMANGLE_NONE, SYM_DEMANGLE_NORMAL, SYM_DEMANGLE_SMART };

/* An allocated name; a copy of SYMBOL if that is not mangled. */
char *sym_demangle(const char *symbol, enum sym_demangling style);

/* An allocated name for SYMBOL, which may be demangled already, that is the same in every build: without the
 * suffixes of the compiler's clones, and without Rust's hash. */
char *sym_lasting_name(const char *symbol);

#endif
