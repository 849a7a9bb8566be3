/* A binary's functions as gprof sees them, which is not as they are. */
#ifndef OPGPROF_BINARY_H
#define OPGPROF_BINARY_H

#include <stdint.h>

struct binary;

/* The addresses that gprof credits to one function. */
struct binary_range {
	uint64_t start, end;
};

/* nullptr if gprof would refuse the file, as it does a stripped one. */
struct binary *binary_open(const char *path, bool has_thumb_bit);
void binary_close(struct binary *binary);

/* Where gprof must find the samples of the function at START: in that function; or if gprof skips
 * its symbol, as it does `f.cold`, in the function that it came from. False if there is none. */
bool binary_place(struct binary *binary, uint64_t start, struct binary_range *range, bool *is_own);

/* gprof takes the functions of -pg itself out of its report. */
bool binary_hides(const char *name);

#endif
