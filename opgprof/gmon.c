#include "opgprof/gmon.h"

#include "libutil/sort.h"

enum {
	HISTOGRAM_TAG = 0,
	ARC_TAG = 1,
	/* gprof halves all addresses, and shares a wider bin out among neighbouring functions. */
	BIN_SIZE = 2,
	/* A record costs gprof more than this many empty bins do. */
	LARGEST_GAP = 512 * BIN_SIZE,
};

static void put(const struct gmon *gmon, struct ut_output *out, uint64_t value, unsigned size)
{
	for (unsigned i = 0; i < size; i++)
		ut_putc(out, (char)(value >> 8 * (gmon->target.is_big_endian ? size - 1 - i : i)));
}

static void put_address(const struct gmon *gmon, struct ut_output *out, uint64_t address)
{
	put(gmon, out, address, gmon->target.is_32_bit ? 4 : 8);
}

/* Writes one record for the bins from FIRST to LAST, and takes from them what it could hold. */
static void put_histogram(const struct gmon *gmon, struct ut_output *out, struct gmon_sample *first,
			  struct gmon_sample *last)
{
	static const char dimension[16] = "samples\0\0\0\0\0\0\0\0s";
	uint64_t low = first->address, high = last->address + BIN_SIZE;
	ut_putc(out, HISTOGRAM_TAG);
	put_address(gmon, out, low);
	put_address(gmon, out, high);
	put(gmon, out, (high - low) / BIN_SIZE, 4);
	put(gmon, out, 1, 4);
	ut_write(out, dimension, sizeof(dimension));
	for (struct gmon_sample *bin = first; bin <= last; low = bin++->address + BIN_SIZE) {
		uint64_t count = UT_MIN(bin->count, UINT16_MAX);
		ut_put_repeated(out, 0, (size_t)(bin->address - low));
		put(gmon, out, count, 2);
		bin->count -= count;
	}
}

static void merge_into_bins(struct gmon *gmon)
{
	if (!gmon->samples.count) /* without a histogram, gprof prints only -nan */
		ut_push(&gmon->samples, {gmon->anchor, 0});
	ut_sort_keyed(&gmon->samples);
	size_t kept = 0;
	ut_each (sample, &gmon->samples) {
		struct gmon_sample bin = {sample->address / BIN_SIZE * BIN_SIZE, sample->count};
		if (kept && gmon->samples.at[kept - 1].address == bin.address)
			gmon->samples.at[kept - 1].count += bin.count;
		else
			gmon->samples.at[kept++] = bin;
	}
	gmon->samples.count = kept;
}

/* gprof adds up records of one range, so a bin that overflows gets records of its own. */
static void put_histograms(struct gmon *gmon, struct ut_output *out)
{
	merge_into_bins(gmon);
	struct gmon_sample *end = gmon->samples.at + gmon->samples.count;
	for (struct gmon_sample *first = gmon->samples.at, *last; first < end; first = last + 1) {
		first->count = UT_MIN(first->count, UINT32_MAX); /* gprof's sum wraps beyond that */
		for (last = first; last + 1 < end && last->count <= UINT16_MAX &&
				   last[1].count <= UINT16_MAX &&
				   last[1].address - last->address <= LARGEST_GAP;)
			last++;
		do
			put_histogram(gmon, out, first, last);
		while (first->count);
	}
}

void gmon_write(struct gmon *gmon, struct ut_output *out)
{
	ut_puts(out, "gmon");
	put(gmon, out, 1, 4);
	ut_put_repeated(out, 0, 12);
	put_histograms(gmon, out);
	/* Plain `gprof BINARY` refuses a file without arcs. It drops this one, which is in no function. */
	if (!gmon->arcs.count)
		ut_push(&gmon->arcs, {0, 0, 0});
	ut_each (arc, &gmon->arcs) {
		uint64_t left = UT_MIN(arc->count, (uint64_t)UINT32_MAX << 8);
		do {
			ut_putc(out, ARC_TAG);
			put_address(gmon, out, arc->from);
			put_address(gmon, out, arc->to);
			put(gmon, out, UT_MIN(left, UINT32_MAX), 4);
			left -= UT_MIN(left, UINT32_MAX);
		} while (left);
	}
}

void gmon_free(struct gmon *gmon)
{
	free(gmon->samples.at);
	free(gmon->arcs.at);
}
