#include "opstack/waits/standings.h"

#include "libutil/text.h"

static enum standing standing_of(const struct report *report, const struct cg_name *name)
{
	static const char *libraries[] = {"libc.so*",  "libc-[0-9]*", "libpthread*", "librt[.-]*",
					  "libm[.-]*", "ld-*",	      "libstdc++*",  "libc++*",
					  "libgcc_s*", "libstd-*",    "\\[*"};
	static const char *functions[] = {
		"std::*",     "<std::*", "<&std::*",	 "core::*",   "<core::*", "__*",
		"*pthread_*", "_start",	 "parking_lot*", "runtime.*", "sync.*",	  "syscall.*",
		"internal/*", "*@plt",	 "start_thread", "syscall",   "read",	  "write",
		"poll",	      "select",	 "epoll_*wait",	 "accept",    "recv",	  "send",
		"sleep",      "usleep",	 "*nanosleep",	 "sem_*wait"};
	name = name->function ? name->function : name;
	if (cg_name_is_waker(name))
		return OF_WAKER;
	if (!name->image->name || !strcmp(name->image->name, CG_SCHEDULER_IMAGE))
		return OF_MARKER;
	if (name->image->layer != SYM_APPS)
		return OF_KERNEL;
	if (ut_matches_any(&(ut_words){libraries, UT_COUNT(libraries)}, name->image->name))
		return OF_RUNTIME;
	UT_AUTO char *text = report_brief_text(report, name);
	return ut_matches_any(&(ut_words){functions, UT_COUNT(functions)}, text) ? OF_RUNTIME : OF_PROGRAM;
}

uint8_t *standings_of_nodes(const struct report *report)
{
	uint8_t *standings = ut_alloc(report->figures->nodes.count, 1);
	for (uint32_t node = 0; node < report->figures->nodes.count; node++)
		standings[node] = standing_of(report, report_node(report, node)->name);
	return standings;
}

size_t standings_waker_depth(const uint8_t *standings, const struct cg_visit *visit)
{
	for (size_t i = 0; i + 1 < visit->depth; i++)
		if (standings[visit->nodes[i]] == OF_WAKER)
			return i + 1;
	return 0;
}

size_t standings_find_site(const uint8_t *standings, const uint32_t *nodes, size_t first, size_t end)
{
	size_t best = first;
	for (size_t i = first; i < end && standings[nodes[best]] != OF_PROGRAM; i++)
		best = standings[nodes[i]] > standings[nodes[best]] ? i : best;
	return best;
}
