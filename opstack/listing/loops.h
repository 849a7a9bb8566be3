/* The loops of some code, laid out as brackets in a margin. */
#ifndef OPSTACK_LISTING_LOOPS_H
#define OPSTACK_LISTING_LOOPS_H

#include "libsym/code.h"

enum { LOOP_LANES = 3 };

struct loop_mark {
	char margin[LOOP_LANES + 1];
	bool closes;  /* it is the last jump back to the start of a loop */
	size_t start; /* if so */
};

/* One for each instruction; allocated. */
struct loop_mark *loops_find(const struct sym_code *code, const struct sym_disassembly *words);

#endif
