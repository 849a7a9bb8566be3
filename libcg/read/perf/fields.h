/* The fields of a sample, whose layout depends on its event. */
#ifndef CG_PERF_FIELDS_H
#define CG_PERF_FIELDS_H

#include "libcg/read/perf/header.h"

struct pf_sample {
	const struct pf_attr *attr;
	uint64_t ip, time, period;
	uint32_t pid, tid, cpu;
	struct ut_cursor chain, raw;

	/* Set only with PF_READ: the counters that are read with it, its own or its group's. */
	struct ut_cursor counters;

	/* Set only with any of PF_BESIDE_CHAIN. */
	struct ut_cursor branches, registers, stack;
	uint64_t register_abi;
	bool dump_is_full;
};

static inline size_t pf_field_bytes(uint64_t fields)
{
	size_t bytes = 0;
	for (; fields; fields &= fields - 1)
		bytes += 8;
	return bytes;
}

const struct pf_id *pf_search_id(const struct pf_header *header, uint64_t id);

/* nullptr if it is unknown. The kernel hands ids out one after the other, so their order mostly tells where.
 */
static inline const struct pf_id *pf_find_id(const struct pf_header *header, uint64_t id)
{
	uint64_t guess = PF_USUALLY(header->ids.count) ? id - header->ids.at->key : 0;
	if (PF_USUALLY(guess < header->ids.count && header->ids.at[guess].key == id))
		return &header->ids.at[guess];
	return pf_search_id(header, id);
}

/* The event of an id; perf's own records have id 0. nullptr if it is unknown. */
static inline const struct pf_attr *pf_attr_of_id(const struct pf_header *header, uint64_t id)
{
	const struct pf_id *known = pf_find_id(header, id);
	if (!known)
		return id ? nullptr : header->attrs.at;
	return &header->attrs.at[known->attr];
}

static inline const struct pf_attr *pf_attr_of_sample(const struct pf_header *header,
						      const struct ut_cursor *body)
{
	const struct pf_attr *first = header->attrs.at;
	return header->attrs.count <= 1 ? first : pf_attr_of_id(header, ut_u64_or(body, first->head.id, 0));
}

/* Moves COUNT items from IN to PART. Member by member: a copy would stall on the narrow stores. */
static inline void pf_split_off(struct ut_cursor *part, struct ut_cursor *in, uint64_t count, size_t size)
{
	part->at = in->at;
	ut_take(in, count, size);
	part->end = in->at;
	part->swap = in->swap;
	part->overrun = false;
}

/* The rarer fields, which are next in IN. Each returns where they end, or nullptr if they are cut short. */
const uint8_t *pf_take_counters(struct pf_sample *sample, struct ut_cursor in);
const uint8_t *pf_take_beside_chain(struct pf_sample *sample, struct ut_cursor in);

/* Who took the sample, where and when. Each of these is false if the record is shorter than its fields. */
[[gnu::always_inline]] static inline bool
pf_parse_head(const struct pf_attr *attr, const struct ut_cursor *body, struct pf_sample *sample)
{
	const struct pf_layout *head = &attr->head;
	const uint64_t fields = attr->fields;
	const uint8_t *at = body->at;
	const bool swap = body->swap;
	if (ut_left(body) < head->size)
		return false;
	sample->attr = attr;
	sample->pid = PF_USUALLY(fields & PF_TID) ? ut_load32(at + head->pid, swap) : CG_NONE;
	sample->tid = PF_USUALLY(fields & PF_TID) ? ut_load32(at + head->tid, swap) : CG_NONE;
	sample->time = PF_USUALLY(fields & PF_TIME) ? ut_load64(at + head->time, swap) : 0;
	sample->cpu = PF_USUALLY(fields & PF_CPU) ? ut_load32(at + head->cpu, swap) : CG_NONE;
	return true;
}

/* What it holds. */
[[gnu::always_inline]] static inline bool pf_parse_rest(const struct ut_cursor *body,
							struct pf_sample *sample)
{
	const struct pf_attr *attr = sample->attr;
	const struct pf_layout *head = &attr->head;
	const uint64_t fields = attr->fields;
	const uint8_t *at = body->at;
	const bool swap = body->swap;
	sample->ip = PF_USUALLY(fields & PF_IP) ? ut_load64(at + head->ip, swap) : 0;
	sample->period =
		PF_USUALLY(fields & PF_PERIOD) ? ut_load64(at + head->period, swap) : pf_usual_period(attr);
	struct ut_cursor in = {at + head->size, body->end, swap};
	if (PF_SELDOM(fields & PF_READ) && !(in.at = pf_take_counters(sample, in)))
		return false;
	pf_split_off(&sample->chain, &in, PF_USUALLY(fields & PF_CALLCHAIN) ? ut_u64(&in) : 0, 8);
	pf_split_off(&sample->raw, &in, PF_USUALLY(fields & PF_RAW) ? ut_u32(&in) : 0, 1);
	return !in.overrun && (PF_USUALLY(!(fields & PF_BESIDE_CHAIN)) || pf_take_beside_chain(sample, in));
}

/* Steps to the next counter of a sample's `counters`. */
bool pf_next_counter(const struct pf_attr *attr, struct ut_cursor *counters, uint64_t *id, uint64_t *value);

/* The end of a record that is no sample. What is not there is 0, or for the cpu CG_NONE. */
struct pf_trailer {
	uint64_t time, id;
	uint32_t pid, tid, cpu;
};

static inline struct pf_trailer pf_parse_trailer(const struct pf_header *header, const struct ut_cursor *body)
{
	const struct pf_trailer none = {.cpu = CG_NONE};
	const struct pf_attr *attr = header->attrs.at;
	if (!attr || !pf_has_flag(attr, PF_SAMPLE_ID_ALL))
		return none;
	const struct pf_attr *own = attr->fields & PF_IDENTIFIER && ut_left(body) >= 8
					    ? pf_attr_of_id(header, ut_load64(body->end - 8, body->swap))
					    : nullptr;
	const struct pf_layout *layout = &(own ? own : attr)->trailer;
	if (ut_left(body) < layout->size)
		return none;
	const struct ut_cursor fields = {body->end - layout->size, body->end, body->swap};
	return (struct pf_trailer){ut_u64_or(&fields, layout->time, 0), ut_u64_or(&fields, layout->id, 0),
				   ut_u32_or(&fields, layout->pid, 0), ut_u32_or(&fields, layout->tid, 0),
				   ut_u32_or(&fields, layout->cpu, CG_NONE)};
}

/* The cpu whose buffer a record came from, or CG_NONE. */
static inline uint32_t pf_buffer_of(const struct pf_header *header, struct pf_trailer trailer)
{
	const struct pf_id *id = trailer.cpu == CG_NONE ? pf_find_id(header, trailer.id) : nullptr;
	return id && id->has_target ? id->cpu : trailer.cpu;
}

#endif
