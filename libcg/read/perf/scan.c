#include "libcg/read/perf/scan.h"

#include <errno.h>
#include <zstd.h>

#include "libcg/read/facts.h"
#include "libcg/read/perf/counters.h"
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
	struct pf_chunk chunk; /* the walked records; no samples while `earliest` > `latest` */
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
	bool follows_threads; /* since there may be switches */
	bool payload_is_tracing;
	bool is_timed, awaits_header, is_at_end;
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
			  .chunk.earliest = UINT64_MAX},
		.inner = {.position = stream.position | (uint64_t)1 << 63, .chunk.earliest = UINT64_MAX},
		.is_timed = pf_is_timed(header),
		.follows_threads = may_have_switches(header),
	};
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
	bool has_samples = chunk.earliest <= chunk.latest, gives_buffer = has_samples && !feed->can_reread;
	if (!old || gives_buffer)
		feed->bytes = ut_resize(NULL, PF_CHUNK_SIZE, 1);
	if (old)
		memmove(feed->bytes, old + feed->walked, feed->filled - feed->walked);
	if (has_samples) {
		chunk.bytes = gives_buffer ? ut_resize(old, feed->walked, 1) : NULL;
		chunk.fd = scanner->stream.fd;
		chunk.offset = scanner->stream.offset + feed->skipped;
		chunk.position = feed->position + feed->skipped;
		chunk.size = feed->walked;
		ut_push(&scanner->findings->chunks, chunk);
	}
	feed->skipped += feed->walked;
	feed->filled -= feed->walked;
	feed->walked = 0;
	feed->chunk = (struct pf_chunk){.earliest = UINT64_MAX};
}

bool pf_runs_backwards(const struct pf_header *header)
{
	ut_each (attr, &header->attrs)
		if (pf_has_flag(attr, PF_WRITE_BACKWARD))
			return true;
	return false;
}

/* A sample's weight depends on the one before; this is the only pass that sees them all. */
static void note_increments(struct pf_scanner *scanner, struct feed *feed, const struct pf_attr *attr,
			    struct ut_cursor body)
{
	struct pf_sample sample;
	if (pf_parse_sample(attr, &body, &sample))
		pf_counters_read(&scanner->counters, &sample,
				 !scanner->is_timed || !pf_runs_backwards(scanner->header),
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

static inline void note_time(struct pf_findings *findings, uint64_t time)
{
	if (!pf_is_real_time(time))
		return;
	findings->first_record_time = UT_MIN(findings->first_record_time, time);
	findings->last_record_time = UT_MAX(findings->last_record_time, time);
}

/* Has the chunk decoded. */
static inline void note_content(struct pf_scanner *scanner, struct feed *feed, uint64_t time)
{
	scanner->latest = UT_MAX(scanner->latest, time);
	feed->chunk.earliest = UT_MIN(feed->chunk.earliest, time);
	feed->chunk.latest = UT_MAX(feed->chunk.latest, time);
}

/* What a run of samples tells. It stays in registers until the run ends. */
struct tally {
	uint64_t earliest, latest; /* of the real times */
	bool has_kernel;
};

static void note_sample_time(struct pf_scanner *scanner, struct feed *feed, uint64_t time)
{
	note_time(scanner->findings, time);
	if (pf_is_real_time(time))
		scanner->findings->first_time = UT_MIN(scanner->findings->first_time, time);
	if (scanner->stream.wants_samples)
		note_content(scanner, feed, scanner->is_timed ? time : 0);
}

static PF_ALWAYS_INLINE void note_sample(struct pf_scanner *scanner, struct feed *feed,
					 const struct pf_record *record, struct tally *tally)
{
	const struct pf_attr *attr = pf_attr_of_sample(scanner->header, &record->body);
	tally->has_kernel |= (record->misc & PF_MISC_MODE) == PF_KERNEL;
	if (PF_SELDOM(!attr)) {
		note_sample_time(scanner, feed, 0);
		return;
	}
	uint64_t time = ut_u64_or(&record->body, attr->head.time, 0);
	if (PF_USUALLY(pf_is_real_time(time))) {
		tally->earliest = UT_MIN(tally->earliest, time);
		tally->latest = UT_MAX(tally->latest, time);
	} else {
		note_sample_time(scanner, feed, time);
	}
	if (PF_USUALLY(scanner->follows_threads))
		pf_losses_pass(scanner->losses, ut_u32_or(&record->body, attr->head.cpu, CG_NONE), time);
	if (PF_SELDOM(attr->fields & PF_READ) && scanner->stream.wants_samples)
		note_increments(scanner, feed, attr, record->body);
}

static void note_change(struct pf_scanner *scanner, struct pf_record record, uint64_t position)
{
	uint64_t time = pf_parse_trailer(scanner->header, &record.body).time;
	time = scanner->is_timed && time != UINT64_MAX ? time : 0;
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

static PF_ALWAYS_INLINE void note_timed(struct pf_scanner *scanner, struct feed *feed,
					const struct pf_record *record)
{
	struct pf_trailer trailer = pf_parse_trailer(scanner->header, &record->body);
	note_time(scanner->findings, trailer.time);
	scanner->findings->has_switch_records |= pf_is_switch(record->type);
	scanner->follows_threads |= scanner->findings->has_switch_records;
	if (!scanner->follows_threads || !pf_is_of_thread_life(record->type) ||
	    !pf_is_real_time(trailer.time))
		return;
	pf_losses_pass(scanner->losses, pf_buffer_of(scanner->header, trailer), trailer.time);
	if (scanner->stream.wants_samples)
		note_content(scanner, feed, trailer.time);
}

static void __attribute__((noinline))
note_other(struct pf_scanner *scanner, struct feed *feed, struct pf_record record)
{
	bool is_outer = feed == &scanner->outer;
	scanner->payload_is_tracing = record.type == PF_TRACING_DATA;
	if (record.type == PF_FINISHED_ROUND && scanner->header->attrs.count) {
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
		note_change(scanner, record, feed->position + feed->skipped + feed->walked);
	} else if (pf_is_header_record(record.type)) {
		pf_header_add_record(scanner->header, record);
		scanner->is_timed = pf_is_timed(scanner->header);
		scanner->follows_threads |= may_have_switches(scanner->header);
	} else {
		pf_losses_note(scanner->losses, scanner->header, record, scanner->findings->safe_time);
	}
}

/* Walks the samples and switches, which are nearly all records, up to any other. */
static PF_ALWAYS_INLINE void walk_usual(struct pf_scanner *scanner, struct feed *feed, bool swap)
{
	struct ut_cursor in = {feed->bytes + feed->walked, feed->bytes + feed->filled, swap};
	struct tally tally = {UINT64_MAX};
	const uint8_t *walked = in.at;
	for (struct pf_record record; pf_next_record(&in, &record); walked = in.at) {
		if (PF_USUALLY(record.type == PF_SAMPLE))
			note_sample(scanner, feed, &record, &tally);
		else if (!pf_is_switch(record.type))
			break;
		else if (scanner->is_timed)
			note_timed(scanner, feed, &record);
	}
	feed->walked = (size_t)(walked - feed->bytes);
	scanner->findings->has_kernel_samples |= tally.has_kernel;
	if (tally.latest) {
		note_sample_time(scanner, feed, tally.earliest);
		note_sample_time(scanner, feed, tally.latest);
	}
}

/* walk_usual(), and returns the rest of FEED. As a constant, the byte order is not tested for each field. */
static struct ut_cursor __attribute__((noinline)) pass_usual(struct pf_scanner *scanner, struct feed *feed)
{
	if (feed->bytes && scanner->header->swap)
		walk_usual(scanner, feed, true);
	else if (feed->bytes)
		walk_usual(scanner, feed, false);
	return ut_ahead(ut_cursor(feed->bytes, feed->filled, scanner->header->swap), feed->walked);
}

/* Walks the whole records of FEED. False if it stopped for another reason than their running out. */
static bool walk(struct pf_scanner *scanner, struct feed *feed, bool may_change_header)
{
	struct ut_cursor in = pass_usual(scanner, feed);
	for (struct pf_record record; pf_next_record(&in, &record); in = pass_usual(scanner, feed)) {
		if (record.type && record.type <= PF_LAST_KERNEL_TYPE && scanner->is_timed)
			note_timed(scanner, feed, &record);
		scanner->awaits_header = pf_is_header_record(record.type) && !may_change_header;
		if (scanner->awaits_header)
			return false;
		if (record.type > UINT16_MAX)
			break;
		note_other(scanner, feed, record);
		feed->walked = (size_t)(in.at - feed->bytes);
		if (feed == &scanner->outer && (scanner->is_expanding || scanner->payload))
			return false;
	}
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
	if (!walk(scanner, feed, may_change_header))
		return;
	if (!feed->bytes || feed->filled == PF_CHUNK_SIZE)
		close_chunk(scanner, feed);
	ZSTD_outBuffer out = {feed->bytes, PF_CHUNK_SIZE, feed->filled};
	bool has_failed = ZSTD_isError(ZSTD_decompressStream(scanner->zstd, &out, &scanner->packed));
	scanner->scanned += out.pos - feed->filled;
	feed->filled = out.pos;
	if (walk(scanner, feed, may_change_header))
		scanner->is_expanding = scanner->packed.pos < scanner->packed.size || out.pos == out.size;
	if (has_failed)
		scanner->damage = "has damaged compressed data";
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
		cg_loader_progress(scanner->loader, got);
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

bool pf_scan(struct pf_scanner *scanner, size_t budget, bool may_change_header, struct pf_findings *findings)
{
	scanner->findings = findings;
	scanner->scanned = 0;
	scanner->awaits_header = false;
	while (scanner->scanned < budget && !scanner->awaits_header && !scanner->damage &&
	       !scanner->is_at_end) {
		if (scanner->is_expanding)
			expand_some(scanner, may_change_header);
		else if (scanner->payload)
			skip_payload(scanner);
		else if (walk(scanner, &scanner->outer, may_change_header))
			refill(scanner);
	}
	if (!scanner->damage && !scanner->is_at_end)
		return true;
	close_chunk(scanner, &scanner->outer);
	if (scanner->inner.bytes)
		close_chunk(scanner, &scanner->inner);
	finish_increments(scanner);
	return false;
}
