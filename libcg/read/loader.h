/* One input while it is being read: its bytes, and who wants it. */
#ifndef CG_READ_LOADER_H
#define CG_READ_LOADER_H

#include "libcg/model/profile.h"

/* A scope that has the input. */
struct cg_loader_scope {
	uint32_t bit;
	const struct cg_selection *selection;
	const char *event;
	bool wants_wakers;
};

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
	UT_VECTOR(struct cg_loader_scope) scopes;
	const struct cg_selection *sessions; /* for the tags that choose among its sessions */
	bool shows_all_images;		     /* that its kept samples pass through */
	bool has_time_ranges;		     /* among its scopes */
	uint32_t domain;
};

#define CG_READ_FAILED "reading failed (%s), and the rest is lost"

struct cg_format {
	bool (*recognises)(const struct cg_loader *loader);
	bool (*read)(struct cg_loader *loader, struct ut_error *error);
};

extern const struct cg_format cg_perf_format, cg_oprofile_format, cg_pprof_format, cg_bpftrace_format,
	cg_script_format, cg_folded_format;

/* Opens the loader's `path`. Close it on failure too. */
bool cg_loader_open(struct cg_loader *loader, struct ut_error *error);
/* For a reader of a directory: makes LOADER, a copy of that, read the file at PATH. */
bool cg_loader_open_file(struct cg_loader *loader, const char *path);
void cg_loader_close(struct cg_loader *loader);

/* Expands a compressed file, and turns UTF-16 into UTF-8. Returns why not all of it could be, or nullptr. */
const char *cg_loader_expand(struct cg_loader *loader, bool start_only);
/* Reads on from the start of the input. Returns less than SIZE only at its end, or with `failure` set. */
size_t cg_loader_read(struct cg_loader *loader, void *buffer, size_t size);
/* Copies a stream into memory, so that it can be read in any order. */
bool cg_loader_make_seekable(struct cg_loader *loader, struct ut_error *error);

static inline void cg_loader_progress(const struct cg_loader *loader, uint64_t bytes)
{
	if (loader->profile->options.on_read)
		loader->profile->options.on_read(bytes);
}

static inline uint32_t cg_loader_input_number(const struct cg_loader *loader)
{
	return (uint32_t)(loader->input - loader->profile->inputs.at);
}

#endif
