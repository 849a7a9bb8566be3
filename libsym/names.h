/* Spellings that the readers and libsym must agree on. */
#ifndef SYM_NAMES_H
#define SYM_NAMES_H

#include <stddef.h>

/* A build id as an allocated hexadecimal string; nullptr if it is empty or all zeros. */
char *sym_build_id_text(const void *bytes, size_t size);

/* The allocated name of the module at PATH (`ext4.ko.xz`, `[ext4]`), or nullptr if it is none. */
char *sym_module_name(const char *path);
/* Compares module names, in which `-` equals `_`. */
bool sym_same_module(const char *a, const char *b);

/* Is this one of the functions in which a thread begins? SYMBOL may be nullptr. */
bool sym_is_thread_root(const char *symbol);

/* Does a mapping of this name have no file behind it? */
bool sym_is_anonymous(const char *path);

#endif
