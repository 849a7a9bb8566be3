/* What the files of libsym share. Locks are taken in the order image, file, catalog. */
#ifndef SYM_INTERNAL_H
#define SYM_INTERNAL_H

#include <gelf.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/stat.h>

#include "libsym/sym.h"
#include "libsym/table.h"
#include "libutil/cursor.h"
#include "libutil/file.h"
#include "libutil/hash.h"
#include "libutil/sort.h"
#include "libutil/text.h"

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

/* An ELF file or a symbol list. What precedes `lock` does not change once the file is open. */
struct sym_file {
	struct sym_catalog *catalog;
	const char *path;
	struct stat status;
	enum sym_role role;
	const char *failure;	   /* why the file is of no use, or NULL */
	bool is_in_memory;	   /* it was compressed, or has no path */
	Elf *elf;		   /* NULL for a list */
	struct ut_cursor contents; /* of an ELF file, mapped */
	GElf_Ehdr header;
	const char *build_id;
	UT_VECTOR(struct sym_segment) segments;
	UT_VECTOR(struct sym_section) sections;
	uint64_t base;
	struct sym_range code; /* from the first code section to the last */
	char *list_text;
	ut_words module_names; /* of a list; entry 0, NULL, is the kernel */
	ut_u64s module_starts;

	pthread_mutex_t lock;
	bool opened, has_symbols, has_stubs, has_extents, looked_for_debug;
	bool is_damaged;
	size_t copied_names;
	uint64_t text, stext, etext, edata; /* the values of those marker symbols, or 0 */
	struct sym_table symbols, stubs;
	UT_VECTOR(struct sym_range) extents; /* of functions, by the unwind tables */
	UT_MAP(struct sym_namesake) namesakes;
	struct sym_file *debug;
	struct sym_dwarf *dwarf;
	struct ut_pool strings;
};

struct sym_given_entry {
	struct sym_given key;
	const char *symbol;
};

/* What lies at an image's path on this machine. */
struct sym_occupant {
	bool is_known, exists;
	bool has_inode;	 /* the recorded one */
	bool came_later; /* than the recording */
	struct stat status;
};

struct sym_image {
	struct sym_catalog *catalog;
	struct sym_record record;
	atomic_bool is_prefetching;

	pthread_mutex_t lock;
	struct sym_occupant occupant;
	struct sym_mapping first_mapping;
	struct sym_image *const *rivals; /* itself among them */
	size_t rival_count;
	bool has_lost_id;      /* to a rival */
	struct sym_file *file; /* NULL if none may name it */
	struct sym_file *list; /* a kernel's symbol list, or NULL */
	uint64_t shift;	       /* added to an address, it gives the file's */
	uint64_t base;	       /* in the file's addresses */
	const char *fault;
	char *advice, *tried;
	UT_MAP(struct sym_given_entry) given;
	uint16_t module; /* which part of a list is this image */
	bool located, looked_for_list;
	bool is_of_other_boot; /* than its list, as the probes showed */
};

struct sym_image_entry {
	struct sym_record key;
	struct sym_image *image;
};

struct sym_file_entry {
	struct {
		uint64_t device, inode, role;
	} key;
	struct sym_file *file;
};

struct sym_catalog {
	struct sym_options options;
	const char *root; /* without links, or NULL */
	ut_words caches;  /* directories that may hold a .build-id tree of perf's */
	UT_VECTOR(struct sym_file *) named_files;

	pthread_mutex_t lock;
	struct ut_pool strings;
	UT_MAP(struct sym_image_entry) images;
	UT_MAP(struct sym_file_entry) files;
	UT_VECTOR(struct sym_image *) hypervisors;

	pthread_mutex_t search_lock;
	UT_VECTOR(struct sym_directory *) directories;
	ut_words containers; /* the roots of running ones */
	bool knows_containers;
};

static inline void sym_unlock(pthread_mutex_t **lock)
{
	pthread_mutex_unlock(*lock);
}

/* Holds OWNER's lock to the end of the scope. */
#define SYM_HOLD(owner) \
	pthread_mutex_t *held_ __attribute__((cleanup(sym_unlock), unused)) = \
		(pthread_mutex_lock(&(owner)->lock), &(owner)->lock)

/* catalog.c */
const char *sym_intern(struct sym_catalog *catalog, const char *text);

/* file.c */
/* NULL and errno if PATH cannot be opened; otherwise see the file's `failure`. */
struct sym_file *sym_file_open(struct sym_catalog *catalog, const char *path, enum sym_role role);
/* A file that has no path of its own, and belongs to the catalog. */
struct sym_file *sym_file_from_memory(struct sym_catalog *catalog, const char *name, const void *data,
				      size_t size, enum sym_role role);
void sym_file_destroy(struct sym_file *file);
/* A handle of the caller's own, whose contents it may change. Close *FD when it is no longer needed. */
Elf *sym_file_private_elf(const struct sym_file *file, int *fd);
/* Gives back the memory of what has been read of the mapping; it can still be read again. */
void sym_file_release_pages(const struct sym_file *file);
/* Loads the symbols unless that is done. The caller holds the file's lock. */
void sym_file_load_symbols(struct sym_file *file);
bool sym_is_stripped(const struct sym_file *file); /* known once the symbols are loaded */
void sym_file_note_marker(struct sym_file *file, const char *name, uint64_t address);

/* elf.c */
void sym_elf_read_headers(struct sym_file *file);
const struct sym_section *sym_section_named(const struct sym_file *file, const char *name);
const struct sym_section *sym_code_section_at(const struct sym_file *file, uint64_t address);
/* The linker leaves the debug entries of code that it dropped at an address such as 0, 1 or -1. */
bool sym_is_discarded(const struct sym_file *file, uint64_t start);
/* The section's bytes as they are in the file; empty if it has none. */
struct ut_cursor sym_section_bytes(const struct sym_file *file, const struct sym_section *section);
/* The section's entries in this machine's byte order, or NULL. */
Elf_Data *sym_section_data(const struct sym_file *file, const struct sym_section *section);
/* The string at OFFSET of a string table, or NULL. */
const char *sym_string_at(struct ut_cursor table, uint64_t offset);
/* The string table to which a symbol table links. */
struct ut_cursor sym_linked_strings(const struct sym_file *file, const struct sym_section *symbols);
/* Reads entry NUMBER of a REL or RELA section. */
bool sym_relocation(const struct sym_section *section, Elf_Data *data, size_t number, GElf_Rela *entry);
bool sym_address_of_offset(const struct sym_file *file, uint64_t offset, uint64_t *address);
bool sym_is_swapped(const struct sym_file *file);
size_t sym_word_size(const struct sym_file *file);
bool sym_build_ids_match(const char *recorded, const char *actual);

/* The following take a file whose lock the caller holds. */
/* elf_symbols.c */
void sym_elf_add_symbols(struct sym_file *file, const struct sym_file *source);
/* list.c */
void sym_list_read(struct sym_file *file, char *text, size_t size);
/* plt.c */
struct sym_symbol *sym_stub_at(struct sym_file *file, uint64_t address, uint64_t *limit);
/* extents.c: the function around ADDRESS by the unwind tables, or NULL. If there is one, it lowers
 * *LIMIT as sym_table_find() does. */
const struct sym_range *sym_extent_at(struct sym_file *file, uint64_t address, uint64_t *limit);
/* debug_file.c */
struct sym_file *sym_debug_file(struct sym_file *file);
struct sym_file *sym_mini_debug_file(struct sym_file *file);
/* The file into which dwz moved a part of FILE's DWARF; NULL if there is none, or if *IS_MISSING. */
struct sym_file *sym_shared_debug_file(const struct sym_file *file, bool *is_missing);
/* source.c */
void sym_dwarf_load(struct sym_file *file);
void sym_dwarf_destroy(struct sym_dwarf *dwarf);
const char *sym_dwarf_fault(const struct sym_dwarf *dwarf);

/* identity.c: is a file the one that ran? The caller holds the image's lock. */
enum sym_verdict {
	SYM_PROVEN,
	SYM_PLAUSIBLE,
	SYM_OTHER_BUILD,
	SYM_CHANGED,
	SYM_OTHER_FILE,
};
enum sym_verdict sym_judge(struct sym_image *image, const struct sym_file *file);
bool sym_are_same_build(const struct sym_file *a, const struct sym_file *b);

/* calls.c: does a call end just before ADDRESS? -1 if there is no telling. */
int sym_follows_call(const struct sym_file *file, uint64_t address);

/* locate.c */
/* The file that names the image, or NULL. */
struct sym_file *sym_image_file(struct sym_image *image);
/* The following are for an image that is being located, under its lock. */
void sym_set_fault(struct sym_image *image, const char *fault, const char *format, ...) UT_PRINTF(3, 4);
/* Each of these returns a file that the record does not contradict, or NULL. */
struct sym_file *sym_try(struct sym_image *image, const char *path, enum sym_role role);
/* For a file that the user or the recording gives for this very image, whatever its age. */
struct sym_file *sym_try_given(struct sym_image *image, const char *path, enum sym_role role);
struct sym_file *sym_try_in_root(struct sym_image *image, const char *path, enum sym_role role);
struct sym_file *sym_try_cache(struct sym_image *image, const char *entry, enum sym_role role);
struct sym_file *sym_try_named(struct sym_image *image, enum sym_role role);
struct sym_file *sym_try_search(struct sym_image *image, const char *directory, enum sym_role role);
/* All the ways in which any recorded file is looked for. */
struct sym_file *sym_find_recorded(struct sym_image *image, enum sym_role role);

/* kernel.c */
/* Gives back the upper half to an address that was cut to 32 bits. The image is located. */
uint64_t sym_whole_address(const struct sym_image *image, uint64_t address);
bool sym_has_given_kernel(const struct sym_image *image);
void sym_locate_kernel(struct sym_image *image);
void sym_locate_module(struct sym_image *image);
void sym_locate_hypervisor(struct sym_image *image);

/* host.c */
const char *sym_host_release(void);
const char *sym_host_kernel_build_id(void);
struct sym_file *sym_host_vdso(struct sym_catalog *catalog);

/* search.c */
/* Adds the paths below DIRECTORY of the files called NAME, or of the module NAME, in order. */
void sym_search(struct sym_catalog *catalog, const char *directory, const char *name, bool is_module,
		ut_words *paths);
void sym_search_destroy(struct sym_catalog *catalog);
/* The roots of the running processes that do not see this program's files. */
const ut_words *sym_containers(struct sym_catalog *catalog);
bool sym_is_in_root(const struct sym_catalog *catalog, const char *path);
/* Resolves the links of a path that lies in the root so that it stays there; NULL for a loop. */
char *sym_confine(const struct sym_catalog *catalog, const char *path);
/* The same for a path of the profiled machine. */
char *sym_in_root(const struct sym_catalog *catalog, const char *path);

/* debuginfod.c: the file with this build id from a server, if the user allows that. */
struct sym_file *sym_fetch(struct sym_catalog *catalog, const char *build_id, enum sym_role role);
bool sym_fetch_is_possible(void);

#endif
