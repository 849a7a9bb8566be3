/* What a stretch of records tells the scanner. A survey depends on nothing before it, so any thread can
 * make one, ahead of the scanner. */
#ifndef CG_PERF_SURVEY_H
#define CG_PERF_SURVEY_H

#include "libcg/read/perf/fields.h"

/* A chunk holds the records that start in a piece of the stream. */
enum { PF_PIECE_SIZE = 256 * 1024, PF_CHUNK_SIZE = PF_PIECE_SIZE + UINT16_MAX + 1 };

/* A survey is good only for as long as these hold. */
struct pf_survey_terms {
	uint32_t header_changes;
	bool is_timed;
	bool follows_threads; /* since there may be switches */
};

/* Empty while `earliest` > `latest`. */
struct pf_times {
	uint64_t earliest, latest;
};
constexpr struct pf_times PF_NO_TIMES = {UINT64_MAX, 0};

static inline void pf_widen(struct pf_times *times, struct pf_times other)
{
	*times = (struct pf_times){UT_MIN(times->earliest, other.earliest),
				   UT_MAX(times->latest, other.latest)};
}

/* A record that the scanner has to see, in its turn. */
struct pf_note {
	uint32_t offset;
	uint64_t latest; /* of the contents before it */
};

struct pf_survey {
	struct pf_survey_terms terms;
	uint64_t start;			  /* in the stream, if it was made ahead */
	size_t size;			  /* of its records */
	struct pf_times samples, records; /* their real times */
	struct pf_times contents;	  /* of the records that have to be decoded */
	bool has_kernel_samples, has_switch_records;
	ut_u64s last_times; /* for each cpu: of a record in its buffer, or 0 */
	UT_VECTOR(struct pf_note) notes;
	ut_bytes noted; /* those records, end to end */
};

/* What a survey can set aside on its way, so that a draft need not walk the records again. */
struct pf_sieve {
	const uint8_t *start; /* of the records */
	UT_VECTOR(struct pf_pick {
		const uint8_t *record;
		const struct pf_attr *attr; /* of a sample, if it is known */
	}) picks;			    /* all but the samples that give no step */
	ut_u64s samples;		    /* for each attr */
};

/* A survey ends before such a record, since the meaning of what follows depends on it. */
static inline bool pf_ends_survey(uint32_t type)
{
	return type > UINT16_MAX || pf_is_header_record(type) || type == PF_LOST || type == PF_TRACING_DATA ||
	       type == PF_AUXTRACE || type == PF_COMPRESSED || type == PF_COMPRESSED2;
}

/* Surveys the whole records that start in the first LIMIT bytes of IN. The terms are set. SIEVE may be
 * nullptr. */
void pf_survey(struct pf_survey *survey, const struct pf_header *header, struct ut_cursor in, size_t limit,
	       struct pf_sieve *sieve);
/* Reads the piece at `start` of a stream, and surveys it from where its first record seems to be, to which
 * it moves `start`. The guess may be wrong. BUFFER has room for a chunk. */
void pf_survey_piece(struct pf_survey *survey, const struct pf_header *header, int fd, uint64_t stream_offset,
		     uint64_t stream_size, uint8_t *buffer, struct pf_sieve *sieve);
void pf_survey_free(struct pf_survey *survey);

#endif
