/* Shorter ways to write a demangled name. */
#ifndef SYM_SPELLING_H
#define SYM_SPELLING_H

/* Drops the default arguments of the standard library's templates, in place. */
void sym_drop_defaults(char *name);

enum sym_name_part {
	SYM_TEMPLATES = 1,
	SYM_PARAMETERS = 2, /* without SYM_TEMPLATES, their arguments are written as <> */
	SYM_ORIGIN = 4,	    /* a clone's suffix, an ABI tag or a symbol; or a script's directory */
};

/* An allocated copy of NAME with no return type, and of its sym_name_parts only those that are KEPT. */
char *sym_spell(const char *name, unsigned kept);
/* The same, with none of them. */
char *sym_brief_name(const char *name);

#endif
