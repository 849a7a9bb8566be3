#include "libsym/locate/source_paths.h"

#include <limits.h>

#include "libsym/catalog.h"
#include "libsym/locate/search.h"
#include "libutil/file.h"
#include "libutil/text.h"

char *sym_tidy_path(const char *path)
{
	char *tidy = ut_alloc(strlen(path) + 2, 1), *end = tidy;
	for (const char *part = path; *part; part += strcspn(part, "/"), part += *part == '/') {
		size_t length = strcspn(part, "/");
		if (length == 2 && ut_starts_with(part, "..")) {
			while (end > tidy && *--end != '/')
				continue;
		} else if (length && !(length == 1 && *part == '.')) {
			end = mempcpy(stpcpy(end, end > tidy || *path == '/' ? "/" : ""), part, length);
		}
	}
	*end = 0;
	return tidy;
}

/* The NEW of OLD=NEW; nullptr if WORD is a directory. */
static const char *replacement_in(const char *word)
{
	return strchr(word, '=') && !ut_is_directory(word) ? strchr(word, '=') + 1 : nullptr;
}

bool sym_check_source_paths(const struct sym_options *options, struct ut_error *error)
{
	ut_each (word, &options->source_paths) {
		const char *directory = replacement_in(*word) ? replacement_in(*word) : *word;
		if (!ut_is_directory(directory))
			return ut_fail(error, "%s: no such directory (given with --source-path)", directory);
	}
	return true;
}

static bool is_regular(const char *path)
{
	struct stat status;
	return !stat(path, &status) && S_ISREG(status.st_mode);
}

static char *replace_start(const char *word, const char *replacement, const char *path)
{
	UT_AUTO char *given = ut_copy(word, (size_t)(replacement - 1 - word)), *old = sym_tidy_path(given);
	size_t length = strlen(old);
	/* `.` is tidied to nothing, and stands for all relative paths. */
	bool applies =
		length ? ut_starts_with(path, old) && path[length] == '/' : (*path == '/') == (*given == '/');
	return applies ? ut_format("%s/%s", replacement, path + length + (path[length] == '/')) : nullptr;
}

/* How many parts the two paths end with in common. *IS_ALL: those are all of the first. */
static unsigned common_end(const char *first, const char *second, bool *is_all)
{
	const char *a = strchr(first, 0), *b = strchr(second, 0);
	unsigned parts = 0;
	while (a > first && b > second && a[-1] == b[-1]) {
		a--;
		b--;
		parts += (a == first || a[-1] == '/') && (b == second || b[-1] == '/');
	}
	*is_all = a == first && (b == second || b[-1] == '/');
	return parts;
}

/* How well the file at BELOW, in a tree, fits; 0 if it is merely a namesake in another folder. */
static unsigned fit_of(const char *below, const char *path, const char *own_path)
{
	bool is_whole_end, has_own_path;
	unsigned parts = common_end(below, path, &is_whole_end);
	common_end(own_path, below, &has_own_path);
	return parts > 1 || is_whole_end || has_own_path ? 2 * parts + is_whole_end : 0;
}

struct choice {
	char *path;
	unsigned fit;
	char *rival; /* that fits as well */
};

/* Takes over CANDIDATE. */
static void consider(struct choice *choice, char *candidate, unsigned fit, bool may_tie)
{
	if (!fit || fit < choice->fit || !is_regular(candidate) ||
	    (fit == choice->fit && (!may_tie || !strcmp(candidate, choice->path)))) {
		free(candidate);
		return;
	}
	free(choice->rival);
	choice->rival = fit == choice->fit ? candidate : nullptr;
	if (fit > choice->fit) {
		free(choice->path);
		*choice = (struct choice){candidate, fit};
	}
}

static struct choice search_tree(struct sym_catalog *catalog, const char *tree, const char *path,
				 const char *own_path)
{
	struct choice choice = {};
	UT_AUTO char *top = ut_real_path(tree);
	if (!top)
		return choice;
	/* These may lead through links, which the search does not. */
	const char *end = path;
	do {
		end += *end == '/';
		consider(&choice, ut_format("%s/%s", top, end), fit_of(end, path, own_path), true);
	} while ((end = strchr(end, '/')));
	ut_words namesakes = {};
	sym_search(catalog, tree, ut_base_name(path), false, &namesakes);
	ut_each (file, &namesakes)
		consider(&choice, ut_strdup(*file), fit_of(*file + strlen(top) + 1, path, own_path), true);
	free(namesakes.at);
	return choice;
}

char *sym_find_in_source_paths(struct sym_catalog *catalog, const char *path, const char *own_path,
			       char **tried)
{
	struct choice best = {};
	ut_each (word, &catalog->options.source_paths) {
		const char *replacement = replacement_in(*word);
		struct choice choice =
			replacement ? (struct choice){replace_start(*word, replacement, path), UINT_MAX}
				    : search_tree(catalog, *word, path, own_path);
		UT_AUTO char *place =
			choice.rival
				? ut_format("%s and %s, which fit equally well", choice.path, choice.rival)
				: (choice.path ? ut_strdup(choice.path) : ut_format("below %s", *word));
		if (choice.path || !replacement)
			ut_append_item(tried, place);
		if (choice.path)
			consider(&best, choice.path, choice.rival ? 0 : choice.fit, false);
		free(choice.rival);
	}
	return best.path;
}
