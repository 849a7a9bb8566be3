/* The first look at the records. It cuts the input into chunks of whole records, sets aside those
 * that change the machine, and works out up to which time none of those can still come. */
#ifndef CG_PERF_SCAN_H
#define CG_PERF_SCAN_H

#include "libcg/read/perf/losses.h"
#include "libcg/read/perf/survey.h"

/* Records that hold samples, or tell what threads do. */
struct pf_chunk {
	uint8_t *bytes; /* nullptr if they can be read again from `fd` */
	int fd;
	uint64_t offset, position;
	size_t size;
	struct pf_times times; /* of those */
	ut_u64s increments;    /* of the counters of its samples, in order */
	bool is_decoded;       /* as a draft */
};

struct pf_extent {
	uint64_t position;
	size_t size;
};

struct pf_change {
	uint64_t time, position;
	struct pf_record record; /* its body is allocated */
};

/* What the scanner has found and its owner has not yet taken. */
struct pf_findings {
	UT_VECTOR(struct pf_chunk) chunks;
	UT_VECTOR(struct pf_change) changes; /* deferred call chains too */
	uint64_t walked_bytes, safe_time;
	uint64_t first_time; /* of a sample */
	struct pf_times record_times;
	bool has_kernel_samples, has_switch_records;
	bool is_cut; /* so its last round is not whole */
};

struct pf_stream {
	const char *path;
	int fd; /* -1 to read on from the loader */
	uint64_t offset, size;
	uint64_t position; /* of its first byte, among all streams */
	bool has_rounds;
	bool wants_changes, wants_samples;
};

struct pf_scanner;

struct pf_scanner *pf_scanner_create(struct pf_header *header, struct cg_loader *loader,
				     struct pf_stream stream, struct pf_losses *losses);
/* Reports the damage that ended the stream, if any did. */
void pf_scanner_destroy(struct pf_scanner *scanner);

/* Between turns: hands the scanner the surveys that were made in the last turn, and plans up to MOST for the
 * next. Returns how many. */
size_t pf_plan_surveys(struct pf_scanner *scanner, size_t most);
/* Makes one of those, and says of which records. Any thread may, while another scans. BUFFER has room for a
 * chunk; SIEVE may be nullptr. */
struct pf_extent pf_make_survey(struct pf_scanner *scanner, size_t number, uint8_t *buffer,
				struct pf_sieve *sieve);

/* Scans as far as the surveys reach, or about BUDGET bytes without them. Unless MAY_CHANGE_HEADER, it stops
 * before a record that would. Returns false at the end of the stream. */
bool pf_scan(struct pf_scanner *scanner, size_t budget, bool may_change_header, struct pf_findings *findings);
bool pf_scanner_awaits_header(const struct pf_scanner *scanner);

/* perf record --overwrite stores the newest record first, so nothing can be decoded before the end. */
bool pf_runs_backwards(const struct pf_header *header);
/* Do all records have times? If not, their order in the file is their order in time. */
bool pf_is_timed(const struct pf_header *header);

#endif
