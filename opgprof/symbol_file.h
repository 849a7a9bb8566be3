/* gmon.elf: an ELF file of nothing but symbols, which gprof reads in place of a binary. */
#ifndef OPGPROF_SYMBOL_FILE_H
#define OPGPROF_SYMBOL_FILE_H

#include "opgprof/gmon.h"

/* The address of function NUMBER. */
static inline uint64_t symbol_file_address(size_t number)
{
	return 0x1000 + 4 * (uint64_t)number;
}

bool symbol_file_write(const ut_words *names, struct gmon_target target, struct ut_output *out,
		       struct ut_error *error);

#endif
