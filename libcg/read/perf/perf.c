/* Reads perf.data: files, pipe streams and --threads directories.
 *
 * The work goes in turns. Between turns one thread brings the machine up to the time until which it
 * is known. In a turn, one thread scans on while the others survey the pieces ahead of it, and decode the
 * chunks up to that time. */
#include <errno.h>
#include <unistd.h>

#include "libcg/model/event_names.h"
#include "libcg/read/facts.h"
#include "libcg/read/perf/drafts.h"
#include "libcg/read/perf/mappings.h"
#include "libcg/read/perf/registers.h"
#include "libcg/read/perf/samplers.h"
#include "libcg/read/perf/scales.h"
#include "libcg/read/perf/waits/waits.h"
#include "libutil/file.h"
#include "libutil/parallel.h"
#include "libutil/sort.h"
#include "libutil/text.h"

/* These do not follow the number of threads, so that even records which break perf's rounds give one result.
 */
enum { CHUNKS_A_TURN = 128, CHUNKS_IN_MEMORY_A_TURN = 48, BYTES_BEFORE_DECODING = 16 << 20 };

struct reader {
	struct cg_loader *loader;
	unsigned jobs;
	bool is_directory;
	struct pf_recording recording;
	struct pf_decoder *decoders;
	struct pf_losses losses;
	struct pf_findings findings;
	struct pf_waits waits;
	struct pf_drafts drafts;
	uint64_t whole_until; /* as far as the rounds tell */
	uint64_t damaged_records;
	bool has_chunks_in_memory; /* which cannot wait until all mappings are known */

	/* Of the turn. */
	struct pf_scanner *scanner;
	bool scans;
	size_t budget, surveys;
	UT_VECTOR(struct pf_chunk) due;
};

static void add_deferred_chain(struct reader *reader, const struct pf_change *change)
{
	struct ut_cursor in = change->record.body;
	uint64_t cookie = ut_u64(&in), count = ut_u64(&in);
	uint32_t tid = pf_parse_trailer(&reader->recording.header, &change->record.body).tid;
	struct pf_deferred_chain *chain = ut_map_put(&reader->recording.deferred, {cookie, tid});
	free(chain->allocation);
	chain->allocation = (void *)change->record.body.at;
	chain->time = change->time;
	chain->entries = ut_slice(&in, UT_MIN(count, ut_left(&in) / 8) * 8);
}

/* A chain serves only samples that are older than it. */
static void drop_deferred_chains(struct reader *reader, uint64_t before)
{
	pf_deferred_chains old = reader->recording.deferred;
	reader->recording.deferred = (pf_deferred_chains){};
	ut_each (chain, &old) {
		if (chain->time < before)
			free(chain->allocation);
		else
			*ut_map_put(&reader->recording.deferred, chain->key) = *chain;
	}
	ut_map_free(&old);
}

static void apply_changes(struct reader *reader)
{
	struct pf_findings *findings = &reader->findings;
	struct pf_machine *machine = &reader->recording.machine;
	ut_sort_keyed(&findings->changes);
	size_t kept = 0;
	ut_each (change, &findings->changes) {
		if (change->record.type == PF_DEFERRED_CHAIN) {
			add_deferred_chain(reader, change);
		} else if (change->time <= findings->safe_time) {
			reader->damaged_records += !pf_machine_apply(
				machine, change->record, (struct pf_moment){change->time, change->position});
			free((void *)change->record.body.at);
		} else {
			findings->changes.at[kept++] = *change;
		}
	}
	findings->changes.count = kept;
	pf_machine_ready(machine);
	pf_drafts_revise(&reader->drafts, &machine->remapped);
	machine->remapped = (struct pf_process_set){};
}

static void name_events(struct reader *reader)
{
	struct pf_header *header = &reader->recording.header;
	struct ut_pool seen = {};
	ut_each (attr, &header->attrs) {
		UT_AUTO char *recorded = attr->name ? ut_strdup(attr->name) : pf_attr_default_name(attr);
		UT_AUTO char *name = cg_event_for_all_cores(recorded);
		/* One name twice is two events, unless it was made up for the two PMUs of a hybrid CPU. */
		UT_AUTO char *identity =
			ut_format("%s %llx", recorded, attr->name ? 0 : (unsigned long long)attr->config);
		uint32_t earlier = ut_pool_put(&seen, identity, strlen(identity))->value++;
		if (earlier)
			ut_append(&name, "#%u", earlier + 1);
		struct cg_scale scale = pf_is_clock(attr) ? (struct cg_scale){CG_IN_NANOSECONDS, true}
							  : pf_scale_of(recorded);
		if (attr->event == CG_NONE)
			attr->event = cg_loader_event(
				reader->loader,
				(struct cg_event_facts){name, (uint64_t)(attr - header->attrs.at), scale});
		reader->loader->input->has_call_chains |=
			pf_has_stacks(attr) || attr->branch_type & PF_BRANCH_CALL_STACK;
		reader->loader->input->has_time |= attr->fields & PF_TIME;
	}
	ut_pool_free(&seen);
}

/* Does decoding depend on what the scanner may yet find, whatever the rounds say? */
static bool must_wait(const struct reader *reader)
{
	const struct pf_recording *recording = &reader->recording;
	if (!reader->scanner)
		return false;
	bool must =
		recording->machine.has_moved_files && !reader->is_directory && !reader->has_chunks_in_memory;
	/* A runtime's files are whole only once the live stream has ended. */
	must |= recording->machine.generated.is_read_early && recording->header.is_stream &&
		!reader->loader->is_seekable;
	must |= pf_runs_backwards(&recording->header);
	/* What the recording holds, and when it starts, is judged from its opening. */
	return must || reader->findings.walked_bytes < BYTES_BEFORE_DECODING;
}

/* Moves the chunks that can be decoded, up to LIMIT, to `due`. Returns the earliest time of any chunk. */
static uint64_t take_due_chunks(struct reader *reader, size_t limit)
{
	struct pf_findings *findings = &reader->findings;
	uint64_t earliest = findings->safe_time;
	size_t kept = 0;
	ut_each (chunk, &findings->chunks) {
		earliest = UT_MIN(earliest, chunk->times.earliest);
		reader->has_chunks_in_memory |= chunk->bytes != nullptr;
		if (must_wait(reader) || chunk->times.latest > findings->safe_time ||
		    reader->due.count >= limit) {
			findings->chunks.at[kept++] = *chunk;
			continue;
		}
		chunk->is_decoded = pf_drafts_accept(&reader->drafts, chunk);
		ut_push(&reader->due, *chunk);
	}
	findings->chunks.count = kept;
	return earliest;
}

static bool may_draft(const struct reader *reader)
{
	ut_each (attr, &reader->recording.header.attrs)
		if (!attr->is_unwanted)
			return false;
	return pf_has_steps(&reader->recording.wait_plan) && !reader->is_directory && !must_wait(reader);
}

static void collect(struct reader *reader)
{
	for (unsigned i = 0; i < reader->jobs; i++) {
		pf_decode_waiting(&reader->decoders[i]);
		pf_waits_take(&reader->waits, &reader->decoders[i]);
	}
}

/* A wait without a stack has no frame at all. */
static bool will_name_kernel(const struct reader *reader)
{
	bool has_frames = false;
	ut_each (attr, &reader->recording.header.attrs)
		has_frames |= pf_has_stacks(attr);
	ut_each (scope, &reader->loader->scopes)
		has_frames |= !scope->event || !cg_is_event_name(scope->event, CG_OFF_CPU);
	return has_frames && reader->findings.has_kernel_samples && reader->recording.machine.kernel_size;
}

static size_t chunks_of_turn(const struct reader *reader)
{
	return reader->has_chunks_in_memory ? CHUNKS_IN_MEMORY_A_TURN : CHUNKS_A_TURN;
}

static void prepare_turn(struct reader *reader)
{
	struct pf_recording *recording = &reader->recording;
	apply_changes(reader);
	if (!may_draft(reader))
		pf_drafts_clear(&reader->drafts);
	/* Decoding may catch up with the scanner. */
	uint64_t earliest =
		take_due_chunks(reader, reader->scanner ? chunks_of_turn(reader) * 3 / 2 : SIZE_MAX);
	if (will_name_kernel(reader))
		cg_loader_prefetch(reader->loader, recording->machine.kernel);
	if (!reader->due.count && !may_draft(reader))
		return;
	name_events(reader);
	pf_read_dumps(&recording->machine.generated, &recording->header, reader->loader);
	recording->is_timed = pf_is_timed(&recording->header);
	recording->native = pf_native_machine(&recording->header);
	if (!recording->first_time && reader->findings.first_time != UINT64_MAX)
		recording->first_time = reader->findings.first_time;
	pf_waits_plan(&reader->waits);
	/* A directory's files come one after the other; and the last rounds may prove not to be whole. */
	pf_waits_advance(&reader->waits, reader->is_directory ? 0 : UT_MIN(earliest, reader->whole_until));
	collect(reader);
	if (!reader->is_directory) /* whose files are decoded one after the other */
		drop_deferred_chains(reader, earliest);
}

static void run_task(void *context, size_t task, unsigned worker)
{
	struct reader *reader = context;
	if (reader->scanner && !task--) {
		reader->scans = pf_scan(reader->scanner, reader->budget,
					!reader->due.count && !reader->surveys, &reader->findings);
		return;
	}
	if (pf_has_steps(&reader->recording.wait_plan) && !task--) {
		pf_waits_replay(&reader->waits);
		return;
	}
	/* These are the shortest, so they fill the end of the turn. */
	if (task >= reader->due.count) {
		pf_drafts_survey(&reader->drafts, reader->scanner, task - reader->due.count,
				 &reader->decoders[worker]);
		return;
	}
	struct pf_chunk *chunk = &reader->due.at[task];
	if (!chunk->is_decoded)
		pf_decode_chunk(&reader->decoders[worker], chunk);
	free(chunk->bytes);
	free(chunk->increments.at);
}

static void take_turn(struct reader *reader)
{
	ut_parallel(reader->jobs,
		    reader->due.count + reader->surveys + (reader->scanner != nullptr) +
			    pf_has_steps(&reader->recording.wait_plan),
		    run_task, reader);
	reader->due.count = reader->surveys = 0;
}

static void read_stream(struct reader *reader, struct pf_stream stream)
{
	reader->scanner =
		pf_scanner_create(&reader->recording.header, reader->loader, stream, &reader->losses);
	/* The first turn is for the records that complete the header. */
	reader->budget = PF_CHUNK_SIZE + 1;
	for (take_turn(reader); reader->scans; take_turn(reader)) {
		bool awaits_header = pf_scanner_awaits_header(reader->scanner);
		if (awaits_header)
			pf_drafts_clear(&reader->drafts);
		else
			prepare_turn(reader);
		reader->budget = chunks_of_turn(reader) * PF_CHUNK_SIZE;
		reader->surveys =
			pf_plan_surveys(reader->scanner, awaits_header ? 0 : chunks_of_turn(reader));
		pf_drafts_plan(&reader->drafts, may_draft(reader) ? reader->surveys : 0,
			       reader->findings.chunks.count ? reader->findings.chunks.at->position : 0);
	}
	pf_scanner_destroy(reader->scanner);
	reader->scanner = nullptr;
}

/* No change can come any more, so all that is left can be decoded. */
static void catch_up(struct reader *reader)
{
	reader->whole_until = UT_MIN(reader->whole_until, reader->findings.safe_time);
	reader->findings.safe_time = UINT64_MAX;
	prepare_turn(reader);
	if (!reader->has_chunks_in_memory)
		pf_machine_compare_files(&reader->recording.machine);
	take_turn(reader);
}

static struct pf_stream main_stream(struct reader *reader)
{
	const struct pf_header *header = &reader->recording.header;
	struct cg_loader *loader = reader->loader;
	char skipped[16];
	if (!loader->is_seekable)
		cg_loader_read(loader, skipped, sizeof(skipped));
	return (struct pf_stream){.path = loader->path,
				  .fd = loader->is_seekable ? loader->fd : -1,
				  .offset = header->data_offset,
				  .size = header->data_size ? header->data_size : UINT64_MAX,
				  .has_rounds = true,
				  .wants_changes = true,
				  .wants_samples = true};
}

static int is_thread_file(const struct dirent *entry)
{
	uint64_t number;
	return ut_starts_with(entry->d_name, "data.") &&
	       ut_parse_number(entry->d_name + strlen("data."), 10, &number);
}

/* The files have no rounds, and a sample's mapping may be in any of them; so all their changes are
 * read first, and then their samples. */
static void read_directory(struct reader *reader, const char *directory)
{
	struct dirent **entries = nullptr;
	int count = scandir(directory, &entries, is_thread_file, versionsort);
	for (int pass = 0; pass < 2; pass++) {
		struct pf_stream stream = main_stream(reader);
		stream.has_rounds = false;
		stream.wants_changes = !pass;
		stream.wants_samples = pass;
		read_stream(reader, stream);
		if (pass)
			catch_up(reader);
		for (int i = 0; i < count; i++) {
			UT_AUTO char *path = ut_format("%s/%s", directory, entries[i]->d_name);
			struct stat status;
			UT_AUTO_FD int fd = ut_open_regular(path, &status);
			if (fd < 0 && pass)
				cg_loader_problem(reader->loader, CG_UNREADABLE_INPUT, path, 1,
						  "%s; its samples are lost", ut_file_failure(errno));
			if (fd < 0)
				continue;
			read_stream(reader, (struct pf_stream){path, fd, 0, UINT64_MAX,
							       (uint64_t)(i + 1) << 48, false, !pass, pass});
			if (pass)
				catch_up(reader);
		}
		catch_up(reader);
	}
	while (count > 0)
		free(entries[--count]);
	free(entries);
}

static void report_problems(struct reader *reader)
{
	const char *path = reader->loader->path;
	const struct pf_header *header = &reader->recording.header;
	const struct pf_losses *losses = &reader->losses;
	uint64_t unread = 0;
	for (unsigned i = 0; i < reader->jobs; i++) {
		reader->damaged_records += reader->decoders[i].damaged_samples;
		unread += reader->decoders[i].unread_bytes;
		reader->loader->input->longest_chain =
			UT_MAX(reader->loader->input->longest_chain, reader->decoders[i].longest_chain);
	}
	pf_losses_report(losses, header, reader->loader, reader->recording.first_time);
	const struct {
		uint64_t count;
		enum cg_problem_kind kind;
		const char *message;
	} problems[] = {
		{losses->throttled, CG_THROTTLED,
		 "the kernel throttled the sampling; record with a lower -F"},
		{losses->unknown_records, CG_UNKNOWN_RECORDS, "records of unknown types were skipped"},
		{reader->damaged_records, CG_DAMAGED_RECORDS,
		 "records that do not fit their event were skipped"},
		{unread > 0, CG_DAMAGED_INPUT,
		 "the file shrank or changed while it was read, and some samples are lost"},
		{!header->is_stream && !header->data_size, CG_UNFINISHED_INPUT,
		 "perf was killed or is still running; all whole records are used, but build ids and event "
		 "names are missing"},
		{header->lacks_features, CG_TRUNCATED_INPUT,
		 "the end of the file is missing, with build ids and event names"},
	};
	for (size_t i = 0; i < UT_COUNT(problems); i++)
		if (problems[i].count)
			cg_loader_problem(reader->loader, problems[i].kind, path, problems[i].count, "%s",
					  problems[i].message);
}

static bool has_whole_end(const struct reader *reader)
{
	const struct pf_header *header = &reader->recording.header;
	return !reader->findings.is_cut && (header->is_stream || header->data_size) &&
	       !pf_losses_reach_the_end(&reader->losses);
}

static void note_duration(const struct reader *reader)
{
	uint64_t first = reader->findings.record_times.earliest;
	reader->loader->input->duration = cg_elapsed(first, reader->findings.record_times.latest);
	reader->loader->input->lead =
		UT_MIN(cg_elapsed(first, reader->recording.first_time), reader->loader->input->duration);
}

static char *describe_format(const struct pf_header *header, bool is_directory)
{
	const char *form = header->is_stream ? "pipe stream" : "file";
	char *text = ut_format("perf.data %s, %s-endian", is_directory ? "directory" : form,
			       header->swap != UT_HOST_BIG_ENDIAN ? "big" : "little");
	const char *facts[][2] = {
		{"perf version ", header->version}, {"", header->arch}, {"Linux ", header->release}};
	for (size_t i = 0; i < UT_COUNT(facts); i++)
		if (facts[i][1])
			ut_append(&text, ", %s%s", facts[i][0], facts[i][1]);
	return text;
}

static void free_decoder(void *decoders, size_t task, unsigned)
{
	pf_decoder_free((struct pf_decoder *)decoders + task);
}

/* DIRECTORY is nullptr unless LOADER is the file `data` in one. */
static bool read_recording(struct cg_loader *loader, const char *directory, struct ut_error *error)
{
	struct reader reader = {.loader = loader,
				.jobs = loader->profile->options.jobs,
				.is_directory = directory,
				.whole_until = UINT64_MAX,
				.findings = {.first_time = UINT64_MAX, .record_times = PF_NO_TIMES}};
	struct pf_recording *recording = &reader.recording;
	reader.waits = (struct pf_waits){recording, &reader.findings, &reader.losses};
	struct sym_catalog *catalog = cg_profile_catalog(loader->profile, nullptr, error);
	bool ok = catalog && pf_header_read(&recording->header, loader, error);
	if (ok) {
		pf_machine_init(&recording->machine, &recording->header, loader, catalog);
		UT_AUTO char *kallsyms =
			directory ? ut_path_in_root(directory, "kcore_dir/kallsyms") : nullptr;
		if (kallsyms && !access(kallsyms, F_OK)) /* from perf record --kcore */
			recording->machine.kernel_record.detail =
				ut_intern(&recording->header.strings, kallsyms);
		reader.decoders = ut_alloc_lines(reader.jobs, sizeof(*reader.decoders));
		for (unsigned i = 0; i < reader.jobs; i++)
			pf_decoder_init(&reader.decoders[i], recording, &loader->profile->shards[i]);
		if (directory)
			read_directory(&reader, directory);
		else
			read_stream(&reader, main_stream(&reader));
		catch_up(&reader);
		pf_drafts_clear(&reader.drafts);
		recording->is_complete = true;
		collect(&reader);
		for (unsigned i = 0; i < reader.jobs; i++)
			pf_count_unwanted(&reader.decoders[i]);
		pf_waits_finish(&reader.waits, has_whole_end(&reader) ? UINT64_MAX : reader.whole_until);
		pf_machine_compare_files(&recording->machine);
		report_problems(&reader);
		note_duration(&reader);
		loader->input->format = describe_format(&recording->header, directory);
		ut_parallel(reader.jobs, reader.jobs, free_decoder, reader.decoders);
		pf_machine_free(&recording->machine);
	}
	ut_each (chain, &recording->deferred)
		free(chain->allocation);
	ut_map_free(&recording->deferred);
	pf_header_free(&recording->header);
	free(reader.decoders);
	pf_losses_free(&reader.losses);
	free(reader.due.at);
	free(reader.findings.chunks.at);
	free(reader.findings.changes.at);
	return ok;
}

static bool has_magic(const struct cg_loader *loader)
{
	static const char *const magics[] = {"PERFILE2", "2ELIFREP", "PERFFILE", "ELIFFREP"};
	for (size_t i = 0; loader->head.count >= 8 && i < UT_COUNT(magics); i++)
		if (!memcmp(loader->head.at, magics[i], 8))
			return true;
	return false;
}

/* Opens the file `data` of a directory. The caller closes *DATA in any case. */
static bool open_data_file(const struct cg_loader *directory, struct cg_loader *data)
{
	UT_AUTO char *path = ut_format("%s/data", directory->path);
	*data = *directory;
	return cg_loader_open_file(data, path) && (has_magic(data) || !data->size);
}

static bool recognises(const struct cg_loader *loader)
{
	if (loader->fd >= 0)
		return has_magic(loader);
	struct cg_loader data;
	bool is_perf = open_data_file(loader, &data);
	cg_loader_close(&data);
	return is_perf;
}

static bool read_perf(struct cg_loader *loader, struct ut_error *error)
{
	if (loader->fd >= 0)
		return read_recording(loader, nullptr, error);
	struct cg_loader data;
	bool ok;
	if (!open_data_file(loader, &data))
		ok = ut_fail(error, "%s/data: it vanished while it was read", loader->path);
	else if (!data.size)
		ok = ut_fail(error, "%s/data: it is empty; record the profile again", loader->path);
	else
		ok = read_recording(&data, loader->path, error);
	cg_loader_close(&data);
	return ok;
}

const struct cg_format cg_perf_format = {recognises, read_perf};
