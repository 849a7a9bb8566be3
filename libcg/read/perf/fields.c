#include "libcg/read/perf/fields.h"

static inline struct ut_cursor nothing(const struct ut_cursor *in)
{
	return ut_cursor(nullptr, 0, in->swap);
}

static inline struct ut_cursor take_words(struct ut_cursor *in, uint64_t count, size_t size)
{
	const uint8_t *start = ut_take(in, count, size);
	return ut_cursor(start, (size_t)count * size, in->swap);
}

static inline struct ut_cursor take_counters(const struct pf_attr *attr, struct ut_cursor *in)
{
	size_t times = pf_field_bytes(attr->read_format & (PF_READ_ENABLED | PF_READ_RUNNING));
	size_t counter = 8 + pf_field_bytes(attr->read_format & (PF_READ_ID | PF_READ_LOST));
	if (!(attr->read_format & PF_READ_GROUP))
		return ut_slice(in, times + counter);
	uint64_t count = ut_u64(in);
	ut_take(in, times, 1);
	struct ut_cursor counters = take_words(in, count, counter);
	return attr->read_format & PF_READ_ID ? counters : nothing(in);
}

const uint8_t *pf_take_counters(struct pf_sample *sample, struct ut_cursor in)
{
	sample->counters = take_counters(sample->attr, &in);
	return in.overrun ? nullptr : in.at;
}

bool pf_next_counter(const struct pf_attr *attr, struct ut_cursor *counters, uint64_t *id, uint64_t *value)
{
	if (counters->at == counters->end)
		return false;
	*value = ut_u64(counters);
	if (!(attr->read_format & PF_READ_GROUP))
		ut_take(counters, pf_field_bytes(attr->read_format & (PF_READ_ENABLED | PF_READ_RUNNING)), 1);
	*id = attr->read_format & PF_READ_ID ? ut_u64(counters) : 0;
	ut_take(counters, pf_field_bytes(attr->read_format & PF_READ_LOST), 1);
	return true;
}

/* Any branch stack but a call stack is history. */
static inline struct ut_cursor take_branches(const struct pf_attr *attr, struct ut_cursor *in)
{
	enum { BRANCH_SIZE = 24 };
	uint64_t count = ut_u64(in);
	ut_take(in, pf_field_bytes(attr->branch_type & PF_BRANCH_HW_INDEX), 1);
	struct ut_cursor branches = take_words(in, count, BRANCH_SIZE);
	ut_take(in, attr->branch_type & PF_BRANCH_COUNTERS ? count : 0, 8);
	return attr->branch_type & PF_BRANCH_CALL_STACK ? branches : nothing(in);
}

static inline void take_dump(const struct pf_attr *attr, struct ut_cursor *in, struct pf_sample *sample)
{
	sample->register_abi = attr->fields & PF_REGS_USER ? ut_u64(in) : 0;
	sample->registers =
		sample->register_abi ? ut_slice(in, pf_field_bytes(attr->user_registers)) : nothing(in);
	sample->stack = nothing(in);
	sample->dump_is_full = false;
	uint64_t size = attr->fields & PF_STACK_USER ? ut_u64(in) : 0;
	if (size) {
		struct ut_cursor dump = ut_slice(in, size);
		uint64_t valid = ut_u64(in);
		sample->stack = ut_slice(&dump, UT_MIN(valid, size));
		sample->dump_is_full = valid >= size;
	}
}

const uint8_t *pf_take_beside_chain(struct pf_sample *sample, struct ut_cursor in)
{
	sample->branches =
		sample->attr->fields & PF_BRANCH_STACK ? take_branches(sample->attr, &in) : nothing(&in);
	take_dump(sample->attr, &in, sample);
	return in.overrun ? nullptr : in.at;
}

const struct pf_id *pf_search_id(const struct pf_header *header, uint64_t id)
{
	return ut_map_get(&header->ids, id);
}
