#include "libsym/locate/debuginfod.h"

#include <dlfcn.h>
#include <unistd.h>

#include "libsym/catalog.h"
#include "libsym/elf/open.h"
#include "libutil/file.h"

typedef int finder(void *client, const unsigned char *id, int id_size, char **path);

static struct {
	void *(*begin)(void);
	void (*end)(void *client);
	finder *find_debuginfo, *find_executable;
	int (*find_source)(void *client, const unsigned char *id, int id_size, const char *source,
			   char **path);
	pthread_mutex_t lock;
} library = {.lock = PTHREAD_MUTEX_INITIALIZER};

bool sym_fetch_is_possible(void)
{
	void *handle = dlopen("libdebuginfod.so.1", RTLD_LAZY);
	if (!handle)
		return false;
	library.begin = dlsym(handle, "debuginfod_begin");
	library.end = dlsym(handle, "debuginfod_end");
	library.find_debuginfo = dlsym(handle, "debuginfod_find_debuginfo");
	library.find_executable = dlsym(handle, "debuginfod_find_executable");
	library.find_source = dlsym(handle, "debuginfod_find_source");
	return library.find_source && library.begin && library.end && library.find_debuginfo &&
	       library.find_executable;
}

/* With no FIND, it fetches SOURCE. */
static char *download(const char *build_id, finder *find, const char *source)
{
	SYM_HOLD(&library);
	void *client = library.begin();
	if (!client)
		return nullptr;
	char *path = nullptr;
	UT_AUTO_FD int fd =
		find ? find(client, (const unsigned char *)build_id, 0, &path)
		     : library.find_source(client, (const unsigned char *)build_id, 0, source, &path);
	library.end(client);
	return fd >= 0 ? path : nullptr;
}

struct sym_file *sym_fetch(struct sym_catalog *catalog, const char *build_id, enum sym_role role)
{
	if (!catalog->options.debuginfod || !build_id)
		return nullptr;
	UT_AUTO char *path = download(
		build_id, role == SYM_ROLE_PROGRAM ? library.find_executable : library.find_debuginfo,
		nullptr);
	struct sym_file *file = path ? sym_file_open(catalog, path, role) : nullptr;
	return file && !file->failure && sym_build_ids_match(build_id, file->build_id) ? file : nullptr;
}

char *sym_fetch_source(const struct sym_catalog *catalog, const char *build_id, const char *source)
{
	return catalog->options.debuginfod && build_id ? download(build_id, nullptr, source) : nullptr;
}
