/* What a perf file says about itself: its events, its machine and its build ids. */
#ifndef CG_PERF_HEADER_H
#define CG_PERF_HEADER_H

#include "libcg/read/loader.h"
#include "libcg/read/perf/format.h"
#include "libcg/read/perf/layout.h"
#include "libutil/cursor.h"

/* For the tests that every record goes through, so that its way has few jumps. */
#define PF_USUALLY(condition) __builtin_expect(!!(condition), 1)
#define PF_SELDOM(condition) __builtin_expect(!!(condition), 0)

struct pf_record {
	uint32_t type;
	uint16_t misc;
	struct ut_cursor body;
};

/* AT has a whole one. */
static inline struct pf_record pf_record_at(const uint8_t *at, bool swap)
{
	return (struct pf_record){ut_load32(at, swap),
				  ut_load16(at + 4, swap),
				  {at + PF_RECORD_HEADER_SIZE, at + ut_load16(at + 6, swap), swap, false}};
}

/* The record at IN, which it steps over. False if no whole record is there. */
static inline bool pf_next_record(struct ut_cursor *in, struct pf_record *record)
{
	if (PF_SELDOM(ut_left(in) < PF_RECORD_HEADER_SIZE))
		return false;
	size_t size = ut_load16(in->at + 6, in->swap);
	if (PF_SELDOM(size < PF_RECORD_HEADER_SIZE || size > ut_left(in)))
		return false;
	*record = pf_record_at(in->at, in->swap);
	in->at += size;
	return true;
}

/* RECORD with an allocated body, for keeping it longer than its buffer. */
static inline struct pf_record pf_copy_record(struct pf_record record)
{
	size_t size = ut_left(&record.body);
	record.body = ut_cursor(ut_copy(record.body.at, size), size, record.body.swap);
	return record;
}

/* What an event's samples tell about threads' time. */
enum pf_role {
	PF_NO_ROLE,
	PF_SAMPLES_CPU,
	PF_SAMPLES_SWITCHES,
	PF_TRACES_SWITCHES,
	PF_TRACES_WAKE_UPS,
	PF_SUMS_WAITS
};

/* Where a tracepoint's raw data holds a number: in some bits of a 32-bit word. */
struct pf_raw_field {
	uint32_t offset, shift, mask;
};

enum pf_raw_meaning { PF_OWN_TASK, PF_OTHER_TASK, PF_TASK_STATE, PF_INTERRUPT_FLAGS, PF_RAW_MEANINGS };

struct pf_attr {
	uint32_t type;
	uint64_t config, period, fields, read_format, flags, branch_type, user_registers;
	uint32_t max_stack, dump_size, clock;
	struct pf_layout head;	  /* of its samples */
	struct pf_layout trailer; /* of its other records */
	const char *name;	  /* nullptr if none was recorded */
	uint32_t event;		  /* in the profile; CG_NONE until the first samples are decoded */
	enum pf_role role;	  /* likewise, as is all below */
	bool gives_steps, steps_have_stacks;
	/* No query wants it, and steps tell of the threads, so its samples are counted as a whole. */
	bool is_unwanted;
	struct pf_raw_field raw[PF_RAW_MEANINGS];
};

static inline bool pf_has_flag(const struct pf_attr *attr, enum pf_flag flag)
{
	return attr->flags >> flag & 1;
}

static inline bool pf_has_stacks(const struct pf_attr *attr)
{
	return attr->fields & (PF_CALLCHAIN | PF_STACK_USER);
}

static inline bool pf_is_clock(const struct pf_attr *attr)
{
	return attr->type == PF_SOFTWARE && (attr->config == PF_CPU_CLOCK || attr->config == PF_TASK_CLOCK);
}

/* For samples that do not hold their period. A frequency tells it only for a clock. */
static inline uint64_t pf_usual_period(const struct pf_attr *attr)
{
	if (!pf_has_flag(attr, PF_FREQUENCY))
		return attr->period;
	return pf_is_clock(attr) && attr->period ? 1'000'000'000 / attr->period : 1;
}

struct pf_id {
	uint64_t key;
	uint32_t attr;
	uint32_t cpu, tid; /* that its counter follows; CG_NONE for all */
	bool has_target;   /* or those two are not recorded */
};

struct pf_build_id {
	const char *key; /* the path */
	const char *id;
};

struct pf_header {
	bool swap, is_stream;
	uint64_t data_offset, data_size; /* the size is 0 if perf was killed */
	bool lacks_features;		 /* that it announces */
	UT_VECTOR(struct pf_attr) attrs;
	UT_MAP(struct pf_id) ids;
	UT_MAP(struct pf_build_id) build_ids;
	const char *kernel_build_id, *host, *release, *version, *arch;
	uint32_t online_cpus; /* 0 if unknown */
	ut_bytes tracing_data;
	uint64_t last_sample_time;
	uint64_t clock_origin; /* when its clock read 0, in nanoseconds since 1970; 0 if unknown */
	struct ut_pool strings;
};

static inline bool pf_is_switch(uint32_t type)
{
	return type == PF_SWITCH || type == PF_SWITCH_CPU_WIDE;
}

static inline bool pf_is_of_thread_life(uint32_t type)
{
	return pf_is_switch(type) || type == PF_FORK || type == PF_COMM || type == PF_EXIT;
}

/* Reads all of a seekable file but its records; of a stream, only the first 16 bytes. */
bool pf_header_read(struct pf_header *header, struct cg_loader *loader, struct ut_error *error);
void pf_header_free(struct pf_header *header);

/* In a stream these records stand for the header. */
static inline bool pf_is_header_record(uint32_t type)
{
	return type == PF_HEADER_ATTR || type == PF_HEADER_EVENT_TYPE || type == PF_HEADER_BUILD_ID ||
	       type == PF_ID_INDEX || type == PF_EVENT_UPDATE || type == PF_HEADER_FEATURE;
}
void pf_header_add_record(struct pf_header *header, struct pf_record record);

/* Adds a piece of the tracing data, up to a limit. */
void pf_header_add_tracing_data(struct pf_header *header, struct ut_cursor piece);

/* The allocated name of an event that has none on record. */
char *pf_attr_default_name(const struct pf_attr *attr);

#endif
