/* What is known of the recorded machine. */
#ifndef CG_PERF_MACHINE_STATE_H
#define CG_PERF_MACHINE_STATE_H

#include "libcg/read/perf/generated.h"
#include "libcg/read/perf/process_set.h"

/* Records happen in the order of their times, and at one time in the order of the file. */
struct pf_moment {
	uint64_t time, position;
};

static inline bool pf_is_before(struct pf_moment a, struct pf_moment b)
{
	return PF_USUALLY(a.time != b.time) ? a.time < b.time : a.position < b.position;
}

/* A process, a thread or the kernel, from a moment on. */
struct pf_state {
	struct pf_moment since;
	const char *comm;
	/* Two spaces, so that the many data mappings do not disturb what is cached about code. */
	uint32_t code, data;
	uint32_t program; /* a number in the machine's `programs` */
	uint32_t generator;
};

struct pf_history {
	uint32_t key;
	uint32_t pid; /* of a thread that has had a name of its own */
	UT_VECTOR(struct pf_state) states;
};

struct pf_guest {
	uint32_t key; /* the host's process; CG_NONE if the recording has one guest and does not say */
	const char *anchor;
	uint64_t base;
};

/* The files that were mapped as code from one path. */
struct pf_path {
	const char *key;
	UT_VECTOR(struct sym_image *) images;
	struct sym_image *newest;
	bool has_several_files;
	bool are_contemporaries; /* rather than each replaced by the next */
};

struct pf_machine {
	struct pf_header *header;
	struct cg_loader *loader;
	struct sym_catalog *catalog;
	struct pf_spaces spaces;
	struct pf_generated generated;
	UT_MAP(struct pf_history) processes, threads;
	struct pf_history modules;
	UT_VECTOR(struct sym_image *) programs; /* entry 0 is none */
	UT_MAP(struct pf_guest) guests;
	UT_MAP(struct pf_path) paths;
	const char *directory; /* of the recording */
	bool has_moved_files;  /* so that which file ran may depend on mappings that are yet to come */
	bool has_files_here;
	struct sym_record kernel_record;
	uint64_t kernel_start, kernel_size; /* the size is 0 if the kernel has no mapping */
	struct sym_image *kernel, *beyond_kernel, *unknown, *xen;
	bool may_have_xen;
	struct pf_process_set remapped; /* whose stacks may have other frames, since this was cleared */
	uint32_t generation;		/* counts the times that it was made ready */
};

#endif
