/* What the files of the OProfile reader share. */
#ifndef CG_OPROFILE_H
#define CG_OPROFILE_H

#include "libcg/read/loader.h"

enum op_marker { OP_NONE, OP_ROOT, OP_KERN, OP_ANON };

/* An application, an image or a callee, as a file's name gives it. */
struct op_part {
	enum op_marker marker;
	const char *name; /* a path, a kernel name, or the kind of an anonymous region */
	uint32_t tgid;
	uint64_t start, end;
	size_t prefix; /* of an anonymous region: the length of the file's name before its triple */
};

struct op_name {
	struct op_part app, image, callee;
	const char *event; /* nullptr in the flat names of 0.5 */
	uint32_t numbers[CG_NUMBER_TAGS];
};

/* name.c: parses a path below the session's directory. Strings are kept in POOL. */
bool op_parse_name(const char *path, struct ut_pool *pool, struct op_name *name);

struct op_entry {
	uint64_t key, count;
};

struct op_contents {
	uint32_t version, cpu_type, event, unit_mask, count;
	bool is_big_endian, is_kernel, callee_is_kernel;
	uint64_t mtime;
	UT_VECTOR(struct op_entry) entries;
	char *damage;	 /* what is wrong, or nullptr; the entries that were whole are there all the same */
	bool is_refused; /* for its version */
};

/* sample_file.c */
void op_decode(const void *data, size_t size, struct op_contents *contents);

struct op_file {
	char *path;
	size_t name_offset; /* of the part below the session's directory */
	struct op_name name;
	struct op_contents contents;
	uint64_t born;		   /* when the file came to this disk, in seconds */
	struct sym_image *ends[2]; /* the image, and the callee or nullptr */
	struct sym_image *app;
};

struct op_session {
	struct cg_loader *loader;
	struct sym_catalog *catalog;
	char *top; /* the directory that holds samples/ and the logs, or nullptr */
	UT_VECTOR(struct op_file) files;
	struct ut_pool strings;
};

static inline bool op_has_arcs(const struct op_file *file)
{
	return file->name.callee.marker != OP_NONE;
}

/* The key of END, which is 0 for the image or the caller and 1 for the callee. */
static inline uint64_t op_key(const struct op_file *file, const struct op_entry *entry, unsigned end)
{
	if (!op_has_arcs(file))
		return entry->key;
	return end ? (uint32_t)entry->key : entry->key >> 32;
}

/* images.c: sets the images of all files. */
void op_find_images(struct op_session *session);

/* operf_keys.c: what to add to the keys of each image; it may replace an image by an unnamed one. */
struct op_shift {
	struct sym_image *key;
	uint64_t shift;
};
typedef UT_MAP(struct op_shift) op_shifts;
void op_decide_keys(struct op_session *session, op_shifts *shifts);

/* counts.c: adds the files' counts to the profile. */
void op_add_counts(struct op_session *session, const op_shifts *shifts);

/* log.c */
void op_report_losses(struct op_session *session, const char *directory);
/* When operf's last run ended, in seconds; 0 if the log does not say. */
uint64_t op_last_stop(const struct op_session *session);

#endif
