/* Lost samples, from stats/ and from the logs of operf and oprofiled. */
#include <time.h>

#include "libcg/read/facts.h"
#include "libcg/read/oprofile/oprofile.h"
#include "libutil/file.h"
#include "libutil/text.h"
#include "libutil/walk.h"

enum { UNMAPPED_BY_OPERF, FRAMES_UNMAPPED };

static const struct cause {
	const char *counter;  /* a file in stats/ or in stats/cpuN/ */
	const char *lines[2]; /* what follows `Nr. ` in a log */
	const char *meaning;
} causes[] = {
	[UNMAPPED_BY_OPERF] = {"lost_no_mapping",
			       {"samples lost due to no permanent mapping"},
			       "their address was in no lasting mapping"},
	[FRAMES_UNMAPPED] = {"lost_bt_no_mapping", {"backtraces skipped due to no file mapping"}, nullptr},
	{"lost_records_by_kernel",
	 {"samples lost reported by perf_events kernel"},
	 "the kernel's buffer overflowed; sample less often"},
	{"event_lost_overflow",
	 {"event lost due to buffer overflow", "samples lost due to buffer overflow"},
	 "the event buffer overflowed; raise --buffer-size"},
	{"sample_lost_overflow",
	 {"samples lost cpu buffer overflow"},
	 "a cpu buffer overflowed; raise --cpu-buffer-size"},
	{"sample_lost_no_mapping",
	 {"samples lost due to no mapping", "samples without file mapping"},
	 "their address was in no mapping"},
	{"sample_lost_no_mm",
	 {"samples lost due to no mm", "samples without mm"},
	 "the task had no address space"},
	{"sample_invalid_eip", {"samples lost invalid pc"}, "their pc was invalid"},
	{"lost_kernel",
	 {"lost kernel samples", "modules samples lost"},
	 "their kernel address was in no known image"},
	{"lost_samplefile",
	 {"samples lost due to sample file open failure"},
	 "a sample file could not be opened"},
	{"lost_invalid_domain",
	 {"samples lost due to sample address not in expected range for domain",
	  "lost samples (no kernel/user)"},
	 "their address did not fit the cpu's mode"},
	{"lost_no_app_for_kernel_sample",
	 {"user context kernel samples lost due to no app info available"},
	 "their process was unknown, in the kernel"},
	{"lost_no_app_for_user_sample",
	 {"user samples lost due to no app info available"},
	 "their process was unknown"},
	{"lost_invalid_hypervisor_addr",
	 {"hypervisor samples dropped due to address out-of-range"},
	 "their hypervisor address was out of range"},
};

struct losses {
	uint64_t counted[UT_COUNT(causes)], logged[UT_COUNT(causes)];
	bool has_counter[UT_COUNT(causes)];
	bool is_throttled;
};

static uint64_t read_count(const char *text)
{
	uint64_t count = 0;
	ut_scan_number(&text, 10, &count);
	return count == UINT32_MAX ? 0 : count; /* the daemon's "could not be read" */
}

static void read_counter(void *context, const char *path)
{
	struct losses *losses = context;
	losses->is_throttled |= strstr(path, "/stats/throttled/") != nullptr;
	for (size_t i = 0; i < UT_COUNT(causes); i++) {
		UT_AUTO char *text =
			strcmp(ut_base_name(path), causes[i].counter) != 0 ? nullptr : ut_load(path, nullptr);
		if (text) {
			losses->counted[i] += read_count(text);
			losses->has_counter[i] = true;
		}
	}
}

static char *load_log(const struct op_session *session, const char *name)
{
	UT_AUTO char *path = session->top ? ut_path_in_root(session->top, name) : nullptr;
	return path ? ut_load(path, nullptr) : nullptr;
}

static char *last_occurrence(char *text, const char *wanted)
{
	char *last = nullptr;
	for (char *at = text; at && (at = strstr(at, wanted)); at++)
		last = at;
	return last;
}

/* A log repeats its running totals, so only the last block counts. */
static void read_log(char *log, struct losses *losses)
{
	char *at = last_occurrence(log, "Nr. non-backtrace samples");
	at = at ? at : last_occurrence(log, "Nr. kernel samples");
	char *end = at ? at + strlen(at) : nullptr;
	for (char *line; at && (line = ut_next_line(&at, end));) {
		char *colon = strrchr(line, ':');
		if (!colon || !colon[1] || !ut_starts_with(line, "Nr. "))
			continue;
		*colon = 0;
		for (size_t i = 0; i < UT_COUNT(causes); i++)
			if (!ut_compare_text(line + 4, causes[i].lines[0]) ||
			    !ut_compare_text(line + 4, causes[i].lines[1]))
				losses->logged[i] += read_count(colon + 2);
	}
}

void op_report_losses(struct op_session *session, const char *directory)
{
	struct losses losses = {};
	UT_AUTO char *stats = ut_path_in_root(directory, "stats");
	if (stats)
		ut_walk(stats, true, 1, read_counter, &losses);
	/* A log describes the last run, which is not the run of a saved session. */
	bool is_latest = ut_ends_with(directory, "/current") || ut_ends_with(directory, "/samples");
	bool is_operf = session->files.count && session->files.at[0].contents.version == 0x13;
	UT_AUTO char *log = load_log(session, is_operf ? "samples/operf.log" : "samples/oprofiled.log");
	log = log || is_operf ? log : load_log(session, "oprofiled.log");
	if (is_latest)
		read_log(log, &losses);

	uint64_t lost[UT_COUNT(causes)];
	for (size_t i = 0; i < UT_COUNT(causes); i++)
		lost[i] = losses.has_counter[i] ? losses.counted[i] : losses.logged[i];
	/* operf counts an unmapped frame as an unmapped sample too, although it keeps the sample. */
	if (is_operf)
		lost[UNMAPPED_BY_OPERF] -= UT_MIN(lost[UNMAPPED_BY_OPERF], lost[FRAMES_UNMAPPED]);
	struct cg_loader *loader = session->loader;
	for (size_t i = 0; i < UT_COUNT(causes); i++)
		if (causes[i].meaning)
			cg_loader_loss(loader, CG_ALL_SCOPES, CG_NONE, lost[i], causes[i].meaning);
	if (lost[FRAMES_UNMAPPED])
		cg_loader_problem(loader, CG_SKIPPED_FRAMES, loader->path, lost[FRAMES_UNMAPPED],
				  "frames in no mapping were skipped, so some arcs are false; build with "
				  "-fno-omit-frame-pointer");
	if (losses.is_throttled)
		cg_loader_problem(loader, CG_THROTTLED, loader->path, 1,
				  "the kernel throttled the event; sample less often");
}

uint64_t op_last_stop(const struct op_session *session)
{
	static const char label[] = "Profiling stopped at ";
	UT_AUTO char *log = load_log(session, "samples/operf.log");
	const char *line = last_occurrence(log, label);
	struct tm stop = {.tm_isdst = -1};
	if (!line || !strptime(line + strlen(label), "%a %b %d %T %Y", &stop))
		return 0;
	time_t seconds = mktime(&stop);
	return seconds > 0 ? (uint64_t)seconds : 0;
}
