/* The fields of a sample, whose layout depends on its event. */
#ifndef CG_PERF_FIELDS_H
#define CG_PERF_FIELDS_H

#include "libcg/read/perf/header.h"

struct pf_sample {
	const struct pf_attr *attr;
	uint64_t ip, time, period;
	uint32_t pid, tid, cpu;
	struct ut_cursor counters; /* that are read with it: its own, or its group's */
	struct ut_cursor chain, raw, branches, registers, stack;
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

/* The event of an id; perf's own records have id 0. NULL if it is unknown. */
static inline const struct pf_attr *pf_attr_of_id(const struct pf_header *header, uint64_t id)
{
	const struct pf_id *known = ut_map_get(&header->ids, id);
	if (!known)
		return id ? NULL : header->attrs.at;
	return &header->attrs.at[known->attr];
}

static inline const struct pf_attr *pf_attr_of_sample(const struct pf_header *header, struct ut_cursor body)
{
	if (header->attrs.count <= 1)
		return header->attrs.at;
	uint64_t fields = header->attrs.at[0].fields;
	if (!(fields & (PF_IDENTIFIER | PF_ID)))
		return header->attrs.at;
	return pf_attr_of_id(header, ut_u64_at(body, fields & PF_IDENTIFIER
							     ? 0
							     : pf_field_bytes(fields & (PF_IP | PF_TID |
											PF_TIME | PF_ADDR))));
}

static inline uint64_t pf_sample_time(const struct pf_attr *attr, struct ut_cursor body)
{
	return attr->fields & PF_TIME
		       ? ut_u64_at(body, pf_field_bytes(attr->fields & (PF_IDENTIFIER | PF_IP | PF_TID)))
		       : 0;
}

/* CG_NONE if it is not recorded. */
static inline uint32_t pf_sample_cpu(const struct pf_attr *attr, struct ut_cursor body)
{
	enum { EARLIER = PF_IDENTIFIER | PF_IP | PF_TID | PF_TIME | PF_ADDR | PF_ID | PF_STREAM_ID };
	return attr->fields & PF_CPU ? ut_u32_at(body, pf_field_bytes(attr->fields & EARLIER)) : CG_NONE;
}

/* False if the record is shorter than its fields. */
bool pf_parse_sample(const struct pf_attr *attr, struct ut_cursor body, struct pf_sample *sample);

/* Steps to the next counter of a sample's `counters`. */
bool pf_next_counter(const struct pf_attr *attr, struct ut_cursor *counters, uint64_t *id, uint64_t *value);

/* The end of a record that is no sample. What is not there is 0, or for the cpu CG_NONE. */
struct pf_trailer {
	uint64_t time, id;
	uint32_t pid, tid, cpu;
};

struct pf_trailer pf_parse_trailer(const struct pf_header *header, struct ut_cursor body);

#endif
