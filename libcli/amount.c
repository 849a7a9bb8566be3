#include "libcli/amount.h"

#include <inttypes.h>
#include <stdio.h>

struct prefix {
	const char *symbol;
	double size;
};

static struct ut_digits in_three_digits(const struct prefix *prefix, uint64_t weight, bool is_tight)
{
	const struct prefix *smallest = prefix;
	while (prefix[1].symbol && (double)weight >= prefix->size * 999.5)
		prefix++;
	double value = (double)weight / prefix->size;
	int decimals = prefix == smallest || value >= 99.95 ? 0 : (value >= 9.995 ? 1 : 2);
	/* By hand, since a large table has a million of these. */
	uint64_t scaled = (uint64_t)(value * (decimals == 2 ? 100 : (decimals ? 10 : 1)) + 0.5);
	char digits[24], *at = digits + sizeof(digits);
	for (int place = 0; scaled || place <= decimals; place++, scaled /= 10) {
		if (place && place == decimals)
			*--at = '.';
		*--at = (char)('0' + scaled % 10);
	}
	struct ut_digits words;
	char *end = mempcpy(words.text, at, (size_t)(digits + sizeof(digits) - at));
	stpcpy(stpcpy(end, is_tight ? "" : " "), prefix->symbol);
	return words;
}

struct ut_digits cli_amount(enum cg_unit unit, uint64_t weight, bool is_tight)
{
	static const struct prefix times[] = {{"ns", 1}, {"us", 1e3}, {"ms", 1e6}, {"s", 1e9}, {nullptr}};
	static const struct prefix sizes[] = {{"B", 1},	       {"KiB", 0x1p10}, {"MiB", 0x1p20},
					      {"GiB", 0x1p30}, {"TiB", 0x1p40}, {"PiB", 0x1p50},
					      {nullptr}};
	if (unit == CG_IN_EVENTS && is_tight) {
		struct ut_digits plain;
		snprintf(plain.text, sizeof(plain.text), "%" PRIu64, weight);
		return plain;
	}
	if (unit == CG_IN_EVENTS || !weight)
		return ut_grouped(weight);
	return in_three_digits(unit == CG_IN_BYTES ? sizes : times, weight, is_tight);
}

const char *cli_sample_noun(const struct cg_measure *measure)
{
	if (measure->scale.is_unsampled)
		return "record";
	return ut_compare_text(measure->event, CG_OFF_CPU) ? "sample" : "wait";
}

bool cli_loses_records(const struct cg_measure *measure)
{
	bool has_waits = measure->scale.has_waits;
	ut_each (input, &measure->inputs)
		has_waits |= (*input)->has_waits;
	return has_waits;
}

struct ut_digits cli_figure(const struct cg_measure *measure, struct cg_count count)
{
	return cli_shows_samples(measure) ? ut_grouped(count.samples)
					  : cli_amount(measure->scale.unit, count.weight, false);
}

struct ut_digits cli_named_figure(const struct cg_measure *measure, struct cg_count count)
{
	struct ut_digits words = cli_figure(measure, count);
	if (cli_shows_samples(measure))
		stpcpy(stpcpy(strchr(words.text, 0), " sample"), ut_plural(count.samples));
	return words;
}

struct ut_digits cli_net_amount(const struct cg_measure *measure, const struct cg_count *counts,
				bool is_tight)
{
	uint64_t added = counts[CG_MAIN].weight, taken = counts[CG_BASE].weight;
	struct ut_digits size = cli_amount(measure->scale.unit, UT_MAX(added, taken) - UT_MIN(added, taken),
					   is_tight),
			 words;
	stpcpy(stpcpy(words.text, added == taken ? "" : (added > taken ? "+" : "-")), size.text);
	return words;
}

const char *cli_unit_name(enum cg_unit unit)
{
	static const char *const names[] = {
		[CG_IN_EVENTS] = "events", [CG_IN_NANOSECONDS] = "nanoseconds", [CG_IN_BYTES] = "bytes"};
	return names[unit];
}
