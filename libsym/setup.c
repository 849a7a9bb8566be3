/* Making a catalog from the options, and freeing all that it has come to hold. */
#include <errno.h>

#include "libsym/catalog.h"
#include "libsym/dwarf/frames.h"
#include "libsym/dwarf/units.h"
#include "libsym/elf/open.h"
#include "libsym/locate/debuginfod.h"
#include "libsym/locate/search.h"
#include "libsym/locate/source_paths.h"
#include "libsym/source_text.h"
#include "libutil/file.h"
#include "libutil/parallel.h"

static bool check_kernel_file(struct sym_catalog *catalog, const char *option, const char *path,
			      struct ut_error *error)
{
	if (!path)
		return true;
	struct sym_file *file = sym_file_open(catalog, path, SYM_ROLE_KERNEL);
	const char *failure = file ? file->failure : ut_file_failure(errno);
	return !failure || ut_fail(error, "%s: %s (given with %s)", path, failure, option);
}

static bool check_options(struct sym_catalog *catalog, struct ut_error *error)
{
	const struct sym_options *options = &catalog->options;
	UT_AUTO char *real =
		options->root && ut_is_directory(options->root) ? ut_real_path(options->root) : nullptr;
	if (options->root && !real)
		return ut_fail(error, "%s: no such directory (given as the root)", options->root);
	if (options->root)
		catalog->root = sym_intern(catalog, strcmp(real, "/") != 0 ? real : "");
	ut_each (path, &options->image_paths)
		if (!ut_is_directory(*path))
			return ut_fail(error, "%s: no such directory (given with --image-path)", *path);
	ut_each (guest, &options->domain_images)
		if (!check_kernel_file(catalog, "--domain-image", guest->path, error))
			return false;
	if (options->debuginfod && !sym_fetch_is_possible())
		return ut_fail(error, "--debuginfod needs libdebuginfod.so.1; install libdebuginfod1");
	return sym_check_source_paths(options, error) &&
	       check_kernel_file(catalog, "--vmlinux", options->vmlinux, error) &&
	       check_kernel_file(catalog, "--kallsyms", options->kallsyms, error) &&
	       check_kernel_file(catalog, "--xen", options->xen, error);
}

static void add_cache(struct sym_catalog *catalog, const char *directory, const char *below)
{
	UT_AUTO char *path = directory ? ut_format("%s%s/.build-id", directory, below) : nullptr;
	if (path && ut_is_directory(path))
		ut_push(&catalog->caches, sym_intern(catalog, path));
}

static void find_caches(struct sym_catalog *catalog)
{
	add_cache(catalog, catalog->root, "");
	add_cache(catalog, catalog->root, "/.debug");
	ut_each (path, &catalog->options.image_paths)
		add_cache(catalog, *path, "");
	if (!catalog->root) {
		add_cache(catalog, getenv("PERF_BUILDID_DIR"), "");
		add_cache(catalog, getenv("HOME"), "/.debug");
	}
}

struct sym_catalog *sym_catalog_create(const struct sym_options *options, struct ut_error *error)
{
	elf_version(EV_CURRENT);
	struct sym_catalog *catalog = ut_alloc(1, sizeof(*catalog));
	catalog->options = *options;
	pthread_mutex_init(&catalog->lock, nullptr);
	pthread_mutex_init(&catalog->search_lock, nullptr);
	if (!check_options(catalog, error)) {
		sym_catalog_destroy(catalog);
		return nullptr;
	}
	find_caches(catalog);
	ut_each (word, &options->named_files) {
		struct sym_file *file = sym_file_open(catalog, *word, SYM_ROLE_PROGRAM);
		if (file && !file->failure)
			ut_push(&catalog->named_files, file);
	}
	return catalog;
}

void sym_catalog_destroy(struct sym_catalog *catalog)
{
	if (!catalog)
		return;
	ut_stop_background();
	ut_each (entry, &catalog->images) {
		ut_map_free(&entry->image->given);
		free(entry->image->advice);
		free(entry->image->tried);
		free(entry->image);
	}
	ut_each (entry, &catalog->files) {
		sym_dwarf_destroy(entry->file->dwarf);
		sym_unwind_tables_destroy(entry->file->unwind_tables);
		sym_file_destroy(entry->file);
	}
	ut_each (entry, &catalog->texts) {
		free(entry->text->lines.at);
		free(entry->text->remark);
		free(entry->text->bytes);
		free(entry->text);
	}
	ut_map_free(&catalog->texts);
	sym_search_destroy(catalog);
	ut_map_free(&catalog->images);
	ut_map_free(&catalog->files);
	ut_pool_free(&catalog->strings);
	free(catalog->hypervisors.at);
	free(catalog->named_files.at);
	free(catalog->caches.at);
	free(catalog);
}
