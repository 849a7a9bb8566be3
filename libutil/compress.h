/* Whole files and sections in gzip, xz and zstd. */
#ifndef UT_COMPRESS_H
#define UT_COMPRESS_H

#include <stdbool.h>

#include "libutil/output.h"

bool ut_is_compressed(const void *data, size_t size);

/* Appends the decompressed DATA to OUT. Returns NULL, or why it stopped early; what came before
 * that point is in OUT all the same. */
const char *ut_decompress(const void *data, size_t size, ut_bytes *out);

/* Writes DATA in gzip format, as members that JOBS threads compress. */
void ut_write_gzip(struct ut_output *out, const void *data, size_t size, unsigned jobs);

#endif
