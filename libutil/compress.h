/* Whole files and sections in gzip, xz and zstd. */
#ifndef UT_COMPRESS_H
#define UT_COMPRESS_H

#include "libutil/output.h"

bool ut_is_compressed(const void *data, size_t size);

/* Appends the decompressed DATA to OUT. Returns nullptr, or why it stopped early; what came before
 * that point is in OUT all the same. */
const char *ut_decompress(const void *data, size_t size, ut_bytes *out);

/* Compresses DATA on JOBS threads, and hands PUT the gzip members in order. */
void ut_gzip_members(const void *data, size_t size, unsigned jobs,
		     void (*put)(struct ut_output *out, const void *member, size_t size),
		     struct ut_output *out);

#endif
