/* A thread that is being unwound. */
#ifndef SYM_THREAD_H
#define SYM_THREAD_H

#include "libutil/cursor.h"

enum sym_machine : uint8_t {
	SYM_X86_64,
	SYM_I386,
	SYM_AARCH64,
	SYM_ARM,
	SYM_S390X,
	SYM_POWERPC,
	SYM_OTHER_MACHINE
};

/* Registers go by their DWARF numbers, and the pc has a place of its own after them. */
enum { SYM_PC = 32, SYM_REGISTER_COUNT };

struct sym_thread {
	enum sym_machine machine;
	uint64_t registers[SYM_REGISTER_COUNT];
	uint64_t known;	  /* a bit for each register */
	bool pc_is_exact; /* rather than a return address */
	uint64_t stack_start;
	struct ut_cursor stack;
};

enum sym_step {
	SYM_STEPPED,
	SYM_OUTERMOST,
	SYM_DUMP_ENDED,
	SYM_STUCK, /* the rule needs something that is not known */
};

#endif
