/* The fields of a fixed size that begin a sample and end any other record. */
#ifndef CG_PERF_LAYOUT_H
#define CG_PERF_LAYOUT_H

#include <stdint.h>

/* Where they are, in bytes. One that is not recorded lies beyond any record. */
struct pf_layout {
	uint32_t id, ip, pid, tid, time, cpu, period;
	uint32_t size;
};

/* FIELDS are an event's. */
struct pf_layout pf_head_layout(uint64_t fields);
struct pf_layout pf_trailer_layout(uint64_t fields);

#endif
