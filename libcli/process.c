#include "libcli/process.h"

#include <errno.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "libcli/pager.h"
#include "libcli/progress.h"
#include "libutil/text.h"

static uintptr_t page_size;

static void supply_zero_page(int number, siginfo_t *fault, void *)
{
	char *page = (char *)fault->si_addr - (uintptr_t)fault->si_addr % page_size;
	if (fault->si_code != BUS_ADRERR ||
	    mmap(page, page_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) ==
		    MAP_FAILED)
		signal(number, SIG_DFL);
}

/* A mapped file that shrinks then reads as zeros, and does not kill the program. */
static void survive_shrinking_files(void)
{
	page_size = (uintptr_t)sysconf(_SC_PAGESIZE);
	struct sigaction action = {.sa_sigaction = supply_zero_page, .sa_flags = SA_SIGINFO};
	sigaction(SIGBUS, &action, nullptr);
}

/* It only reaches errno, unlink(), close() and waitpid().
 * NOLINTBEGIN(bugprone-signal-handler,cert-sig30-c,cert-msc54-cpp) */
static void clean_up_and_die(int number)
{
	int saved = errno;
	ut_output_remove_unfinished();
	/* A pager outlives Ctrl-C, and would then fight the shell for the terminal. */
	cli_pager_wait();
	signal(number, SIG_DFL);
	raise(number);
	errno = saved;
}
/* NOLINTEND(bugprone-signal-handler,cert-sig30-c,cert-msc54-cpp) */

static void handle_signals(void)
{
	static const int fatal[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
	for (size_t i = 0; i < UT_COUNT(fatal); i++)
		if (signal(fatal[i], clean_up_and_die) == SIG_IGN)
			signal(fatal[i], SIG_IGN);
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
}

static void run_out_of_memory(void)
{
	ut_output_remove_unfinished();
	cli_pager_wait();
	fprintf(stderr, "%s: out of memory; select fewer samples, or use fewer --jobs\n",
		program_invocation_short_name);
	_exit(1);
}

void cli_start(void)
{
#ifdef M_ARENA_MAX
	/* Each arena reserves 64 MB of address space, which counts against `ulimit -v`. */
	mallopt(M_ARENA_MAX, 4);
	/* Reuse the blocks of one step in the next, rather than fault in new pages. */
	mallopt(M_MMAP_THRESHOLD, 4 << 20);
	mallopt(M_TRIM_THRESHOLD, 64 << 20);
	mallopt(M_TOP_PAD, 4 << 20);
#endif
	ut_on_out_of_memory = run_out_of_memory;
	handle_signals();
	survive_shrinking_files();
	cli_progress_start();
}

[[gnu::weak]] extern void __lsan_do_leak_check(void);

bool cli_is_watched(void)
{
#ifdef COUNTS_LINES
	return true;
#else
	return __lsan_do_leak_check;
#endif
}

int cli_finish(struct ut_error *error, int status)
{
	cli_progress_stop();
	status = error->message ? (error->usage ? 2 : 1) : status;
	if (error->message)
		cli_say("%s", error->message);
	if (!cli_is_watched())
		_exit(status);
	free(error->message);
	return status;
}

void cli_say(const char *format, ...)
{
	va_list args;
	va_start(args, format);
	UT_AUTO char *raw = ut_vformat(format, args);
	va_end(args);
	UT_AUTO char *line = ut_printable(raw);
	cli_progress_stop();
	fprintf(stderr, "%s: %s\n", program_invocation_short_name, line);
}

static void wipe_progress(struct ut_output *)
{
	cli_progress_stop();
}

static void start_paging(struct ut_output *out)
{
	cli_progress_stop();
	const char *missing = cli_pager_start(out);
	if (missing)
		cli_say("cannot run the pager '%s'; set PAGER, or give --no-pager", missing);
}

bool cli_output_open(struct ut_output *out, const char *path, bool may_page, struct ut_error *error)
{
	bool ok = ut_output_open(out, path, error);
	if (out->fd == STDOUT_FILENO)
		out->before_first_write = may_page ? start_paging : wipe_progress;
	return ok;
}

bool cli_output_close(struct ut_output *out, bool keep, struct ut_error *error)
{
	keep = ut_output_close(out, keep, error);
	cli_pager_wait();
	return keep;
}
