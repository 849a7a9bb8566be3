/* From an address in an image to a name. This library knows nothing of samples. Unless a function
 * says otherwise, any thread may call it, and what it returns lives as long as the catalog. */
#ifndef SYM_SYM_H
#define SYM_SYM_H

#include "libutil/error.h"
#include "libutil/vector.h"

struct sym_catalog; /* all images, and the files that name them */
struct sym_image;

/* Exports store these numbers. */
enum sym_layer : uint8_t { SYM_APPS = 0, SYM_MODULES = 1, SYM_KERNEL = 2, SYM_XEN = 3, SYM_LAYER_COUNT };
extern const char *const sym_layer_names[];

/* What an image is, and with that, what an address in it means. */
enum sym_kind : uint8_t {
	SYM_UNKNOWN,	/* no mapping covers the address */
	SYM_OPAQUE,	/* a known place that nothing can name */
	SYM_PROGRAM,	/* a file offset in a program or a library */
	SYM_VDSO,	/* likewise */
	SYM_JIT,	/* a run-time address; with SYM_DUMPED, see sym_image_loads() */
	SYM_VMLINUX,	/* see `anchor` */
	SYM_HYPERVISOR, /* likewise */
	SYM_MODULE,	/* the distance from the load address */
	SYM_ROUTINE,	/* one function, called `detail` */
	SYM_GIVEN,	/* what sym_image_define() returned */
};

/* Where generated code is shown to lie, in every process. */
#define SYM_GENERATED_PATH "anon"

/* Was the profile recorded by the kernel that this program runs on? */
enum sym_origin : uint16_t { SYM_ORIGIN_UNKNOWN, SYM_ORIGIN_ELSEWHERE, SYM_ORIGIN_HERE };

enum sym_flag {
	SYM_HOLDS_MODULES = 1,	  /* a kernel whose addresses include its modules' */
	SYM_HOLDS_XEN = 2,	  /* and perhaps the hypervisor's */
	SYM_CUT_ADDRESSES = 4,	  /* and some are cut to 32 bits */
	SYM_DOUBTFUL = 8,	  /* addresses that are `kernel`'s only if its symbols cover them */
	SYM_WHOLE_ADDRESSES = 16, /* a module that is addressed at run-time addresses */
	SYM_DELETED = 32,	  /* the file was unlinked while it was mapped */
	SYM_OVERWRITTEN = 64,	  /* or written to, before the recording ended */
	SYM_LISTED_ID = 128,  /* the build id is that of whatever lay at the path when the recording ended */
	SYM_THIS_HOST = 256,  /* so its inodes and its /tmp are this machine's */
	SYM_HOLDS_USER = 512, /* a kernel whose addresses may also be any program's */
	SYM_LINKED_ADDRESSES = 1024, /* a program that is addressed as its symbols are */
	SYM_MAY_END_AT_DATA = 2048,  /* a kernel whose `size` may include its data */
	SYM_INJECTED = 4096,	     /* a program that is one piece of generated code */
	SYM_DUMPED = 8192, /* generated code in the jitdump `detail`, which may have moved to the directory
			      `anchor` */
	SYM_BESIDE_DUMP = 16384, /* generated code that the dump of `kernel` lacks */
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
	uint64_t mtime;	      /* the file's, in seconds */
	uint64_t recorded_by; /* it was mapped no later than this, in nanoseconds since 1970 */
	uint64_t device, inode, generation;
	uint32_t domain, pid;
	enum sym_kind kind;
	enum sym_layer layer;
	enum sym_origin origin;
	uint16_t flags;
	uint16_t runtime; /* that made generated code */
	union {
		struct sym_image *kernel; /* to which a module or doubtful addresses belong; for generated
					     code, the parent process's */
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
	unsigned jobs; /* the most threads that will look addresses up at once */
	bool ignore_mtime, debuginfod;
	bool wants_dwarf;      /* of every image, so it is loaded ahead */
	bool wants_code;       /* or DWARF, of some: prefer ELF files to symbol lists */
	ut_words source_paths; /* each a directory, or OLD=NEW */
};

/* Fails if a file that an option names cannot be used. */
struct sym_catalog *sym_catalog_create(const struct sym_options *options, struct ut_error *error);
void sym_catalog_destroy(struct sym_catalog *catalog);

struct sym_image *sym_catalog_image(struct sym_catalog *catalog, const struct sym_record *record);
struct sym_image *sym_catalog_unknown(struct sym_catalog *catalog);
struct sym_image *sym_catalog_xen(struct sym_catalog *catalog, uint32_t domain);

/* The images that are asked for from now on get this bit in their sym_image_inputs(). */
void sym_catalog_set_input(struct sym_catalog *catalog, uint64_t bit);
uint64_t sym_image_inputs(struct sym_image *image);

const struct sym_record *sym_image_record(const struct sym_image *image);
/* The path and the name to show. They are the record's, except that the hypervisor is one. */
const char *sym_image_path(struct sym_image *image);
const char *sym_image_name(struct sym_image *image);
/* Does the user's WORD (a path, a base name, a glob or a copy of the file) mean this image? */
bool sym_image_matches(struct sym_image *image, const char *word);

/* One mapping of a file. */
struct sym_mapping {
	uint64_t start, end;
	uint64_t made_by; /* no later than this, in nanoseconds since 1970; 0 if unknown */
	uint32_t pid;
};

/* The image that MAPPING holds: IMAGE, or another if its file was written to afterwards. These four are
 * for the one thread that reads the mappings. */
struct sym_image *sym_image_mapped(struct sym_image *image, struct sym_mapping mapping);
/* Is the file that ran still in its place? Then nothing else in the recording can change its names. */
bool sym_image_is_in_place(struct sym_image *image);
/* Are two images at one path the same file? What perf reads from /proc has no generation, and on overlayfs
 * may have another device. */
bool sym_are_one_file(const struct sym_image *first, const struct sym_image *second);
/* Says that one recording has these images at one path. Its listed build id is OWNER's, or if that is
 * nullptr, no one's for certain. No other thread may be using them. */
void sym_set_rivals(struct sym_image *const *images, size_t count, const struct sym_image *owner);

/* An address that was recorded in a kernel or in Xen. */
struct sym_probe {
	uint64_t address;
	uint64_t is_call; /* the byte before a return address */
};

/* Is it only assumed that the image's file is the right one, or where it was loaded? */
bool sym_image_needs_probes(const struct sym_image *image);
/* Takes the slide that fits the PROBES, which are sorted and distinct; if none does, the image loses its
 * names. No other thread may be using it. */
void sym_image_probe(struct sym_image *image, const struct sym_probe *probes, size_t count);

bool sym_is_elf_file(const char *path);

/* HOST is nullptr if none was recorded. */
bool sym_is_this_host(const char *host);
/* In nanoseconds since 1970. */
uint64_t sym_boot_time(void);
/* From the host name and the kernel's release and build id, any of which may be nullptr. */
enum sym_origin sym_origin_of(const char *host, const char *release, const char *build_id);
/* Is ADDRESS in the part of an x86-64 address space that Xen keeps for itself? */
static inline bool sym_in_xen_range(uint64_t address)
{
	return address >> 43 == 0xffff800000000000 >> 43;
}

/* For a record with SYM_HOLDS_MODULES or SYM_DOUBTFUL: the image in which *ADDRESS really lies.
 * *ADDRESS becomes an address in that image. Some program's address gives a SYM_GIVEN image. */
struct sym_image *sym_image_owner(struct sym_image *image, uint64_t *address);

/* Starts to load the image in the background; see ut_start_background(). */
void sym_image_prefetch(struct sym_image *image, unsigned jobs);

/* The function around an address. Addresses here are the symbol file's own. */
struct sym_place {
	const char *symbol; /* nullptr for unnamed code */
	bool has_start;	    /* false for unnamed code that no unwind table delimits */
	uint64_t address;   /* the one that was asked about */
	uint64_t start;
	uint64_t offset; /* of `start` from the image's base: the same on every machine */
	uint64_t base;	 /* of the image */
	uint64_t reach;	 /* this many bytes from `address` on are sure to have the same answer */
};

struct sym_place sym_image_lookup(struct sym_image *image, uint64_t address);
/* The same for an address of the symbol file, which the image must have. */
struct sym_place sym_image_place(struct sym_image *image, uint64_t address);
/* Says that the lookups are over for now, which gives back memory. */
void sym_image_rest(struct sym_image *image);
/* How many functions of the same name precede this one: it tells statics apart across builds. */
uint32_t sym_image_namesakes(struct sym_image *image, const struct sym_place *place);
/* How far a program's code mapping starts from the start of its file. */
uint64_t sym_image_code_offset(struct sym_image *image);
bool sym_image_is_code(struct sym_image *image, uint64_t address);

/* One level of the inlined calls at an address. */
struct sym_source {
	const char *inlined; /* the function's name; nullptr at the outermost level */
	uint64_t identity;   /* tells inlined functions of one name apart */
	const char *file;    /* nullptr if unknown */
	uint32_t line;
	uint32_t start_line; /* of a function that the profile names, if it says */
};
typedef UT_VECTOR(struct sym_source) sym_sources;

enum sym_detail { SYM_LINES = 1, SYM_INLINES = 2 };

/* Replaces SOURCES with at least one level for the address of a place, outermost first. */
void sym_image_sources(struct sym_image *image, uint64_t address, unsigned details, sym_sources *sources);

struct sym_unit {
	const char *name; /* nullptr if unknown */
	const char *directory;
};

struct sym_unit sym_image_unit(struct sym_image *image, uint64_t address);

/* For a `start_line`: the function does not start in that file. */
constexpr uint32_t SYM_STARTS_ELSEWHERE = UINT32_MAX;

/* A function that the profile itself names. */
struct sym_given {
	const char *symbol;
	const char *file;
	uint64_t offset;
	uint32_t line, start_line;
	uint32_t input;			/* keeps the names of inputs apart, for sym_image_rename() */
	uint16_t has_start, is_inlined; /* the widths leave no padding, since this is a key */
};

uint64_t sym_image_define(struct sym_image *image, struct sym_given given);
void sym_image_rename(struct sym_image *image, uint64_t address, const char *symbol);

enum sym_fault {
	SYM_NO_FAULT,
	SYM_MISSING_FILE,
	SYM_MISSING_KERNEL,
	SYM_MISSING_MODULE,
	SYM_MISSING_HYPERVISOR,
	SYM_MISSING_VDSO,
	SYM_MISSING_JIT_MAP,
	SYM_STRIPPED_FILE,
	SYM_STALE_FILE,
	SYM_WRONG_BUILD_ID,
	SYM_WRONG_KERNEL,
	SYM_UNREADABLE_FILE,
	SYM_DAMAGED_FILE,
	SYM_AMBIGUOUS_FILE,
	SYM_AMBIGUOUS_KEYS,
};

/* How an image came by its names, or why not. */
struct sym_status {
	const char *file;	  /* the file that names it, or nullptr */
	const char *debug_file;	  /* or nullptr */
	const char *tried;	  /* the places where nothing usable was, or nullptr */
	enum sym_fault fault;	  /* the cause of missing names */
	const char *advice;	  /* the cause and the cure */
	const char *dwarf_fault;  /* why the DWARF that was asked for is missing, or nullptr */
	bool has_dwarf, has_code; /* as far as can be told without reading them */
	bool is_substitute;	  /* the file at the recorded path is another build */
	bool is_go;
	bool is_linked, is_32_bit, is_big_endian, is_arm;
};

struct sym_status sym_image_status(struct sym_image *image);

#endif
