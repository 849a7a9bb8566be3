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

/* From weights to the counts that gprof adds up in 32 bits, and divides by the rate. */
struct scale {
	long double counts_a_weight;
	uint32_t rate;
	char dimension[15];
};

static bool are_whole_samples(const struct gmon *gmon)
{
	uint64_t period = gmon->weight_in_all / gmon->count_in_all;
	bool are_whole = period && gmon->weight_in_all % period == 0;
	ut_each (sample, &gmon->samples)
		are_whole = are_whole && sample->count % period == 0;
	return are_whole && gmon->weight_in_all / period == gmon->count_in_all;
}

/* gprof shows samples of the mean period; or thousands and so on, if there are too many. */
static struct scale scale_of(const struct gmon *gmon)
{
	enum { FINE_ENOUGH = 10'000'000 };
	static const char *const prefixes[] = {"", "k", "M", "G", "T"};
	struct scale scale = {(long double)gmon->count_in_all / (long double)gmon->weight_in_all, 1};
	uint64_t counts = gmon->count_in_all;
	size_t prefix = 0;
	for (; counts > UINT32_MAX - gmon->samples.count; prefix++, counts /= 1000)
		scale.counts_a_weight /= 1000;
	for (bool is_exact = are_whole_samples(gmon); !is_exact && counts < FINE_ENOUGH / 10; counts *= 10) {
		scale.counts_a_weight *= 10;
		scale.rate *= 10;
	}
	stpcpy(stpcpy(scale.dimension, prefixes[prefix]), gmon->dimension);
	return scale;
}

static uint64_t count_of(const struct scale *scale, uint64_t weight)
{
	return (uint64_t)((long double)weight * scale->counts_a_weight + 0.5L);
}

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
static void put_histogram(const struct gmon *gmon, const struct scale *scale, struct ut_output *out,
			  struct gmon_sample *first, struct gmon_sample *last)
{
	uint64_t low = first->address, high = last->address + BIN_SIZE;
	ut_putc(out, HISTOGRAM_TAG);
	put_address(gmon, out, low);
	put_address(gmon, out, high);
	put(gmon, out, (high - low) / BIN_SIZE, 4);
	put(gmon, out, scale->rate, 4);
	ut_write(out, scale->dimension, sizeof(scale->dimension));
	ut_putc(out, 's');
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
static void put_histograms(struct gmon *gmon, const struct scale *scale, struct ut_output *out)
{
	merge_into_bins(gmon);
	/* Rounding the running sum keeps a function's many small bins from all going one way. */
	uint64_t weight = 0, counted = 0;
	ut_each (bin, &gmon->samples) {
		weight += bin->count;
		bin->count = count_of(scale, weight) - counted;
		counted += bin->count;
	}
	struct gmon_sample *end = gmon->samples.at + gmon->samples.count;
	for (struct gmon_sample *first = gmon->samples.at, *last; first < end; first = last + 1) {
		for (last = first; last + 1 < end && last->count <= UINT16_MAX &&
				   last[1].count <= UINT16_MAX &&
				   last[1].address - last->address <= LARGEST_GAP;)
			last++;
		do
			put_histogram(gmon, scale, out, first, last);
		while (first->count);
	}
}

void gmon_write(struct gmon *gmon, struct ut_output *out)
{
	ut_puts(out, "gmon");
	put(gmon, out, 1, 4);
	ut_put_repeated(out, 0, 12);
	struct scale scale = scale_of(gmon);
	put_histograms(gmon, &scale, out);
	/* Plain `gprof BINARY` refuses a file without arcs. It drops this one, which is in no function. */
	if (!gmon->arcs.count)
		ut_push(&gmon->arcs, {0, 0, 0});
	ut_each (arc, &gmon->arcs) {
		uint64_t left = UT_MIN(UT_MAX(count_of(&scale, arc->count), arc->count > 0),
				       (uint64_t)UINT32_MAX << 8);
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
