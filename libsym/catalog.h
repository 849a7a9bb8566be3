/* The images and files that are known, each once. Locks are taken in the order image, file, reader of DWARF,
 * catalog. */
#ifndef SYM_CATALOG_H
#define SYM_CATALOG_H

#include <pthread.h>
#include <stdatomic.h>
#include <sys/stat.h>

#include "libsym/sym.h"
#include "libutil/hash.h"

struct sym_file;
struct sym_directory;
struct sym_text;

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
	uint64_t inputs; /* under the catalog's lock */
	atomic_bool is_prefetching;
	atomic_bool located; /* so `file` can be read without the lock */

	pthread_mutex_t lock;
	struct sym_occupant occupant;
	struct sym_mapping first_mapping;
	struct sym_image *const *rivals; /* itself among them */
	size_t rival_count;
	bool has_lost_id;      /* to a rival */
	struct sym_file *file; /* nullptr if none may name it */
	struct sym_file *list; /* a kernel's symbol list, or nullptr */
	uint64_t shift;	       /* added to an address, it gives the file's */
	uint64_t base;	       /* in the file's addresses */
	enum sym_fault fault;
	char *advice, *tried;
	UT_MAP(struct sym_given_entry) given;
	uint16_t module; /* which part of a list is this image */
	bool looked_for_list;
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

struct sym_text_entry {
	struct {
		const struct sym_image *image;
		const char *file, *directory;
	} key;
	struct sym_text *text;
};

struct sym_catalog {
	struct sym_options options;
	const char *root; /* without links, or nullptr */
	ut_words caches;  /* directories that may hold a .build-id tree of perf's */
	UT_VECTOR(struct sym_file *) named_files;

	pthread_mutex_t lock;
	uint64_t input_bit;
	struct ut_pool strings;
	UT_MAP(struct sym_image_entry) images;
	UT_MAP(struct sym_file_entry) files;
	UT_VECTOR(struct sym_image *) hypervisors;

	pthread_mutex_t search_lock;
	UT_VECTOR(struct sym_directory *) directories;
	ut_words containers; /* the roots of running ones */
	bool knows_containers;

	UT_MAP(struct sym_text_entry) texts;
};

static inline void sym_unlock(pthread_mutex_t **lock)
{
	pthread_mutex_unlock(*lock);
}

/* Holds OWNER's lock to the end of the scope. */
#define SYM_HOLD(owner) \
	[[gnu::cleanup(sym_unlock), maybe_unused]] pthread_mutex_t *held_ = \
		(pthread_mutex_lock(&(owner)->lock), &(owner)->lock)

const char *sym_intern(struct sym_catalog *catalog, const char *text);

#endif
