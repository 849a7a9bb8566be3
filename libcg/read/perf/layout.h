/* The fields of a fixed size that begin a sample and end any other record. */
#ifndef CG_PERF_LAYOUT_H
#define CG_PERF_LAYOUT_H

#include "libutil/cursor.h"

/* Where they are, in bytes. One that is not recorded lies beyond any record. */
struct pf_layout {
	uint32_t id, ip, pid, tid, time, cpu, period;
	uint32_t size;
};

/* FIELDS are an event's. */
struct pf_layout pf_head_layout(uint64_t fields);
struct pf_layout pf_trailer_layout(uint64_t fields);

static inline uint64_t pf_u64_or(const struct ut_cursor *fields, uint32_t place, uint64_t absent)
{
	return place + 8 <= ut_left(fields) ? ut_load64(fields->at + place, fields->swap) : absent;
}

static inline uint32_t pf_u32_or(const struct ut_cursor *fields, uint32_t place, uint32_t absent)
{
	return place + 4 <= ut_left(fields) ? ut_load32(fields->at + place, fields->swap) : absent;
}

#endif
