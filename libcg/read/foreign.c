#include "libcg/read/foreign.h"

#include <fnmatch.h>

#include "libutil/text.h"

#define VIA_PPROF "convert it with `go tool pprof -proto PROGRAM FILE >out.pb.gz`"
#define UNPACK "unpack it first; give the directory of a `perf archive` bundle with --image-path"
#define BYTES(text) text, sizeof(text) - 1

static const struct {
	const char *magic;
	size_t size;
	struct cg_foreign is;
} by_magic[] = {
	/* The words 0, 3 and 0, in each size and byte order. */
	{BYTES("\0\0\0\0\0\0\0\0\3\0\0\0\0\0\0\0\0\0\0\0"), {"a CPU profile of gperftools", VIA_PPROF}},
	{BYTES("\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\3\0\0\0\0"), {"a CPU profile of gperftools", VIA_PPROF}},
	{BYTES("\0\0\0\0\3\0\0\0\0\0\0\0"), {"a CPU profile of gperftools", VIA_PPROF}},
	{BYTES("\0\0\0\0\0\0\0\3\0\0\0\0"), {"a CPU profile of gperftools", VIA_PPROF}},
	{BYTES("heap profile: "), {"a heap profile in pprof's old text form", VIA_PPROF}},
	{BYTES("heap_v2/"),
	 {"a heap profile of jemalloc", "convert it with `jeprof --collapsed PROGRAM FILE`"}},
	{BYTES("FLR\0"),
	 {"a recording of Java's Flight Recorder",
	  "convert it with async-profiler's `jfrconv -o collapsed`"}},
	{BYTES("gmon\1\0\0\0"), {"a gmon.out, which has no stacks", "read it with gprof"}},
	{BYTES("gmon\0\0\0\1"), {"a gmon.out, which has no stacks", "read it with gprof"}},
	{BYTES("DTiJ"),
	 {"a JIT compiler's dump, which has no samples", "give the recording that was made with it"}},
	{BYTES("DAE\n"), {"a single OProfile sample file", "give its session directory"}},
	{BYTES("BZh9"), {"a bzip2 file", UNPACK}},
	{BYTES("PK\3\4"), {"a zip archive", UNPACK}},
	{BYTES("\4\x22\x4d\x18"), {"an lz4 file", UNPACK}},
};

/* Each glob fits a whole line that no form of text that we read has. */
static const struct {
	const char *glob;
	struct cg_foreign is;
} by_line[] = {
	{"CPU *ID *FUNCTION:NAME", {"DTrace's output", "convert it with FlameGraph's stackcollapse.pl"}},
	{"              [! ]*`*", {"DTrace's output", "convert it with FlameGraph's stackcollapse.pl"}},
	{"@(goroutine|threadcreate) profile: total +([0-9])", {"a profile in Go's text form", VIA_PPROF}},
	{"--- @(contention|mutex|threadz|heapz|contentionz)*",
	 {"a profile in pprof's old text form", VIA_PPROF}},
	{"# @(Overhead|Children)  *",
	 {"the output of `perf report`", "give perf.data itself, or the output of `perf script`"}},
	{"@(# callgrind format|creator: callgrind*)",
	 {"a callgrind file, which has no stacks", "read it with KCachegrind or callgrind_annotate"}},
	{"Analysis of sampling *",
	 {"the output of macOS's sample", "convert it with FlameGraph's stackcollapse-sample.awk"}},
	{"{?(\"*\":*)",
	 {"JSON, such as Chrome's and Firefox's profilers write", "export it as pprof or folded stacks"}},
};

const struct cg_foreign *cg_foreign_kind(const ut_bytes *head)
{
	enum { LINES_TESTED = 20, LONGEST_TESTED = 120, TAR_MAGIC_AT = 257 };
	static const struct cg_foreign tar = {"a tar archive", UNPACK};
	for (size_t i = 0; i < UT_COUNT(by_magic); i++)
		if (head->count >= by_magic[i].size && !memcmp(head->at, by_magic[i].magic, by_magic[i].size))
			return &by_magic[i].is;
	if (head->count > TAR_MAGIC_AT && ut_starts_with((const char *)head->at + TAR_MAGIC_AT, "ustar") &&
	    strlen((const char *)head->at) < TAR_MAGIC_AT)
		return &tar;
	UT_AUTO char *copy = ut_copy(head->at, head->count);
	char *at = copy, *end = copy + strlen(copy), *line;
	for (size_t number = 0; number < LINES_TESTED && (line = ut_next_line(&at, end)); number++) {
		line[strnlen(line, LONGEST_TESTED)] = 0;
		for (size_t i = 0; i < UT_COUNT(by_line); i++)
			if (!fnmatch(by_line[i].glob, line, FNM_EXTMATCH))
				return &by_line[i].is;
	}
	return nullptr;
}
