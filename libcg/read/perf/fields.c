#include "libcg/read/perf/fields.h"

static struct ut_cursor take_words(struct ut_cursor *in, uint64_t count, size_t size)
{
	const uint8_t *start = ut_take(in, count, size);
	return ut_cursor(start, (size_t)count * size, in->swap);
}

static void parse_counters(const struct pf_attr *attr, struct ut_cursor *in, struct pf_sample *sample)
{
	size_t times = pf_field_bytes(attr->read_format & (PF_READ_ENABLED | PF_READ_RUNNING));
	size_t counter = 8 + pf_field_bytes(attr->read_format & (PF_READ_ID | PF_READ_LOST));
	if (!(attr->read_format & PF_READ_GROUP)) {
		sample->counters = ut_slice(in, times + counter);
		return;
	}
	uint64_t count = ut_u64(in);
	ut_take(in, times, 1);
	struct ut_cursor counters = take_words(in, count, counter);
	if (attr->read_format & PF_READ_ID)
		sample->counters = counters;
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

static void parse_rare_fields(const struct pf_attr *attr, struct ut_cursor *in, struct pf_sample *sample)
{
	enum { BRANCH_SIZE = 24 };
	if (attr->fields & PF_RAW)
		sample->raw = ut_slice(in, ut_u32(in));
	if (attr->fields & PF_BRANCH_STACK) {
		uint64_t count = ut_u64(in);
		ut_take(in, pf_field_bytes(attr->branch_type & PF_BRANCH_HW_INDEX), 1);
		struct ut_cursor branches = take_words(in, count, BRANCH_SIZE);
		ut_take(in, attr->branch_type & PF_BRANCH_COUNTERS ? count : 0, 8);
		if (attr->branch_type & PF_BRANCH_CALL_STACK) /* any other branch stack is history */
			sample->branches = branches;
	}
	if (attr->fields & PF_REGS_USER && (sample->register_abi = ut_u64(in)))
		sample->registers = ut_slice(in, pf_field_bytes(attr->user_registers));
	uint64_t size = attr->fields & PF_STACK_USER ? ut_u64(in) : 0;
	if (size) {
		struct ut_cursor dump = ut_slice(in, size);
		uint64_t valid = ut_u64(in);
		sample->stack = ut_slice(&dump, UT_MIN(valid, size));
		sample->dump_is_full = valid >= size;
	}
}

bool pf_parse_sample(const struct pf_attr *attr, struct ut_cursor body, struct pf_sample *sample)
{
	struct ut_cursor *in = &body, none = ut_cursor(NULL, 0, body.swap);
	uint64_t fields = attr->fields;
	sample->attr = attr;
	sample->counters = sample->raw = sample->branches = sample->registers = sample->stack = none;
	sample->register_abi = sample->dump_is_full = 0;
	ut_take(in, pf_field_bytes(fields & PF_IDENTIFIER), 1);
	sample->ip = fields & PF_IP ? ut_u64(in) : 0;
	sample->pid = fields & PF_TID ? ut_u32(in) : CG_NONE;
	sample->tid = fields & PF_TID ? ut_u32(in) : CG_NONE;
	sample->time = fields & PF_TIME ? ut_u64(in) : 0;
	ut_take(in, pf_field_bytes(fields & (PF_ADDR | PF_ID | PF_STREAM_ID)), 1);
	sample->cpu = fields & PF_CPU ? ut_u32_at(ut_slice(in, 8), 0) : CG_NONE;
	sample->period = fields & PF_PERIOD ? ut_u64(in) : pf_usual_period(attr);
	if (fields & PF_READ)
		parse_counters(attr, in, sample);
	sample->chain = fields & PF_CALLCHAIN ? take_words(in, ut_u64(in), 8) : none;
	if (fields & (PF_RAW | PF_BRANCH_STACK | PF_REGS_USER | PF_STACK_USER))
		parse_rare_fields(attr, in, sample);
	return !in->overrun;
}

struct pf_trailer pf_parse_trailer(const struct pf_header *header, struct ut_cursor body)
{
	struct pf_trailer trailer = {.cpu = CG_NONE};
	const struct pf_attr *attr = header->attrs.at;
	if (!attr || !pf_has_flag(attr, PF_SAMPLE_ID_ALL))
		return trailer;
	trailer.id = attr->fields & PF_IDENTIFIER ? ut_u64_at(body, ut_left(&body) - 8) : 0;
	const struct pf_attr *own = pf_attr_of_id(header, trailer.id);
	uint64_t fields = (own ? own : attr)->fields;
	struct ut_cursor in = ut_ahead(
		body, ut_left(&body) - pf_field_bytes(fields & (PF_TID | PF_TIME | PF_ID | PF_STREAM_ID |
								PF_CPU | PF_IDENTIFIER)));
	trailer.pid = fields & PF_TID ? ut_u32(&in) : 0;
	trailer.tid = fields & PF_TID ? ut_u32(&in) : 0;
	trailer.time = fields & PF_TIME ? ut_u64(&in) : 0;
	trailer.id = fields & PF_ID ? ut_u64(&in) : trailer.id;
	ut_take(&in, pf_field_bytes(fields & PF_STREAM_ID), 1);
	trailer.cpu = fields & PF_CPU ? ut_u32(&in) : CG_NONE;
	return trailer;
}
