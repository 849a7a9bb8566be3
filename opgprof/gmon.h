/* gmon.out, as GNU gprof reads it. */
#ifndef OPGPROF_GMON_H
#define OPGPROF_GMON_H

#include "libutil/output.h"

/* gprof takes both from the ELF file that it is given. */
struct gmon_target {
	bool is_32_bit, is_big_endian;
};

/* The counts are weights. */
struct gmon_sample {
	uint64_t address, count;
};

struct gmon_arc {
	uint64_t from, to, count;
};

struct gmon {
	struct gmon_target target;
	UT_VECTOR(struct gmon_sample) samples; /* in any order; addresses may repeat */
	UT_VECTOR(struct gmon_arc) arcs;
	uint64_t count_in_all, weight_in_all; /* of the whole profile */
	const char *dimension;		      /* what gprof is to count */
	uint64_t anchor;		      /* an address in the code, for when there are no samples */
};

void gmon_write(struct gmon *gmon, struct ut_output *out);
void gmon_free(struct gmon *gmon);

#endif
