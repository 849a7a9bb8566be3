/* Opening an input, telling its kind by its content, and handing it to its reader. */
#ifndef CG_LOADER_H
#define CG_LOADER_H

#include "libcg/profile.h"

struct cg_loader {
	const char *path;
	int fd; /* -1 for a directory */
	bool is_seekable;
	uint64_t size;	   /* if it is seekable */
	uint64_t modified; /* in nanoseconds since 1970; 0 if unknown */
	ut_bytes head;	   /* its first bytes, with a NUL after them */
	size_t head_used;
	bool head_is_all;
	int failure;		  /* errno of a read that failed */
	bool is_named_as_profile; /* so that it cannot be an IMAGE */

	struct cg_profile *profile;
	struct cg_input *input;
	const struct cg_spec *spec;
	uint32_t domain;
};

#define CG_PERF_OVERFLOWED "perf's buffer overflowed; record with a larger -m or a lower -F"
#define CG_READ_FAILED "reading failed (%s), and the rest is lost"

struct cg_format {
	bool (*recognises)(const struct cg_loader *loader);
	bool (*read)(struct cg_loader *loader, struct ut_error *error);
};

extern const struct cg_format cg_perf_format, cg_oprofile_format, cg_pprof_format, cg_script_format,
	cg_folded_format;

bool cg_is_profile(const char *path);
bool cg_read_input(struct cg_profile *profile, struct cg_spec_input input, unsigned side,
		   struct ut_error *error);

/* For a reader of a directory: makes LOADER, a copy of that, read the file at PATH. */
bool cg_loader_open_file(struct cg_loader *loader, const char *path);
void cg_loader_close(struct cg_loader *loader);

/* Reads on from the start of the input. Returns less than SIZE only at its end, or with `failure` set. */
size_t cg_loader_read(struct cg_loader *loader, void *buffer, size_t size);
/* Copies a stream into memory, so that it can be read in any order. */
bool cg_loader_make_seekable(struct cg_loader *loader, struct ut_error *error);

#endif
