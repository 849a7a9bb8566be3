#include "libcg/read/pprof/columns.h"

#include <stdckdint.h>

#include "libcg/model/event_names.h"
#include "libcg/read/facts.h"
#include "libcg/read/perf/scales.h"
#include "libutil/text.h"

/* Files of one event may differ in their unit. */
static enum cg_unit unit_of(const char *text, uint64_t *factor)
{
	static const struct {
		const char *stem, *symbol;
		enum cg_unit unit;
		uint64_t factor;
	} units[] = {
		{"nanosecond", "ns", CG_IN_NANOSECONDS, 1},
		{"microsecond", "us", CG_IN_NANOSECONDS, 1000},
		{"millisecond", "ms", CG_IN_NANOSECONDS, 1'000'000},
		{"second", "s", CG_IN_NANOSECONDS, 1'000'000'000},
		{"minute", "min", CG_IN_NANOSECONDS, 60'000'000'000},
		{"hour", "hr", CG_IN_NANOSECONDS, 3'600'000'000'000},
		{"byte", "b", CG_IN_BYTES, 1},
		{"kilobyte", "kb", CG_IN_BYTES, 1 << 10},
		{"megabyte", "mb", CG_IN_BYTES, 1 << 20},
		{"gigabyte", "gb", CG_IN_BYTES, 1 << 30},
	};
	for (size_t i = 0; text && i < UT_COUNT(units); i++) {
		if (!strncasecmp(text, units[i].stem, strlen(units[i].stem)) ||
		    !strcasecmp(text, units[i].symbol)) {
			*factor = units[i].factor;
			return units[i].unit;
		}
	}
	*factor = 1;
	return CG_IN_EVENTS;
}

static const char *name_of(const struct pp_message *message, size_t column)
{
	const char *name = pp_string(message, message->types.at[column].of[PPROF_TYPE_NAME]);
	return name ? name : CG_NAMELESS_EVENT;
}

/* What one sample stands for; 0 unless the profile says so in that UNIT. */
static uint64_t period_in(const struct pp_message *message, enum cg_unit unit)
{
	uint64_t factor, period;
	bool fits = unit_of(pp_string(message, message->period_type.of[PPROF_TYPE_UNIT]), &factor) == unit &&
		    unit != CG_IN_EVENTS;
	return fits && !ckd_mul(&period, message->numbers.of[PPROF_PERIOD], factor) ? period : 0;
}

/* COUNTER is the column that has its samples, or SIZE_MAX. */
static struct pp_column add_event(const struct cg_loader *loader, const struct pp_message *message,
				  size_t number, size_t counter, uint64_t rank)
{
	struct pp_column column = {.counter = counter};
	struct cg_event_facts facts = {name_of(message, number), rank};
	facts.scale.unit =
		unit_of(pp_string(message, message->types.at[number].of[PPROF_TYPE_UNIT]), &column.factor);
	facts.scale.is_cpu_time = facts.scale.unit == CG_IN_NANOSECONDS &&
				  (!strcmp(facts.name, "cpu") || pf_scale_of(facts.name).is_cpu_time);
	facts.scale.is_unsampled =
		counter == SIZE_MAX || ut_starts_with(name_of(message, counter), PPROF_RECORDS);
	facts.scale.quantum = facts.scale.is_unsampled ? period_in(message, facts.scale.unit)
						       : pf_scale_of(facts.name).quantum;
	if (counter == SIZE_MAX && facts.scale.unit == CG_IN_EVENTS)
		column.counter = number;
	column.event = cg_loader_event(loader, facts);
	return column;
}

static pp_columns read_own(const struct cg_loader *loader, const struct pp_message *message)
{
	pp_columns columns = {};
	for (size_t i = 0; i < message->types.count; i++) {
		size_t counter = i;
		if (i + 1 < message->types.count) {
			ut_push(&columns, {CG_NONE});
			i++;
		}
		ut_push(&columns, add_event(loader, message, i, counter, i));
	}
	return columns;
}

static bool asks_for_samples(const struct cg_loader *loader)
{
	bool asks = false;
	ut_each (scope, &loader->scopes)
		asks |= scope->event && cg_event_is_wanted(scope->event, &(ut_words){}, PPROF_SAMPLES);
	return asks;
}

pp_columns pp_read_columns(const struct cg_loader *loader, const struct pp_message *message, bool is_own)
{
	if (is_own)
		return read_own(loader, message);
	const char *preferred = pp_string(message, message->numbers.of[PPROF_DEFAULT_TYPE]);
	size_t count = message->types.count, chosen = count - 1; /* pprof's default is the last */
	size_t counter = SIZE_MAX;
	for (size_t i = count; i--;) {
		counter = !strcmp(name_of(message, i), PPROF_SAMPLES) ? i : counter;
		chosen = !ut_compare_text(name_of(message, i), preferred) ? i : chosen;
	}
	pp_columns columns = {};
	for (size_t i = 0; i < count; i++) {
		bool is_event = i != counter || i == chosen || asks_for_samples(loader);
		ut_push(&columns,
			is_event ? add_event(loader, message, i, counter, i == chosen ? 0 : count - i)
				 : (struct pp_column){CG_NONE});
	}
	return columns;
}
