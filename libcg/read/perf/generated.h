/* The generated code of each process: which image names an address at a time. */
#ifndef CG_PERF_GENERATED_H
#define CG_PERF_GENERATED_H

#include "libcg/read/perf/header.h"
#include "libcg/read/perf/space.h"
#include "libsym/generated.h"

struct pf_dump {
	struct sym_image *image;
	struct sym_image *undecided; /* for what only the right clock could name */
	uint64_t mapped_at;
	bool is_read, has_our_clock;
	struct sym_loads loads;
	struct pf_spaces spaces; /* whose mappings are numbered as the loads are */
	ut_u32s after_load;	 /* the space after each */
	ut_bytes overwrites;	 /* for each: did any earlier one lie in its range? */
};

/* What a process has of generated code, from some moment on. */
struct pf_generator {
	uint32_t pid;
	uint32_t dump;	 /* its number + 1, or 0 */
	uint32_t parent; /* the generator that it was forked from, or 0 */
	uint64_t forked_at;
	struct sym_image *map; /* for what no dump describes */
};

/* Generator 0 is none. */
struct pf_generated {
	struct sym_catalog *catalog;
	UT_VECTOR(struct pf_generator) generators;
	UT_VECTOR(struct pf_dump) dumps;
	bool is_read_early; /* some file of theirs is needed to decode samples */
};

/* Each of these returns the generator that follows GENERATOR. MAP is a record for the process's perf map. */
uint32_t pf_generate(struct pf_generated *generated, uint32_t generator, const struct sym_record *map);
uint32_t pf_add_dump(struct pf_generated *generated, uint32_t generator, const struct sym_record *dump,
		     uint64_t time);
uint32_t pf_fork_generator(struct pf_generated *generated, uint32_t generator, uint32_t pid, uint64_t time);

/* Call before pf_find_generated(), as late as can be: a runtime may still be writing. */
void pf_read_dumps(struct pf_generated *generated, const struct pf_header *header,
		   const struct cg_loader *loader);

/* *IS_LASTING says whether the answer is the same at any time. */
struct pf_mapping pf_find_generated(const struct pf_generated *generated, uint32_t generator,
				    uint64_t address, uint64_t time, bool *is_lasting);

void pf_generated_free(struct pf_generated *generated);

#endif
