/* Decodes a sample file of any version from 0x8 to 0x13. It is raw C structures of the machine that
 * wrote it, so its layout is found from its bytes: only one header size gives a consistent table. */
#include "libcg/read/oprofile/oprofile.h"
#include "libutil/cursor.h"

enum { DESCRIPTOR_SIZE = 32, BUCKET_SIZE = 4, FEWEST_SLOTS = 128, WIDE_KEYS_SINCE = 0x10 };

static const struct layout {
	uint8_t version, header_size;
	uint8_t mtime_at;
	uint8_t mtime_size; /* 0 where 32-bit and 64-bit machines give the same header size */
} layouts[] = {
	{0x08, 128, 40, 4},
	{0x08, 136, 40, 8},
	{0x09, 64, 36, 4},
	{0x09, 72, 40, 0},
	{0x10, 64, 36, 4},
	{0x10, 72, 40, 0},
	{0x10, 80, 40, 8},
	/* 0.9.3 wrote the next version's layout under this stamp. */
	{0x10, 76, 36, 4},
	{0x10, 88, 40, 0},
	{0x11, 76, 36, 4},
	{0x11, 88, 40, 0},
	{0x12, 80, 36, 8},
	{0x12, 88, 40, 8},
	{0x13, 64, 36, 8},
	{0x13, 72, 40, 8},
};

static size_t node_size(uint32_t version)
{
	return version < WIDE_KEYS_SINCE ? 12 : 16;
}

/* 2 if the table that LAYOUT implies fills the file, 1 if it is only plausible, else 0. */
static int fit(struct ut_cursor file, const struct layout *layout)
{
	uint64_t slots = ut_u32_at(file, layout->header_size),
		 used = ut_u32_at(file, layout->header_size + 4U);
	if (slots < FEWEST_SLOTS || slots & (slots - 1) || !used || used > slots)
		return 0;
	return 1 + (ut_left(&file) == layout->header_size + DESCRIPTOR_SIZE +
					      slots * (node_size(layout->version) + BUCKET_SIZE));
}

static void decode_header(struct ut_cursor file, const struct layout *layout, struct op_contents *contents)
{
	bool is_first = layout->version == 0x8;
	contents->cpu_type = ut_u32_at(file, is_first ? 24 : 8);
	contents->event = ut_u32_at(file, 12);
	contents->unit_mask = ut_u32_at(file, 16);
	contents->count = ut_u32_at(file, is_first ? 28 : 20);
	contents->is_kernel = is_first ? file.at[8] : ut_u32_at(file, 24);
	if (layout->mtime_size) {
		struct ut_cursor in = ut_ahead(file, layout->mtime_at);
		contents->mtime = ut_word(&in, layout->mtime_size);
		contents->callee_is_kernel = ut_u32(&in);
		return;
	}
	/* The word at 44 is the callee's flag, the upper half of the time, or its lower half. */
	uint32_t first = ut_u32_at(file, 40), second = ut_u32_at(file, 44);
	contents->mtime = first || second <= 1 ? first : second;
	contents->callee_is_kernel = second == 1 || ut_u32_at(file, 48) == 1;
}

static void decode_table(struct ut_cursor file, const struct layout *layout, struct op_contents *contents)
{
	size_t size = node_size(layout->version), wanted = ut_u32_at(file, layout->header_size + 4U) - 1;
	struct ut_cursor in = ut_ahead(file, layout->header_size + DESCRIPTOR_SIZE + size);
	size_t whole = UT_MIN(wanted, ut_left(&in) / size);
	ut_reserve(&contents->entries, whole);
	for (size_t i = 0; i < whole; i++) {
		struct op_entry entry = {.key = ut_word(&in, size - 8)};
		entry.count = ut_u32(&in);
		ut_u32(&in);
		if (entry.count)
			ut_push(&contents->entries, entry);
	}
	if (whole < wanted)
		contents->damage = ut_format(
			"the sample file is cut short; %zu of its %zu entries were whole, and are used",
			whole, wanted);
}

void op_decode(const void *data, size_t size, struct op_contents *contents)
{
	if (size < 8 || memcmp(data, "DAE\n", 4) != 0) {
		contents->damage =
			ut_strdup(size < 8 ? "the sample file is empty or cut short; skipped"
					   : "the sample file is damaged (wrong magic number); skipped");
		return;
	}
	contents->is_big_endian = !((const uint8_t *)data)[4];
	struct ut_cursor file = ut_cursor(data, size, contents->is_big_endian != UT_HOST_BIG_ENDIAN);
	contents->version = ut_u32_at(file, 4);
	const struct layout *best = nullptr;
	int best_fit = 0, rivals = 0;
	contents->is_refused = true;
	for (size_t i = 0; i < UT_COUNT(layouts); i++) {
		if (layouts[i].version != contents->version)
			continue;
		contents->is_refused = false;
		int this_fit = fit(file, &layouts[i]);
		rivals += this_fit > 0;
		if (this_fit > best_fit) {
			best = &layouts[i];
			best_fit = this_fit;
		}
	}
	if (contents->is_refused) {
		contents->damage = ut_format("sample file version 0x%x is not supported; versions 0x8 to "
					     "0x13 (OProfile 0.5 to 1.4) are",
					     contents->version);
	} else if (!best || (best_fit == 1 && rivals > 1)) {
		contents->damage =
			ut_strdup("the sample file is damaged or cut short in its header; skipped");
	} else {
		decode_header(file, best, contents);
		decode_table(file, best, contents);
		if (best_fit == 1 && !contents->damage)
			contents->damage = ut_strdup("the sample file has the wrong length; all its entries "
						     "were whole, and are used");
	}
}
