#include "opstack/run/recipe.h"

#include <unistd.h>

#include "libcli/child.h"
#include "libutil/text.h"
#include "opstack/run/abilities.h"

enum { KIB = 1024 };

struct recipe {
	struct abilities can;
	ut_words *words;
	struct ut_pool *pool;
};

UT_PRINTF(3, 4) static void add_option(const struct recipe *recipe, const char *option, const char *format,
				       ...)
{
	va_list args;
	va_start(args, format);
	UT_AUTO char *value = ut_vformat(format, args);
	va_end(args);
	ut_push(recipe->words, option);
	ut_push(recipe->words, ut_intern(recipe->pool, value));
}

/* A buffer should hold some tens of dumps. */
static unsigned dump_size(const struct recipe *recipe, unsigned wanted)
{
	return (unsigned)UT_MIN(wanted, UT_MAX(recipe->can.buffer_size / 32, (uint64_t)8 * KIB));
}

static void add_switches(const struct recipe *recipe, bool wants_wakers)
{
	unsigned size = dump_size(recipe, 16 * KIB);
	ut_push(recipe->words, "--switch-events");
	if (recipe->can.traces_switches)
		add_option(recipe, "-e", "sched:sched_switch/call-graph=dwarf,stack-size=%u/", size);
	else if (recipe->can.samples_kernel)
		add_option(recipe, "-e", "context-switches/period=1,call-graph=dwarf,stack-size=%u/", size);
	if (recipe->can.traces_wake_ups)
		add_option(recipe, "-e", "sched:sched_waking/call-graph=dwarf,stack-size=%u/",
			   wants_wakers ? size : 4 * KIB);
}

static void add_events(const struct recipe *recipe, const struct cg_query *query)
{
	ut_words names = {};
	cg_split_events(query->event ? query->event : "cpu-clock", recipe->pool, &names);
	bool wants_waits = cg_query_wants_waits(query);
	/* One thread of perf writes for all cpus. An odd rate stays out of step with timers. */
	unsigned rate = recipe->can.cpus <= 16 ? 999 : 249;
	if (wants_waits) { /* where -F would thin out the switches too */
		add_option(recipe, "-e", "cpu-clock/freq=%u/%s", rate, recipe->can.samples_kernel ? "" : "u");
		add_switches(recipe, query->wants_wakers);
	} else {
		add_option(recipe, "-F", "%u", rate);
		if (ut_has_word(&names, "cpu-clock"))
			add_option(recipe, "-e", "cpu-clock%s", recipe->can.samples_kernel ? "" : ":u");
	}
	ut_each (name, &names)
		if (!ut_has_word(&(ut_words){(const char *[]){"cpu-clock", CG_OFF_CPU, CG_WALL}, 3}, *name))
			add_option(recipe, "-e", "%s", *name);
	free(names.at);
}

/* What this perf knows of the options that older ones lack. */
static void add_newer_options(const struct recipe *recipe, const char *known)
{
	UT_AUTO char *built_with = cli_child_output(
		&(ut_words){(const char *[]){"perf", "version", "--build-options", nullptr}});
	if (recipe->can.has_build_ids && strstr(known, "--buildid-mmap"))
		ut_push(recipe->words, "--buildid-mmap");
	if (!recipe->can.samples_kernel && strstr(known, "--user-callchains")) /* recent kernels insist */
		ut_push(recipe->words, "--user-callchains");
	if (strstr(known, "--no-bpf-event")) /* whose thread takes a second to end */
		ut_push(recipe->words, "--no-bpf-event");
	if (strstr(built_with, "zstd: [ on"))
		ut_push(recipe->words, "-z");
}

bool recipe_write(const struct cg_query *query, ut_words *words, struct ut_pool *pool, struct ut_error *error)
{
	struct recipe recipe = {.words = words, .pool = pool};
	if (!cli_child_exists("perf"))
		return ut_fail(
			error,
			"--run needs perf, which is not on PATH; on Debian run `sudo apt install "
			"linux-perf`, on Ubuntu "
			"`sudo apt install linux-tools-$(uname -r)`, on Fedora `sudo dnf install perf`");
	if (!abilities_find(&recipe.can, error))
		return false;
	if (query->wants_wakers && !recipe.can.traces_wake_ups)
		return ut_fail(error,
			       "--wakers needs the tracepoint sched:sched_waking; %s, or leave --wakers out",
			       geteuid() ? "run opstack as root"
					 : "run `mount -t tracefs nodev /sys/kernel/tracing`");
	UT_AUTO char *known =
		cli_child_output(&(ut_words){(const char *[]){"perf", "record", "--list-opts", nullptr}});
	ut_extend(words, ((const char *[]){"perf", "record", "-o", RECIPE_OUTPUT, "-k", "mono"}), 6);
	add_option(&recipe, "-m", "%uK", (unsigned)(recipe.can.buffer_size / KIB));
	/* As one thread among a busy program's many, perf would lose most records. The program keeps its
	 * priority. */
	if (recipe.can.may_take_priority)
		add_option(&recipe, "-r", "1");
	add_option(&recipe, "--call-graph", "dwarf,%u", dump_size(&recipe, 32 * KIB));
	add_newer_options(&recipe, known);
	add_events(&recipe, query);
	ut_push(words, "--");
	return true;
}
