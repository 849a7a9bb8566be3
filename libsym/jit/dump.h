/* A jitdump. One run-time address holds different code in turn, so an address here is the offset of the
 * code's bytes in the dump. */
#ifndef SYM_JIT_DUMP_H
#define SYM_JIT_DUMP_H

#include "libsym/code_load.h"
#include "libsym/elf/file.h"

/* V8 makes up for an old fault of perf's by adding the size of an ELF header to each line's address. */
enum { SYM_V8_BIAS = 0x40 };

/* One compilation. */
struct sym_dumped_code {
	uint64_t address, size;
	uint64_t start; /* where it was loaded */
	const char *name;
	struct ut_cursor lines, unwinding; /* the bodies of those records; or empty */
};

struct sym_dumped_line {
	uint64_t offset; /* in the code */
	const char *file;
	uint32_t line;
};

struct sym_dump {
	UT_VECTOR(struct sym_dumped_code) codes;
	UT_VECTOR(struct sym_code_load) loads;
	bool is_of_v8, counts_cycles, has_lines, is_damaged;
	/* Under the file's lock. */
	const struct sym_dumped_code *listed;
	UT_VECTOR(struct sym_dumped_line) listed_lines;
};

bool sym_has_dump_magic(const char magic[4]);
/* Reads the file's `contents`. */
void sym_dump_read(struct sym_file *file);
void sym_dump_destroy(struct sym_dump *dump);

const struct sym_dumped_code *sym_dumped_code_at(const struct sym_dump *dump, uint64_t address);

/* dump_lines.c: the caller holds the file's lock. */
void sym_dump_set_line(struct sym_file *file, uint64_t address, struct sym_source *source);

#endif
