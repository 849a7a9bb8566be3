#include "libutil/compress.h"

#define ZLIB_CONST
#include <libdeflate.h>
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>

#include "libutil/file.h"
#include "libutil/parallel.h"

enum { GZIP_WINDOW = 15 + 16, FASTEST_LEVEL = 1 };

/* Makes room for more output and returns how much; 0 once the limit is passed. */
static size_t make_room(ut_bytes *out)
{
	if (out->count > UT_LOAD_LIMIT)
		return 0;
	if (out->count == out->room) {
		out->room = UT_MIN(out->count * 2 + 65536, UT_LOAD_LIMIT + 1);
		out->at = ut_resize(out->at, out->room, 1);
	}
	return out->room - out->count;
}

/* With zlib, since libdeflate gives nothing of a file that is cut short. */
static bool expand_gzip(const void *data, size_t size, ut_bytes *out)
{
	z_stream stream = {.next_in = data, .avail_in = (uInt)size};
	int status = inflateInit2(&stream, GZIP_WINDOW);
	while (status == Z_OK && (stream.avail_out = (uInt)make_room(out))) {
		stream.next_out = out->at + out->count;
		status = inflate(&stream, Z_NO_FLUSH);
		out->count = (size_t)(stream.next_out - out->at);
		/* Tapes and some archivers pad with zeros. */
		for (; status == Z_STREAM_END && stream.avail_in && !*stream.next_in; stream.avail_in--)
			stream.next_in++;
		if (status == Z_STREAM_END && stream.avail_in)
			status = inflateReset(&stream);
	}
	inflateEnd(&stream);
	return status == Z_STREAM_END;
}

static bool expand_xz(const void *data, size_t size, ut_bytes *out)
{
	lzma_stream stream = LZMA_STREAM_INIT;
	lzma_ret status = lzma_stream_decoder(&stream, UT_LOAD_LIMIT / 2, LZMA_CONCATENATED);
	stream.next_in = data;
	stream.avail_in = size;
	while (status == LZMA_OK && (stream.avail_out = make_room(out))) {
		stream.next_out = out->at + out->count;
		status = lzma_code(&stream, LZMA_FINISH);
		out->count = (size_t)(stream.next_out - out->at);
	}
	lzma_end(&stream);
	return status == LZMA_STREAM_END;
}

static bool expand_zstd(const void *data, size_t size, ut_bytes *out)
{
	ZSTD_DStream *stream = ZSTD_createDStream();
	ZSTD_inBuffer in = {data, size, 0};
	size_t status = 1;
	for (bool more = stream; more && make_room(out);) {
		ZSTD_outBuffer to = {out->at, out->room, out->count};
		status = ZSTD_decompressStream(stream, &to, &in);
		out->count = to.pos;
		more = !ZSTD_isError(status) && (in.pos < size || (status && to.pos == to.size));
	}
	ZSTD_freeDStream(stream);
	return !status;
}

static const struct format {
	const char *magic;
	uint8_t free_bits; /* of its first byte */
	bool (*expand)(const void *data, size_t size, ut_bytes *out);
} formats[] = {
	{"\x1f\x8b\x08", 0, expand_gzip},
	{"\3757zXZ", 0, expand_xz},
	{"\x28\xb5\x2f\xfd", 0, expand_zstd},
	{"\x50\x2a\x4d\x18", 0xf, expand_zstd}, /* a frame to skip */
};

static const struct format *recognise(const void *data, size_t size)
{
	for (size_t i = 0; i < UT_COUNT(formats); i++) {
		size_t length = strlen(formats[i].magic);
		const uint8_t *bytes = data;
		if (size >= length && (bytes[0] & ~formats[i].free_bits) == (uint8_t)formats[i].magic[0] &&
		    !memcmp(bytes + 1, formats[i].magic + 1, length - 1))
			return &formats[i];
	}
	return nullptr;
}

bool ut_is_compressed(const void *data, size_t size)
{
	return recognise(data, size);
}

const char *ut_decompress(const void *data, size_t size, ut_bytes *out)
{
	const struct format *format = recognise(data, size);
	bool whole = format && format->expand(data, size, out);
	if (out->count > UT_LOAD_LIMIT)
		return "it expands past the limit of 512 MiB";
	return whole ? nullptr : "its compressed data is damaged or cut short";
}

struct member {
	const uint8_t *plain;
	size_t plain_size, packed_size;
	uint8_t *packed;
};

static void pack_member(void *context, size_t task, unsigned)
{
	struct member *member = (struct member *)context + task;
	struct libdeflate_compressor *deflater = libdeflate_alloc_compressor(FASTEST_LEVEL);
	if (!deflater)
		ut_out_of_memory();
	size_t room = libdeflate_gzip_compress_bound(deflater, member->plain_size);
	member->packed = ut_resize(nullptr, room, 1);
	member->packed_size =
		libdeflate_gzip_compress(deflater, member->plain, member->plain_size, member->packed, room);
	libdeflate_free_compressor(deflater);
}

void ut_gzip_members(const void *data, size_t size, unsigned jobs,
		     void (*put)(struct ut_output *out, const void *member, size_t size),
		     struct ut_output *out)
{
	enum { MEMBER_SIZE = 1 << 20 };
	UT_VECTOR(struct member) members = {};
	for (size_t done = 0; done < size; done += MEMBER_SIZE)
		ut_push(&members, {.plain = (const uint8_t *)data + done,
				   .plain_size = UT_MIN(size - done, MEMBER_SIZE)});
	ut_parallel(jobs, members.count, pack_member, members.at);
	ut_each (member, &members) {
		put(out, member->packed, member->packed_size);
		free(member->packed);
	}
	free(members.at);
}
