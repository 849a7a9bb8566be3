#include "libcg/read/perf/counters.h"

#include "libutil/sort.h"

struct pf_counter {
	struct {
		uint64_t id, owner;
	} key;
	uint64_t value;
	uint64_t largest_step;	/* after its first reading */
	uint32_t first_reading; /* + 1 */
};

struct pf_reading {
	uint64_t time, value, period;
	uint32_t counter, number;
	uint32_t leader; /* the number of its sample's first reading */
};

static uint64_t step_to(struct pf_counter *counter, uint64_t value)
{
	uint64_t step = value >= counter->value ? value - counter->value : value;
	counter->value = value;
	return step;
}

void pf_counters_read(struct pf_counters *counters, const struct pf_sample *sample, bool is_in_order,
		      ut_u64s *increments)
{
	const struct pf_attr *attr = sample->attr;
	struct ut_cursor in = sample->counters;
	uint32_t leader = (uint32_t)counters->readings.count;
	for (uint64_t id, value; pf_next_counter(attr, &in, &id, &value);) {
		/* Each thread that inherits a counter counts from 0. */
		uint64_t owner = (uint64_t)(id ? 0 : sample->cpu) << 32 |
				 (pf_has_flag(attr, PF_INHERIT) ? sample->tid : 0);
		uint32_t counter = ut_map_id(&counters->known, {id ? id : ~attr->config, owner});
		uint32_t number = (uint32_t)counters->readings.count;
		ut_push(increments, is_in_order ? step_to(&counters->known.at[counter], value) : number);
		if (!is_in_order)
			ut_push(&counters->readings,
				{sample->time, value, sample->period, counter, number, leader});
	}
}

uint64_t *pf_counters_finish(struct pf_counters *counters)
{
	enum { MANY_STEPS = 16 };
	auto readings = &counters->readings;
	if (!readings->count)
		return nullptr;
	uint64_t *increments = ut_alloc(readings->count, sizeof(*increments));
	ut_sort_keyed(readings);
	ut_each (reading, readings) {
		struct pf_counter *counter = &counters->known.at[reading->counter];
		increments[reading->number] = step_to(counter, reading->value);
		if (counter->first_reading)
			counter->largest_step = UT_MAX(counter->largest_step, increments[reading->number]);
		else
			counter->first_reading = reading->number + 1;
	}
	/* The oldest sample that a ring still holds must not weigh all that was overwritten before it. */
	uint32_t survivor = UINT32_MAX;
	ut_each (reading, readings) {
		const struct pf_counter *counter = &counters->known.at[reading->counter];
		if (reading->number == reading->leader && reading->number + 1 == counter->first_reading &&
		    counter->largest_step && reading->value / MANY_STEPS > counter->largest_step)
			survivor = reading->leader;
		if (reading->leader == survivor)
			increments[reading->number] = reading->number == survivor
							      ? UT_MIN(reading->period, counter->largest_step)
							      : 0;
	}
	return increments;
}

void pf_counters_free(struct pf_counters *counters)
{
	ut_map_free(&counters->known);
	free(counters->readings.at);
}
