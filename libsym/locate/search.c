#include "libsym/locate/search.h"

#include "libsym/catalog.h"
#include "libsym/names.h"
#include "libutil/file.h"
#include "libutil/sort.h"
#include "libutil/text.h"
#include "libutil/walk.h"

struct entry {
	uint64_t hash; /* of the name that the file is found by */
	const char *path;
};

struct sym_directory {
	char *path;
	UT_VECTOR(struct entry) entries;
	struct ut_arena arena;
};

char *sym_in_root(const struct sym_catalog *catalog, const char *path)
{
	return ut_path_in_root(catalog->root, path);
}

bool sym_is_in_root(const struct sym_catalog *catalog, const char *path)
{
	return catalog->root && ut_starts_with(path, catalog->root) && path[strlen(catalog->root)] == '/';
}

char *sym_confine(const struct sym_catalog *catalog, const char *path)
{
	return sym_is_in_root(catalog, path) ? sym_in_root(catalog, path + strlen(catalog->root))
					     : ut_strdup(path);
}

/* The same for all spellings of a module's name. */
static uint64_t hash_name(const char *name)
{
	UT_AUTO char *module = sym_module_name(name);
	uint64_t hash = 0;
	for (const char *at = module ? module : name; *at; at++)
		hash = hash * 131 + (uint8_t)(*at == '-' ? '_' : *at);
	return hash;
}

static void add_entry(void *context, const char *path)
{
	struct sym_directory *directory = context;
	ut_push(&directory->entries,
		{hash_name(ut_base_name(path)), ut_arena_copy(&directory->arena, path, strlen(path))});
}

static const struct sym_directory *read_directory(struct sym_catalog *catalog, const char *path)
{
	ut_each (known, &catalog->directories)
		if (!strcmp((*known)->path, path))
			return *known;
	struct sym_directory *directory = ut_alloc(1, sizeof(*directory));
	directory->path = ut_strdup(path);
	UT_AUTO char *real = ut_real_path(path);
	if (real)
		ut_walk(real, false, 1, add_entry, directory);
	ut_sort_keyed(&directory->entries);
	return ut_push(&catalog->directories, directory);
}

static int by_path(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void sym_search(struct sym_catalog *catalog, const char *directory, const char *name, bool is_module,
		ut_words *paths)
{
	pthread_mutex_lock(&catalog->search_lock);
	const struct sym_directory *index = read_directory(catalog, directory);
	pthread_mutex_unlock(&catalog->search_lock);
	uint64_t hash = hash_name(name);
	size_t end = ut_count_up_to(index->entries.at, index->entries.count, sizeof(struct entry), hash);
	for (; end && index->entries.at[end - 1].hash == hash; end--) {
		const char *path = index->entries.at[end - 1].path;
		UT_AUTO char *module = sym_module_name(path);
		if (is_module ? module && sym_same_module(module, name) : !strcmp(ut_base_name(path), name))
			ut_push(paths, path);
	}
	ut_sort(paths, by_path);
}

static void find_containers(struct sym_catalog *catalog)
{
	struct view {
		struct {
			uint64_t mounts, device, inode;
		} key;
	};
	UT_MAP(struct view) views = {};
	DIR *processes = opendir("/proc");
	for (const char *name = "self"; name;) {
		UT_AUTO char *mounts = ut_format("/proc/%s/ns/mnt", name),
			     *root = ut_format("/proc/%s/root", name);
		struct stat space, top;
		size_t known = views.count;
		if (!stat(mounts, &space) && !stat(root, &top) &&
		    ut_map_id(&views, {space.st_ino, top.st_dev, top.st_ino}) == known && known)
			ut_push(&catalog->containers, sym_intern(catalog, root));
		const struct dirent *entry = processes ? readdir(processes) : nullptr;
		name = entry ? entry->d_name : nullptr;
	}
	if (processes)
		closedir(processes);
	ut_map_free(&views);
}

const ut_words *sym_containers(struct sym_catalog *catalog)
{
	pthread_mutex_lock(&catalog->search_lock);
	if (!catalog->knows_containers)
		find_containers(catalog);
	catalog->knows_containers = true;
	pthread_mutex_unlock(&catalog->search_lock);
	return &catalog->containers;
}

void sym_search_destroy(struct sym_catalog *catalog)
{
	free(catalog->containers.at);
	ut_each (directory, &catalog->directories) {
		ut_arena_free(&(*directory)->arena);
		free((*directory)->entries.at);
		free((*directory)->path);
		free(*directory);
	}
	free(catalog->directories.at);
}
