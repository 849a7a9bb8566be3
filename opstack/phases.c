#include "opstack/phases.h"

#include <math.h>

#include "libutil/sort.h"

/* The last dimension is how busy the slice is. */
enum { DIMENSIONS = PHASE_FEATURES + 1 };

/* Sums over all slices before one, so that the mean of any stretch is a subtraction. */
struct sums {
	double of[DIMENSIONS];
};

struct search {
	struct sums *before;
	double usual_samples; /* of a busy slice */
	size_t shortest;
	ut_u32s starts;
};

/* The count of a slice that is as busy as the busy ones usually are. */
static struct cg_count usual_count(const struct time_slice *slices, size_t count)
{
	struct weighed {
		uint64_t weight, samples;
	};
	UT_VECTOR(struct weighed) busy = {};
	for (size_t i = 0; i < count; i++)
		if (slices[i].all.samples)
			ut_push(&busy, {slices[i].all.weight, slices[i].all.samples});
	ut_sort_keyed(&busy);
	struct weighed usual = busy.count ? busy.at[busy.count * 9 / 10] : (struct weighed){1, 1};
	free(busy.at);
	return (struct cg_count){usual.samples, usual.weight};
}

static void sum_up(struct search *search, const struct time_slice *slices, size_t count)
{
	struct cg_count usual = usual_count(slices, count);
	search->usual_samples = (double)usual.samples;
	search->before = ut_alloc(count + 1, sizeof(struct sums));
	for (size_t i = 0; i < count; i++) {
		double whole = (double)UT_MAX(slices[i].all.weight, UT_MAX(usual.weight, 1));
		for (size_t n = 0; n < DIMENSIONS; n++)
			search->before[i + 1].of[n] =
				search->before[i].of[n] +
				(double)(n < PHASE_FEATURES ? slices[i].features[n] : slices[i].all.weight) /
					whole;
	}
}

struct contrast {
	double loss;	  /* in squared error, if the two were one phase */
	bool is_distinct; /* by a wide margin that is no noise */
};

/* Of the stretches from FIRST to MIDDLE and from there to END. */
static struct contrast contrast_of(const struct search *search, size_t first, size_t middle, size_t end)
{
	const double least_step = 0.2, least_sigmas = 5;
	double left = (double)(middle - first), right = (double)(end - middle),
	       length = left * right / (left + right);
	struct contrast contrast = {};
	for (size_t n = 0; n < DIMENSIONS; n++) {
		double a = search->before[middle].of[n] - search->before[first].of[n],
		       b = search->before[end].of[n] - search->before[middle].of[n];
		double step = fabs(a / left - b / right), mean = (a + b) / (left + right);
		double variance = UT_MAX(mean * (1 - mean), 0.05) / (length * search->usual_samples);
		contrast.loss += length * step * step;
		contrast.is_distinct |=
			step >= least_step && step * step >= least_sigmas * least_sigmas * variance;
	}
	contrast.is_distinct &= UT_MIN(middle - first, end - middle) >= search->shortest;
	return contrast;
}

/* Removes the boundary that tells least; unless MUST, only one between phases that are not distinct. */
static bool join_one(struct search *search, bool must)
{
	uint32_t *starts = search->starts.at;
	size_t weakest = 0;
	double least = INFINITY;
	for (size_t i = 1; i + 1 < search->starts.count; i++) {
		struct contrast contrast = contrast_of(search, starts[i - 1], starts[i], starts[i + 1]);
		if ((must || !contrast.is_distinct) && contrast.loss < least) {
			weakest = i;
			least = contrast.loss;
		}
	}
	if (weakest)
		memmove(starts + weakest, starts + weakest + 1,
			(--search->starts.count - weakest) * sizeof(*starts));
	return weakest;
}

/* Joining the smallest stretches first can leave a boundary a few slices off. */
static void adjust_boundaries(struct search *search)
{
	uint32_t *starts = search->starts.at;
	for (size_t i = 1; i + 1 < search->starts.count; i++) {
		double most = 0;
		for (size_t middle = starts[i - 1] + search->shortest;
		     middle + search->shortest <= starts[i + 1]; middle++) {
			double loss = contrast_of(search, starts[i - 1], middle, starts[i + 1]).loss;
			starts[i] = loss > most ? (uint32_t)middle : starts[i];
			most = UT_MAX(most, loss);
		}
	}
}

ut_u32s find_phases(const struct time_slice *slices, size_t count)
{
	struct search search = {.shortest = count / 50 + 1};
	sum_up(&search, slices, count);
	for (uint32_t i = 0; i <= count; i++)
		ut_push(&search.starts, i);
	while (join_one(&search, search.starts.count > (size_t)2 * MOST_PHASES) ||
	       (search.starts.count > MOST_PHASES + 1 && join_one(&search, true)))
		continue;
	adjust_boundaries(&search);
	free(search.before);
	return search.starts;
}
