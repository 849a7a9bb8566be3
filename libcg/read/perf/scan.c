#include "libcg/read/perf/scan.h"

#include <errno.h>
#include <zstd.h>

#include "libcg/read/facts.h"
#include "libcg/read/perf/counters.h"
#include "libcg/read/perf/lookahead.h"
#include "libcg/read/perf/machine.h"
#include "libutil/file.h"
#include "libutil/text.h"

/* A buffer of records: the stream's own, or those that were compressed inside them. */
struct feed {
	uint8_t *bytes;
	size_t walked, filled;
	uint64_t skipped;  /* bytes of the stream before the buffer */
	uint64_t position; /* of the stream */
	bool can_reread;
	struct pf_chunk chunk; /* the walked records */
};

struct pf_scanner {
	struct pf_header *header;
	struct cg_loader *loader;
	struct pf_stream stream;
	struct pf_losses *losses;
	struct pf_findings *findings;
	struct feed outer, inner;
	ZSTD_DStream *zstd;
	ZSTD_inBuffer packed; /* of the record that is being expanded */
	bool is_expanding;
	struct pf_counters counters;
	uint64_t payload; /* bytes after the last record that its size does not cover */
	uint64_t latest, latest_by_last_round;
	size_t scanned;
	uint64_t reached; /* in a file, by any read */
	struct pf_survey_terms terms;
	struct pf_survey own;
	struct pf_lookahead ahead;
	bool payload_is_tracing;
	bool awaits_header, is_at_end;
	const char *damage;
};

bool pf_is_timed(const struct pf_header *header)
{
	ut_each (attr, &header->attrs)
		if (!(attr->fields & PF_TIME) || !pf_has_flag(attr, PF_SAMPLE_ID_ALL))
			return false;
	return true;
}

static bool may_have_switches(const struct pf_header *header)
{
	ut_each (attr, &header->attrs)
		if (pf_has_flag(attr, PF_CONTEXT_SWITCH) || attr->type == PF_TRACEPOINT ||
		    (attr->type == PF_SOFTWARE && attr->config == PF_CONTEXT_SWITCHES))
			return true;
	return false;
}

struct pf_scanner *pf_scanner_create(struct pf_header *header, struct cg_loader *loader,
				     struct pf_stream stream, struct pf_losses *losses)
{
	struct pf_scanner scanner = {
		.header = header,
		.loader = loader,
		.stream = stream,
		.losses = losses,
		.outer = {.position = stream.position,
			  .can_reread = stream.fd >= 0,
			  .chunk.times = PF_NO_TIMES},
		.inner = {.position = stream.position | (uint64_t)1 << 63, .chunk.times = PF_NO_TIMES},
		.terms = {0, pf_is_timed(header), may_have_switches(header)},
	};
	struct stat status;
	if (stream.fd >= 0 && !fstat(stream.fd, &status) && (uint64_t)status.st_size > stream.offset)
		scanner.ahead.end = UT_MIN(stream.size, (uint64_t)status.st_size - stream.offset);
	return ut_copy(&scanner, sizeof(scanner));
}

static void report_damage(const struct pf_scanner *scanner)
{
	const struct pf_stream *stream = &scanner->stream;
	uint64_t usable = scanner->outer.skipped + scanner->outer.walked;
	const char *damage = scanner->damage;
	bool has_size = stream->size != UINT64_MAX;
	if (!damage && (scanner->outer.walked < scanner->outer.filled || scanner->payload ||
			(has_size && usable < stream->size)))
		damage = "is cut short";
	if (!damage && scanner->inner.walked < scanner->inner.filled)
		damage = "ends inside a compressed record";
	if (!damage || !stream->wants_samples)
		return;
	scanner->findings->is_cut = true;
	UT_AUTO char *whole = has_size ? ut_format(" of %s (%.1f%%)", ut_grouped(stream->size).text,
						   ut_percent(usable, stream->size))
				       : ut_strdup("");
	cg_loader_problem(
		scanner->loader, CG_DAMAGED_INPUT, stream->path, 1,
		"the recording %s; the whole records in its first %s bytes%s are used, and the rest is lost",
		damage, ut_grouped(usable).text, whole);
}

void pf_scanner_destroy(struct pf_scanner *scanner)
{
	report_damage(scanner);
	ZSTD_freeDStream(scanner->zstd);
	pf_counters_free(&scanner->counters);
	pf_survey_free(&scanner->own);
	pf_lookahead_free(&scanner->ahead);
	free(scanner->outer.bytes);
	free(scanner->inner.bytes);
	free(scanner);
}

bool pf_scanner_awaits_header(const struct pf_scanner *scanner)
{
	return scanner->awaits_header;
}

/* Hands over the walked records, and moves the rest to the start of the buffer. */
static void close_chunk(struct pf_scanner *scanner, struct feed *feed)
{
	struct pf_chunk chunk = feed->chunk;
	uint8_t *old = feed->bytes;
	bool has_samples = chunk.times.earliest <= chunk.times.latest,
	     gives_buffer = has_samples && !feed->can_reread;
	if (!old || gives_buffer)
		feed->bytes = ut_resize(nullptr, PF_CHUNK_SIZE, 1);
	if (old && feed->walked < feed->filled)
		memmove(feed->bytes, old + feed->walked, feed->filled - feed->walked);
	if (has_samples) {
		chunk.bytes = gives_buffer ? ut_resize(old, feed->walked, 1) : nullptr;
		chunk.fd = scanner->stream.fd;
		chunk.offset = scanner->stream.offset + feed->skipped;
		chunk.position = feed->position + feed->skipped;
		chunk.size = feed->walked;
		ut_push(&scanner->findings->chunks, chunk);
	}
	feed->skipped += feed->walked;
	feed->filled -= feed->walked;
	feed->walked = 0;
	feed->chunk = (struct pf_chunk){.times = PF_NO_TIMES};
}

bool pf_runs_backwards(const struct pf_header *header)
{
	ut_each (attr, &header->attrs)
		if (pf_has_flag(attr, PF_WRITE_BACKWARD))
			return true;
	return false;
}

/* A sample's weight depends on the one before; this is the only pass that sees them all. */
static void note_increments(struct pf_scanner *scanner, struct feed *feed, struct ut_cursor body)
{
	struct pf_sample sample;
	if (scanner->stream.wants_samples &&
	    pf_parse_head(pf_attr_of_sample(scanner->header, &body), &body, &sample) &&
	    pf_parse_rest(&body, &sample))
		pf_counters_read(&scanner->counters, &sample,
				 !scanner->terms.is_timed || !pf_runs_backwards(scanner->header),
				 &feed->chunk.increments);
}

/* Such a stream has no rounds, so all its chunks still wait. */
static void finish_increments(struct pf_scanner *scanner)
{
	UT_AUTO uint64_t *increments = pf_counters_finish(&scanner->counters);
	if (!increments)
		return;
	ut_each (chunk, &scanner->findings->chunks) {
		ut_each (increment, &chunk->increments)
			*increment = increments[UT_MIN(*increment, scanner->counters.readings.count - 1)];
	}
}

static void note_change(struct pf_scanner *scanner, struct pf_record record, uint64_t position)
{
	uint64_t time = pf_parse_trailer(scanner->header, &record.body).time;
	time = scanner->terms.is_timed && time != UINT64_MAX ? time : 0;
	scanner->latest = UT_MAX(scanner->latest, time);
	ut_push(&scanner->findings->changes, {time, position, pf_copy_record(record)});
}

/* A round is no barrier: only what is no newer than the end of the round before is complete. */
static void finish_round(struct pf_scanner *scanner)
{
	if (!scanner->stream.has_rounds || pf_runs_backwards(scanner->header))
		return;
	scanner->findings->safe_time = UT_MAX(scanner->findings->safe_time, scanner->latest_by_last_round);
	scanner->latest_by_last_round = scanner->latest;
}

static void start_expanding(struct pf_scanner *scanner, struct pf_record record)
{
	struct ut_cursor data =
		record.type == PF_COMPRESSED2 ? ut_slice(&record.body, ut_u64(&record.body)) : record.body;
	scanner->zstd = scanner->zstd ? scanner->zstd : ZSTD_createDStream();
	if (!scanner->zstd)
		ut_out_of_memory();
	scanner->packed = (ZSTD_inBuffer){data.at, ut_left(&data), 0};
	scanner->is_expanding = true;
}

/* The record starts at OFFSET in FEED. */
static void note_record(struct pf_scanner *scanner, struct feed *feed, struct pf_record record, size_t offset)
{
	bool is_outer = feed == &scanner->outer;
	scanner->payload_is_tracing = record.type == PF_TRACING_DATA;
	if (record.type == PF_SAMPLE) {
		note_increments(scanner, feed, record.body);
	} else if (record.type == PF_FINISHED_ROUND && scanner->header->attrs.count) {
		finish_round(scanner);
	} else if (is_outer && (record.type == PF_COMPRESSED || record.type == PF_COMPRESSED2)) {
		start_expanding(scanner, record);
	} else if (is_outer && record.type == PF_AUXTRACE) {
		scanner->payload = ut_u64(&record.body);
	} else if (is_outer && record.type == PF_TRACING_DATA) {
		scanner->payload = ((uint64_t)ut_u32(&record.body) + 7) / 8 * 8;
	} else if (!scanner->stream.wants_changes) {
		return;
	} else if (pf_changes_machine(record.type) || record.type == PF_DEFERRED_CHAIN) {
		note_change(scanner, record, feed->position + feed->skipped + offset);
	} else if (pf_is_header_record(record.type)) {
		pf_header_add_record(scanner->header, record);
		scanner->terms = (struct pf_survey_terms){
			scanner->terms.header_changes + 1, pf_is_timed(scanner->header),
			scanner->terms.follows_threads || may_have_switches(scanner->header)};
	} else {
		pf_losses_note(scanner->losses, scanner->header, record, scanner->findings->safe_time);
	}
}

/* SURVEY is of the records that are next in FEED. */
static void take_survey(struct pf_scanner *scanner, struct feed *feed, const struct pf_survey *survey)
{
	struct pf_findings *findings = scanner->findings;
	bool wants_samples = scanner->stream.wants_samples;
	struct ut_cursor noted = ut_cursor(survey->noted.at, survey->noted.count, scanner->header->swap);
	ut_each (note, &survey->notes) {
		struct pf_record record;
		scanner->latest = UT_MAX(scanner->latest, wants_samples ? note->latest : 0);
		if (pf_next_record(&noted, &record))
			note_record(scanner, feed, record, feed->walked + note->offset);
	}
	if (wants_samples) {
		scanner->latest = UT_MAX(scanner->latest, survey->contents.latest);
		pf_widen(&feed->chunk.times, survey->contents);
	}
	findings->first_time = UT_MIN(findings->first_time, survey->samples.earliest);
	pf_widen(&findings->record_times, survey->records);
	findings->has_kernel_samples |= survey->has_kernel_samples;
	findings->has_switch_records |= survey->has_switch_records;
	scanner->terms.follows_threads |= findings->has_switch_records;
	pf_losses_pass(scanner->losses, &survey->last_times);
	findings->walked_bytes += survey->size;
	feed->walked += survey->size;
}

/* Walks on through FEED until a survey ends, at LIMIT at the latest. Returns the rest. */
static struct ut_cursor survey_next(struct pf_scanner *scanner, struct feed *feed, size_t limit)
{
	struct ut_cursor all = ut_cursor(feed->bytes, feed->filled, scanner->header->swap);
	scanner->own.terms = scanner->terms;
	pf_survey(&scanner->own, scanner->header, ut_ahead(all, feed->walked),
		  limit - UT_MIN(limit, feed->walked), nullptr);
	take_survey(scanner, feed, &scanner->own);
	return ut_ahead(all, feed->walked);
}

/* Walks the whole records that start in the first LIMIT bytes of FEED. False if it stopped for another reason
 * than that its bytes ran out. */
static bool walk(struct pf_scanner *scanner, struct feed *feed, size_t limit, bool may_change_header)
{
	struct ut_cursor in = survey_next(scanner, feed, limit);
	for (struct pf_record record; feed->walked < limit && pf_next_record(&in, &record);
	     in = survey_next(scanner, feed, limit)) {
		scanner->awaits_header = pf_is_header_record(record.type) && !may_change_header;
		if (scanner->awaits_header)
			return false;
		if (record.type > UINT16_MAX)
			break;
		note_record(scanner, feed, record, feed->walked);
		feed->walked = (size_t)(in.at - feed->bytes);
		if (feed == &scanner->outer && (scanner->is_expanding || scanner->payload))
			return false;
	}
	if (feed->walked >= limit)
		return false;
	in = ut_ahead(ut_cursor(feed->bytes, feed->filled, in.swap), feed->walked);
	if (ut_left(&in) >= PF_RECORD_HEADER_SIZE &&
	    (ut_u32_at(in, 0) > UINT16_MAX || ut_u16_at(in, 6) < PF_RECORD_HEADER_SIZE))
		scanner->damage = "goes on with something that is not a record";
	return !scanner->damage;
}

/* All compressed records are one zstd stream, and a record inside may span two of them. */
static void expand_some(struct pf_scanner *scanner, bool may_change_header)
{
	struct feed *feed = &scanner->inner;
	if (!walk(scanner, feed, SIZE_MAX, may_change_header))
		return;
	if (!feed->bytes || feed->filled == PF_CHUNK_SIZE)
		close_chunk(scanner, feed);
	ZSTD_outBuffer out = {feed->bytes, PF_CHUNK_SIZE, feed->filled};
	bool has_failed = ZSTD_isError(ZSTD_decompressStream(scanner->zstd, &out, &scanner->packed));
	scanner->scanned += out.pos - feed->filled;
	feed->filled = out.pos;
	if (walk(scanner, feed, SIZE_MAX, may_change_header))
		scanner->is_expanding = scanner->packed.pos < scanner->packed.size || out.pos == out.size;
	if (has_failed)
		scanner->damage = "has damaged compressed data";
}

static void reach(struct pf_scanner *scanner, uint64_t position)
{
	cg_loader_progress(scanner->loader, (size_t)(position - UT_MIN(position, scanner->reached)));
	scanner->reached = UT_MAX(scanner->reached, position);
}

static void refill(struct pf_scanner *scanner)
{
	struct feed *feed = &scanner->outer;
	const struct pf_stream *stream = &scanner->stream;
	close_chunk(scanner, feed);
	uint64_t done = feed->skipped + feed->filled;
	size_t wanted = (size_t)UT_MIN(PF_CHUNK_SIZE - feed->filled, stream->size - done), got;
	if (stream->fd < 0) {
		got = cg_loader_read(scanner->loader, feed->bytes + feed->filled, wanted);
	} else {
		got = ut_read(stream->fd, feed->bytes + feed->filled, wanted,
			      (int64_t)((stream->offset + done) & INT64_MAX));
		if (errno)
			cg_loader_problem(scanner->loader, CG_UNREADABLE_INPUT, stream->path, 1,
					  CG_READ_FAILED, strerror(errno));
		reach(scanner, done + got);
	}
	feed->filled += got;
	scanner->scanned += got;
	scanner->is_at_end = !got;
}

static void skip_payload(struct pf_scanner *scanner)
{
	struct feed *feed = &scanner->outer;
	close_chunk(scanner, feed); /* a chunk holds nothing but records */
	feed->walked = (size_t)UT_MIN(scanner->payload, feed->filled);
	scanner->payload -= feed->walked;
	if (scanner->payload_is_tracing)
		pf_header_add_tracing_data(scanner->header, ut_cursor(feed->bytes, feed->walked, false));
	if (scanner->payload)
		refill(scanner);
	else
		close_chunk(scanner, feed);
}

static uint64_t position_of(const struct pf_scanner *scanner)
{
	return scanner->outer.skipped + scanner->outer.walked;
}

size_t pf_plan_surveys(struct pf_scanner *scanner, size_t most)
{
	/* Compressed records are one stream, which only the scanner can follow. */
	return pf_lookahead_plan(&scanner->ahead, position_of(scanner), scanner->terms,
				 scanner->zstd ? 0 : most);
}

struct pf_extent pf_make_survey(struct pf_scanner *scanner, size_t number, uint8_t *buffer,
				struct pf_sieve *sieve)
{
	const struct pf_stream *stream = &scanner->stream;
	struct pf_survey *survey = &scanner->ahead.planned.at[number];
	pf_survey_piece(survey, scanner->header, stream->fd, stream->offset, stream->size, buffer, sieve);
	return (struct pf_extent){stream->position + survey->start, survey->size};
}

/* Takes the survey that was made ahead from here, or else walks up to the next. */
static void advance(struct pf_scanner *scanner, bool may_change_header)
{
	struct feed *feed = &scanner->outer;
	const struct pf_survey *next =
		pf_lookahead_next(&scanner->ahead, position_of(scanner), scanner->terms);
	if (next && next->start == position_of(scanner)) {
		feed->filled = feed->walked;
		close_chunk(scanner, feed);
		take_survey(scanner, feed, next);
		feed->filled = feed->walked;
		close_chunk(scanner, feed);
		reach(scanner, position_of(scanner));
	} else if (walk(scanner, feed,
			next ? (size_t)UT_MIN(next->start - feed->skipped, SIZE_MAX) : SIZE_MAX,
			may_change_header)) {
		refill(scanner);
	}
}

bool pf_scan(struct pf_scanner *scanner, size_t budget, bool may_change_header, struct pf_findings *findings)
{
	scanner->findings = findings;
	scanner->scanned = 0;
	scanner->awaits_header = false;
	while (scanner->scanned < budget && !scanner->awaits_header && !scanner->damage &&
	       !scanner->is_at_end && !pf_lookahead_is_busy_at(&scanner->ahead, position_of(scanner))) {
		if (scanner->is_expanding)
			expand_some(scanner, may_change_header);
		else if (scanner->payload)
			skip_payload(scanner);
		else
			advance(scanner, may_change_header);
	}
	if (!scanner->damage && !scanner->is_at_end)
		return true;
	close_chunk(scanner, &scanner->outer);
	if (scanner->inner.bytes)
		close_chunk(scanner, &scanner->inner);
	finish_increments(scanner);
	return false;
}
