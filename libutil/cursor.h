/* The checked cursor through which every binary format is read. A read past the end gives 0 and
 * sets `overrun`, which stays set, so a parser may test it once after a run of fields. */
#ifndef UT_CURSOR_H
#define UT_CURSOR_H

#include <stdint.h>
#include <string.h>

constexpr bool UT_HOST_BIG_ENDIAN = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__;

struct ut_cursor {
	const uint8_t *at, *end;
	bool swap; /* the data's byte order is not this machine's */
	bool overrun;
};

static inline struct ut_cursor ut_cursor(const void *data, size_t size, bool swap)
{
	const uint8_t *at = data ? data : "";
	return (struct ut_cursor){at, at + (data ? size : 0), swap, false};
}

static inline size_t ut_left(const struct ut_cursor *in)
{
	return (size_t)(in->end - in->at);
}

/* Steps over COUNT items of SIZE bytes and returns the first, or nullptr if they are not all there. */
static inline const uint8_t *ut_take(struct ut_cursor *in, uint64_t count, size_t size)
{
	if (__builtin_expect(count > ut_left(in) / size, 0)) {
		in->at = in->end;
		in->overrun = true;
		return nullptr;
	}
	const uint8_t *taken = in->at;
	in->at += count * size;
	return taken;
}

/* Steps over the next SIZE bytes if they are BYTES. */
static inline bool ut_skip(struct ut_cursor *in, const void *bytes, size_t size)
{
	return ut_left(in) >= size && !memcmp(in->at, bytes, size) && ut_take(in, size, 1);
}

/* Splits off the next SIZE bytes. */
static inline struct ut_cursor ut_slice(struct ut_cursor *in, uint64_t size)
{
	struct ut_cursor part = ut_cursor(ut_take(in, size, 1), (size_t)size, in->swap);
	part.overrun = in->overrun;
	return part;
}

/* A cursor that stands OFFSET bytes further on than IN. */
static inline struct ut_cursor ut_ahead(struct ut_cursor in, uint64_t offset)
{
	ut_take(&in, offset, 1);
	return in;
}

#define UT_CURSOR_READER(bits) \
	static inline uint##bits##_t ut_load##bits(const uint8_t *at, bool swap) \
	{ \
		uint##bits##_t value; \
		memcpy(&value, at, sizeof(value)); \
		return __builtin_expect_with_probability(swap, 0, 1) ? __builtin_bswap##bits(value) : value; \
	} \
	static inline uint##bits##_t ut_u##bits(struct ut_cursor *in) \
	{ \
		const uint8_t *at = ut_take(in, 1, (bits) / 8); \
		return at ? ut_load##bits(at, in->swap) : 0; \
	} \
	static inline uint##bits##_t ut_u##bits##_or(const struct ut_cursor *in, uint64_t offset, \
						     uint##bits##_t absent) \
	{ \
		return offset <= UINT64_MAX - (bits) / 8 && offset + (bits) / 8 <= ut_left(in) \
			       ? ut_load##bits(in->at + offset, in->swap) \
			       : absent; \
	} \
	static inline uint##bits##_t ut_u##bits##_at(struct ut_cursor in, uint64_t offset) \
	{ \
		return ut_u##bits##_or(&in, offset, 0); \
	}
UT_CURSOR_READER(16)
UT_CURSOR_READER(32)
UT_CURSOR_READER(64)

static inline uint8_t ut_u8(struct ut_cursor *in)
{
	const uint8_t *at = ut_take(in, 1, 1);
	return at ? *at : 0;
}

/* An unsigned number of 4 or 8 bytes. */
static inline uint64_t ut_word(struct ut_cursor *in, size_t size)
{
	return size == 8 ? ut_u64(in) : ut_u32(in);
}

/* DWARF's ULEB128, which is also the varint of protocol buffers. */
static inline uint64_t ut_uleb(struct ut_cursor *in)
{
	uint64_t value = 0;
	for (unsigned shift = 0; shift < 64; shift += 7) {
		uint8_t byte = ut_u8(in);
		value |= (uint64_t)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return value;
	}
	in->overrun = true;
	return 0;
}

static inline int64_t ut_sleb(struct ut_cursor *in)
{
	const uint8_t *start = in->at;
	uint64_t value = ut_uleb(in), bits = 7 * (uint64_t)(in->at - start);
	return (int64_t)(bits && bits < 64 && value >> (bits - 1) ? value | UINT64_MAX << bits : value);
}

/* The length of the text at the cursor, which ends at a NUL or with the data. */
static inline size_t ut_text_length(const struct ut_cursor *in)
{
	return strnlen((const char *)in->at, ut_left(in));
}

/* Steps over a text and its NUL. nullptr if the data ends first. */
static inline const char *ut_text(struct ut_cursor *in)
{
	return (const char *)ut_take(in, ut_text_length(in) + 1, 1);
}

#endif
