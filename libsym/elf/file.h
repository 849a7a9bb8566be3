/* A symbol file, and its ELF headers: segments, sections, the layout of a module, the build id. */
#ifndef SYM_ELF_FILE_H
#define SYM_ELF_FILE_H

#include <gelf.h>
#include <pthread.h>
#include <sys/stat.h>

#include "libsym/code.h"
#include "libsym/elf/table.h"
#include "libutil/cursor.h"
#include "libutil/hash.h"

/* What a file is used as; the rules for its symbols depend on it. */
enum sym_role { SYM_ROLE_PROGRAM, SYM_ROLE_KERNEL, SYM_ROLE_MODULE, SYM_ROLE_JIT, SYM_ROLE_DEBUG };

struct sym_range {
	uint64_t start, end;
};

struct sym_segment {
	uint64_t offset, size, address;
	bool is_code;
};

struct sym_section {
	GElf_Shdr header;
	const char *name;
	uint64_t address; /* in a module, by the loader's layout */
	bool is_code;
};

struct sym_namesake {
	uint64_t key; /* the function's start */
	uint32_t earlier;
};

/* From its address on, ARM's code has this encoding. */
struct sym_mark {
	uint64_t address;
	enum sym_encoding encoding;
};

/* An ELF file, a jitdump or a symbol list. What precedes `lock` does not change once the file is open. */
struct sym_file {
	struct sym_catalog *catalog;
	const char *path;
	struct stat status;
	enum sym_role role;
	const char *failure;	   /* why the file is of no use, or nullptr */
	bool is_in_memory;	   /* it was compressed, or has no path */
	Elf *elf;		   /* nullptr for a list */
	struct ut_cursor contents; /* of an ELF file or a jitdump, mapped */
	GElf_Ehdr header;
	const char *build_id;
	UT_VECTOR(struct sym_segment) segments;
	UT_VECTOR(struct sym_section) sections;
	uint64_t base;
	struct sym_range code; /* from the first code section to the last */
	uint64_t frame_index;  /* the address of .eh_frame_hdr, or 0 */
	struct sym_dump *dump; /* of a jitdump */
	char *list_text;
	ut_words module_names; /* of a list; entry 0, nullptr, is the kernel */
	ut_u64s module_starts;

	pthread_mutex_t dwarf_lock; /* apart, since inflating DWARF takes long; taken first */
	struct sym_dwarf *_Atomic dwarf;

	pthread_mutex_t frames_lock; /* apart, so that unwinding does not wait for symbols; taken last */
	struct sym_frames *eh_frames;

	pthread_mutex_t lock;
	bool opened, has_symbols, has_stubs, looked_for_debug, looked_for_go;
	bool is_damaged;
	size_t copied_names;
	uint64_t text, stext, etext, edata; /* the values of those marker symbols, or 0 */
	struct sym_table symbols, stubs;
	ut_u64s arm_starts;		 /* of functions, by .ARM.exidx */
	struct sym_frames *debug_frames; /* its own, if they are not compressed */
	struct sym_unwind_tables *unwind_tables;
	UT_MAP(struct sym_namesake) namesakes;
	UT_VECTOR(struct sym_mark) marks;
	struct sym_file *debug;
	struct sym_go *go;
	struct ut_pool strings;
};

void sym_elf_read_headers(struct sym_file *file);
const struct sym_section *sym_section_named(const struct sym_file *file, const char *name);
const struct sym_section *sym_code_section_at(const struct sym_file *file, uint64_t address);
/* The linker leaves the debug entries of code that it dropped at an address such as 0, 1 or -1. */
bool sym_is_discarded(const struct sym_file *file, uint64_t start);
/* The section's bytes as they are in the file; empty if it has none. */
struct ut_cursor sym_section_bytes(const struct sym_file *file, const struct sym_section *section);
/* The section's entries in this machine's byte order, or nullptr. */
Elf_Data *sym_section_data(const struct sym_file *file, const struct sym_section *section);
/* The string at OFFSET of a string table, or nullptr. */
const char *sym_string_at(struct ut_cursor table, uint64_t offset);
/* The string table to which a symbol table links. */
struct ut_cursor sym_linked_strings(const struct sym_file *file, const struct sym_section *symbols);
/* Reads entry NUMBER of a REL or RELA section. */
bool sym_relocation(const struct sym_section *section, Elf_Data *data, size_t number, GElf_Rela *entry);
bool sym_address_of_offset(const struct sym_file *file, uint64_t offset, uint64_t *address);
bool sym_is_swapped(const struct sym_file *file);
size_t sym_word_size(const struct sym_file *file);
bool sym_build_ids_match(const char *recorded, const char *actual);
/* A handle of the caller's own, whose contents it may change. Close *FD when it is no longer needed. */
Elf *sym_file_private_elf(const struct sym_file *file, int *fd);
/* Gives back the memory of what has been read of the mapping; it can still be read again. */
void sym_file_release_pages(const struct sym_file *file);
void sym_file_note_marker(struct sym_file *file, const char *name, uint64_t address);

#endif
