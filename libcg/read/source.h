/* Opening an input, telling its kind by its content, and handing it to its reader. */
#ifndef CG_SOURCE_H
#define CG_SOURCE_H

#include "libcg/profile.h"

struct cg_source {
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

struct cg_reader {
	bool (*recognises)(const struct cg_source *source);
	bool (*read)(struct cg_source *source, struct ut_error *error);
};

extern const struct cg_reader cg_perf_reader, cg_oprofile_reader, cg_pprof_reader, cg_script_reader,
	cg_folded_reader;

bool cg_is_profile(const char *path);
bool cg_read_input(struct cg_profile *profile, struct cg_spec_input input, unsigned side,
		   struct ut_error *error);

/* For a reader of a directory: makes SOURCE, a copy of that, read the file at PATH. */
bool cg_source_open_file(struct cg_source *source, const char *path);
void cg_source_close(struct cg_source *source);

/* Reads on from the start of the input. Returns less than SIZE only at its end, or with `failure` set. */
size_t cg_source_read(struct cg_source *source, void *buffer, size_t size);
/* Copies a stream into memory, so that it can be read in any order. */
bool cg_source_make_seekable(struct cg_source *source, struct ut_error *error);

#endif
