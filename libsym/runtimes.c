#include "libsym/runtimes.h"

#include <fnmatch.h>

#include "libutil/text.h"

enum sym_runtime sym_runtime_named(const char *name)
{
	static const struct {
		const char *glob;
		enum sym_runtime runtime;
	} files[] = {
		{"@(node|nodejs|libnode.so*)", SYM_NODE},
		{"@(java|libjvm.so)", SYM_JVM},
		{"?(lib)python@(2*|3.[0-9]|3.1[01])?([a-z])?(.so*)", SYM_OLD_PYTHON},
		{"?(lib)python?(3|3.+([0-9])*([a-z]))?(.so*)", SYM_PYTHON},
	};
	for (size_t i = 0; i < UT_COUNT(files); i++)
		if (!fnmatch(files[i].glob, name, FNM_EXTMATCH))
			return files[i].runtime;
	return SYM_NO_RUNTIME;
}

#define RECORD "record with `perf record -k mono --call-graph dwarf,32768 "

const char *sym_runtime_advice(enum sym_runtime runtime)
{
	static const char *const advice[SYM_RUNTIME_COUNT] = {
		[SYM_NODE] = ("node wrote no names for its code; " RECORD
			      "node --perf-prof --interpreted-frames-native-stack ...`"),
		[SYM_JVM] = ("the JVM wrote no names for its code; " RECORD
			     "java -XX:+PreserveFramePointer -XX:+UnlockDiagnosticVMOptions "
			     "-XX:+DumpPerfMapAtExit ...`"),
		[SYM_PYTHON] = ("Python's own functions have no names here; " RECORD "python3 -X perf ...`"),
		[SYM_OLD_PYTHON] = ("this Python cannot name its own functions; with 3.12 or later, " RECORD
				    "python3 -X perf ...`"),
	};
	return advice[runtime];
}

bool sym_is_dump_name(const char *name)
{
	return ut_starts_with(name, "jit-") && !fnmatch("jit-+([0-9]).dump", name, FNM_EXTMATCH);
}

bool sym_is_injected_name(const char *name)
{
	return ut_starts_with(name, "jitted-") && !fnmatch("jitted-+([0-9])-+([0-9]).so", name, FNM_EXTMATCH);
}

/* V8 has `JS:*name`, and before version 11 other tags for the same function. `o*` marks code that is entered
 * in a running loop, and `*'` code for one closure. */
static const char *skip_v8_tier(const char *symbol)
{
	static const char *const tags[] = {
		"JS:", "LazyCompile:", "Function:", "InterpretedFunction:", "Script:", "Eval:"};
	for (size_t i = 0; i < UT_COUNT(tags); i++) {
		if (!ut_starts_with(symbol, tags[i]))
			continue;
		const char *mark = symbol + strlen(tags[i]);
		mark += mark[0] == 'o' && (mark[1] == '+' || mark[1] == '*');
		return *mark && strchr("~^+*", *mark) ? mark + 1 + (mark[1] == '\'') : mark;
	}
	return nullptr;
}

char *sym_without_tier(const char *symbol)
{
	const char *bracket = strrchr(symbol, '[');
	bool is_dotnet =
		bracket && bracket > symbol && bracket[-1] == ')' &&
		!fnmatch("\\[@(QuickJitted|MinOptJitted|Optimized*|Instrumented*|PreJIT|ReadyToRun)]",
			 bracket, FNM_EXTMATCH);
	if (is_dotnet)
		return ut_copy(symbol, (size_t)(bracket - symbol));
	const char *function = skip_v8_tier(symbol);
	return function ? ut_format("JS:%s", function) : nullptr;
}

struct sym_script_name sym_split_script_name(const char *name)
{
	const char *function = nullptr, *end = nullptr;
	if (ut_starts_with(name, "py::")) {
		function = name + strlen("py::");
		end = strchr(function, ':');
	} else if ((function = skip_v8_tier(name))) {
		/* A getter's name has a blank, and so may a path. */
		end = strstr(function, " /") ? strstr(function, " /") : strrchr(function, ' ');
	}
	return end ? (struct sym_script_name){function, end + 1} : (struct sym_script_name){};
}
