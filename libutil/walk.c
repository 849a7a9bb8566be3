#include "libutil/walk.h"

#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>

#include "libutil/file.h"
#include "libutil/parallel.h"

typedef UT_VECTOR(char *) paths;

/* Directories that are walked side by side. */
struct round {
	void (*visit)(void *context, const char *path);
	void *context;
	bool are_inputs;
	paths tops;
	paths *below; /* for each: its directories, which are left for the next round; nullptr in the last */
	atomic_size_t unreadable;
};

struct walk {
	struct level {
		DIR *directory;
		size_t length; /* of its path */
	} *at;
	size_t count, room;
	char path[PATH_MAX];
	bool are_inputs;
};

/* By descriptor: a session's paths are long, and the kernel would walk each from the start. */
static bool enter(struct walk *walk, int parent, const char *name, int flags)
{
	/* NOLINTNEXTLINE(clang-analyzer-unix.StdCLibraryFunctions): dirfd() cannot fail here. */
	int fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC | flags);
	DIR *directory = fd < 0 ? nullptr : fdopendir(fd);
	struct stat status;
	if (directory && walk->are_inputs && !fstat(fd, &status))
		ut_note_input(&status);
	if (directory)
		ut_push(walk, {directory, strlen(walk->path)});
	return directory;
}

static void walk_one(void *context, size_t task, unsigned)
{
	struct round *round = context;
	const char *top = round->tops.at[task];
	struct walk walk = {.are_inputs = round->are_inputs};
	size_t unreadable = strlen(top) >= PATH_MAX ||
			    !enter(&walk, AT_FDCWD, memcpy(walk.path, top, strlen(top) + 1), 0);
	while (walk.count) {
		struct level level = ut_last(&walk);
		struct dirent *entry = readdir(level.directory);
		if (!entry) {
			closedir(walk.at[--walk.count].directory);
			continue;
		}
		const char *name = entry->d_name;
		if (!strcmp(name, ".") || !strcmp(name, ".."))
			continue;
		if (level.length + strlen(name) + 2 > PATH_MAX) {
			unreadable++;
			continue;
		}
		walk.path[level.length] = '/';
		memcpy(walk.path + level.length + 1, name, strlen(name) + 1);
		struct stat status;
		if (entry->d_type != DT_DIR &&
		    (entry->d_type != DT_UNKNOWN || lstat(walk.path, &status) || !S_ISDIR(status.st_mode)))
			round->visit(round->context, walk.path);
		else if (round->below)
			ut_push(&round->below[task], ut_strdup(walk.path));
		else
			unreadable += !enter(&walk, dirfd(level.directory), name, O_NOFOLLOW);
	}
	free(walk.at);
	free(round->tops.at[task]);
	round->unreadable += unreadable;
}

size_t ut_walk(const char *top, bool are_inputs, unsigned jobs,
	       void (*visit)(void *context, const char *path), void *context)
{
	enum { TOPS_A_HELPER = 16 };
	struct round round = {visit, context, are_inputs};
	ut_push(&round.tops, ut_strdup(top));
	/* Level by level, until there are enough directories to share out. */
	for (size_t count; (count = round.tops.count);) {
		round.below = count < (size_t)TOPS_A_HELPER * (jobs - 1)
				      ? ut_alloc(count, sizeof(*round.below))
				      : nullptr;
		ut_parallel(jobs, count, walk_one, &round);
		round.tops.count = 0;
		for (size_t i = 0; round.below && i < count; i++) {
			ut_extend(&round.tops, round.below[i].at, round.below[i].count);
			free(round.below[i].at);
		}
		free(round.below);
	}
	free(round.tops.at);
	return round.unreadable;
}
