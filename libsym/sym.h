/* From an address in an image to a name. This library knows nothing of samples. Unless a function
 * says otherwise, any thread may call it, and what it returns lives as long as the catalog. */
#ifndef SYM_SYM_H
#define SYM_SYM_H

#include "libutil/error.h"
#include "libutil/vector.h"

struct sym_catalog; /* all images, and the files that name them */
struct sym_image;

enum sym_layer { SYM_APPS, SYM_MODULES, SYM_KERNEL, SYM_XEN, SYM_LAYER_COUNT };
extern const char *const sym_layer_names[];

/* What an image is, and with that, what an address in it means. */
enum sym_kind {
	SYM_UNKNOWN,	/* no mapping covers the address */
	SYM_OPAQUE,	/* a known place that nothing can name */
	SYM_PROGRAM,	/* a file offset in a program or a library */
	SYM_VDSO,	/* likewise */
	SYM_JIT,	/* a run-time address */
	SYM_VMLINUX,	/* see `anchor` */
	SYM_HYPERVISOR, /* likewise */
	SYM_MODULE,	/* the distance from the load address */
	SYM_ROUTINE,	/* one function, called `detail` */
	SYM_GIVEN,	/* what sym_image_define() returned */
};

/* Was the profile recorded by the kernel that this program runs on? */
enum sym_origin { SYM_ORIGIN_UNKNOWN, SYM_ORIGIN_ELSEWHERE, SYM_ORIGIN_HERE };

enum sym_flag {
	SYM_HOLDS_MODULES = 1,	  /* a kernel whose addresses include its modules' */
	SYM_HOLDS_XEN = 2,	  /* and perhaps the hypervisor's */
	SYM_CUT_ADDRESSES = 4,	  /* and some are cut to 32 bits */
	SYM_DOUBTFUL = 8,	  /* addresses that are `kernel`'s only if its symbols cover them */
	SYM_WHOLE_ADDRESSES = 16, /* a module that is addressed at run-time addresses */
	SYM_DELETED = 32,	  /* the file was unlinked while it was mapped */
};

/* What a profile says about an image. Zero means "not recorded". Equal records are one image. */
struct sym_record {
	const char *path;
	const char *name;     /* default: the base name of `path` */
	const char *build_id; /* in hexadecimal */
	const char *release;  /* of the kernel */
	/* For a kernel or Xen: ".text", "_text" or "_stext", which lay at address `base`. Without an
	 * anchor, addresses are taken as they are. */
	const char *anchor;
	/* For JIT code or a kernel: a symbol file that came with the profile. For an opaque image: why it has
	 * no names. */
	const char *detail;
	uint64_t base, size;
	uint64_t mtime;
	uint64_t device, inode, generation;
	uint32_t domain, pid;
	uint16_t kind, layer, origin, flags;
	union {
		struct sym_image *kernel; /* to which a module or doubtful addresses belong */
		uint64_t no_padding;
	};
};

struct sym_domain_file {
	uint32_t domain;
	const char *path;
};

/* The strings must outlive the catalog. */
struct sym_options {
	const char *root;
	ut_words image_paths;
	ut_words named_files; /* binaries from the command line; words that are no files are ignored */
	const char *vmlinux, *kallsyms, *xen;
	UT_VECTOR(struct sym_domain_file) domain_images;
	bool ignore_mtime, debuginfod;
	bool wants_dwarf; /* prefer files that have it to symbol lists */
};

/* Fails if a file that an option names cannot be used. */
struct sym_catalog *sym_catalog_create(const struct sym_options *options, struct ut_error *error);
void sym_catalog_destroy(struct sym_catalog *catalog);

struct sym_image *sym_catalog_image(struct sym_catalog *catalog, const struct sym_record *record);
struct sym_image *sym_catalog_unknown(struct sym_catalog *catalog);
struct sym_image *sym_catalog_xen(struct sym_catalog *catalog, uint32_t domain);

const struct sym_record *sym_image_record(const struct sym_image *image);
/* The path and the name to show. They are the record's, except that the hypervisor is one. */
const char *sym_image_path(struct sym_image *image);
const char *sym_image_name(struct sym_image *image);
/* Notes that the image was recorded no later than this, in nanoseconds since 1970. */
void sym_image_recorded_by(struct sym_image *image, uint64_t time);
/* Does the user's WORD (a path, a base name, a glob or a copy of the file) mean this image? */
bool sym_image_matches(struct sym_image *image, const char *word);

/* From the host name and the kernel's release and build id, any of which may be NULL. */
enum sym_origin sym_origin_of(const char *host, const char *release, const char *build_id);
/* Is ADDRESS in the part of an x86-64 address space that Xen keeps for itself? */
static inline bool sym_in_xen_range(uint64_t address)
{
	return address >> 43 == 0xffff800000000000 >> 43;
}

/* For a record with SYM_HOLDS_MODULES or SYM_DOUBTFUL: the image in which *ADDRESS really lies.
 * *ADDRESS becomes an address in that image. */
struct sym_image *sym_image_owner(struct sym_image *image, uint64_t *address);

/* Starts to load the image as an errand; see ut_start_errand(). */
void sym_image_prefetch(struct sym_image *image, unsigned jobs);

/* The function around an address. Addresses here are the symbol file's own. */
struct sym_place {
	const char *symbol; /* NULL for unnamed code */
	bool has_start;	    /* false for unnamed code that no unwind table delimits */
	uint64_t address;   /* the one that was asked about */
	uint64_t start;
	uint64_t offset; /* of `start` from the image's base: the same on every machine */
	uint64_t reach;	 /* this many bytes from `address` on are sure to have the same answer */
};

struct sym_place sym_image_lookup(struct sym_image *image, uint64_t address);
/* Says that the lookups are over for now, which gives back memory. */
void sym_image_rest(struct sym_image *image);
/* How many functions of the same name precede this one: it tells statics apart across builds. */
uint32_t sym_image_namesakes(struct sym_image *image, const struct sym_place *place);
/* How far a program's code mapping starts from the start of its file. */
uint64_t sym_image_code_offset(struct sym_image *image);
bool sym_image_is_code(struct sym_image *image, uint64_t address);

/* One level of the inlined calls at an address. */
struct sym_source {
	const char *inlined; /* the function's name; NULL at the outermost level */
	uint64_t identity;   /* tells inlined functions of one name apart */
	const char *file;    /* NULL if unknown */
	uint32_t line;
};
typedef UT_VECTOR(struct sym_source) sym_sources;

enum sym_detail { SYM_LINES = 1, SYM_INLINES = 2 };

/* Replaces SOURCES with at least one level for the address of a place, outermost first. */
void sym_image_sources(struct sym_image *image, uint64_t address, unsigned details, sym_sources *sources);

struct sym_unit {
	const char *name; /* NULL if unknown */
	const char *directory;
};

struct sym_unit sym_image_unit(struct sym_image *image, uint64_t address);

/* A function that the profile itself names. */
struct sym_given {
	const char *symbol;
	const char *plain; /* the symbol less its `+0x...`, for sym_image_drop_offsets() */
	const char *file;
	uintptr_t line; /* the widths leave no padding, since this is a key */
	uint64_t offset;
	uint32_t has_start, is_inlined;
};

uint64_t sym_image_define(struct sym_image *image, struct sym_given given);
void sym_image_drop_offsets(struct sym_image *image);

/* How an image came by its names, or why not. */
struct sym_status {
	const char *file;	 /* the file that names it, or NULL */
	const char *debug_file;	 /* or NULL */
	const char *tried;	 /* the places where nothing usable was, or NULL */
	const char *fault;	 /* a word for the cause of missing names, or NULL */
	const char *advice;	 /* the cause and the cure */
	const char *dwarf_fault; /* why the DWARF that was asked for is missing, or NULL */
	bool is_substitute;	 /* the file at the recorded path is another build */
	bool is_linked, is_32_bit, is_big_endian, is_arm;
};

struct sym_status sym_image_status(struct sym_image *image);

#endif
