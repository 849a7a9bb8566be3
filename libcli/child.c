#include "libcli/child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "libutil/file.h"

static const int stop_signals[] = {SIGINT, SIGTERM};
static volatile sig_atomic_t running_child, has_stop_signal;

static bool is_executable(const char *path)
{
	if (access(path, X_OK))
		return false;
	errno = EISDIR;
	return !ut_is_directory(path);
}

bool cli_child_exists(const char *name)
{
	if (strchr(name, '/'))
		return is_executable(name);
	const char *path = getenv("PATH");
	UT_AUTO char *directories = ut_strdup(path ? path : "/bin:/usr/bin");
	for (char *rest = directories, *directory; (directory = strsep(&rest, ":"));) {
		UT_AUTO char *file = ut_format("%s/%s", *directory ? directory : ".", name);
		if (is_executable(file))
			return true;
	}
	errno = ENOENT;
	return false;
}

/* A signal that is ignored stays so across an exec, and these two are ignored only for our own sake. */
static pid_t start(const ut_words *words, const posix_spawn_file_actions_t *actions)
{
	sigset_t restored, none;
	sigemptyset(&none);
	sigemptyset(&restored);
	sigaddset(&restored, SIGPIPE);
	sigaddset(&restored, SIGXFSZ);
	posix_spawnattr_t attributes;
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigdefault(&attributes, &restored);
	posix_spawnattr_setsigmask(&attributes, &none);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
	pid_t child;
	int cause =
		posix_spawnp(&child, words->at[0], actions, &attributes, (char *const *)words->at, environ);
	posix_spawnattr_destroy(&attributes);
	errno = cause;
	return cause ? -1 : child;
}

int cli_child_wait(pid_t child)
{
	int status = -1;
	while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR)
		continue;
	return status;
}

char *cli_child_output(const ut_words *words)
{
	UT_AUTO_FD int fd = ut_memory_file(nullptr, 0);
	posix_spawn_file_actions_t actions;
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
	posix_spawn_file_actions_adddup2(&actions, fd, STDOUT_FILENO);
	posix_spawn_file_actions_adddup2(&actions, fd, STDERR_FILENO);
	cli_child_wait(start(words, &actions));
	posix_spawn_file_actions_destroy(&actions);
	ut_bytes text = {};
	lseek(fd, 0, SEEK_SET);
	ut_read_rest(fd, &text);
	return (char *)text.at;
}

pid_t cli_child_feed(const ut_words *words, int *input)
{
	int ends[2];
	if (pipe2(ends, O_CLOEXEC))
		return -1;
	posix_spawn_file_actions_t actions;
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO);
	pid_t child = start(words, &actions);
	posix_spawn_file_actions_destroy(&actions);
	close(ends[0]);
	if (child < 0)
		close(ends[1]);
	else
		*input = ends[1];
	return child;
}

/* The terminal sends its signals to the child as well. */
static void pass_on(int number, siginfo_t *sender, void *)
{
	int saved = errno;
	has_stop_signal = true;
	if (running_child > 0 && sender->si_code != SI_KERNEL)
		kill(running_child, number);
	errno = saved;
}

int cli_child_run(const ut_words *words, bool *was_interrupted)
{
	struct sigaction usual[UT_COUNT(stop_signals)],
		passing = {.sa_sigaction = pass_on, .sa_flags = SA_SIGINFO};
	for (size_t i = 0; i < UT_COUNT(stop_signals); i++)
		sigaction(stop_signals[i], &passing, &usual[i]);
	running_child = start(words, nullptr);
	int status = cli_child_wait(running_child), cause = errno;
	running_child = 0;
	for (size_t i = 0; i < UT_COUNT(stop_signals); i++)
		sigaction(stop_signals[i], &usual[i], nullptr);
	*was_interrupted = has_stop_signal;
	errno = cause;
	return status;
}
