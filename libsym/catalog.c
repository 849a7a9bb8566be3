/* The set of images, and their identities. */
#include <errno.h>
#include <fnmatch.h>

#include "libsym/internal.h"
#include "libsym/names.h"
#include "libutil/parallel.h"

const char *const sym_layer_names[] = {"apps", "modules", "kernel", "xen", NULL};

const char *sym_intern(struct sym_catalog *catalog, const char *text)
{
	SYM_HOLD(catalog);
	return ut_intern(&catalog->strings, text);
}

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
		options->root && ut_is_directory(options->root) ? ut_real_path(options->root) : NULL;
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
	return check_kernel_file(catalog, "--vmlinux", options->vmlinux, error) &&
	       check_kernel_file(catalog, "--kallsyms", options->kallsyms, error) &&
	       check_kernel_file(catalog, "--xen", options->xen, error);
}

static void add_cache(struct sym_catalog *catalog, const char *directory, const char *below)
{
	UT_AUTO char *path = directory ? ut_format("%s%s/.build-id", directory, below) : NULL;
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
	pthread_mutex_init(&catalog->lock, NULL);
	pthread_mutex_init(&catalog->search_lock, NULL);
	if (!check_options(catalog, error)) {
		sym_catalog_destroy(catalog);
		return NULL;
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
	ut_each (entry, &catalog->files)
		sym_file_destroy(entry->file);
	sym_search_destroy(catalog);
	ut_map_free(&catalog->images);
	ut_map_free(&catalog->files);
	ut_pool_free(&catalog->strings);
	free(catalog->hypervisors.at);
	free(catalog->named_files.at);
	free(catalog->caches.at);
	free(catalog);
}

struct sym_image *sym_catalog_image(struct sym_catalog *catalog, const struct sym_record *record)
{
	SYM_HOLD(catalog);
	struct sym_record key = *record;
	key.no_padding = 0;
	key.kernel = record->kernel;
	key.name = key.name ? key.name : ut_base_name(key.path);
	const char **strings[] = {&key.path,	&key.name,   &key.build_id,
				  &key.release, &key.anchor, &key.detail};
	for (size_t i = 0; i < UT_COUNT(strings); i++)
		*strings[i] = ut_intern(&catalog->strings, *strings[i]);
	struct sym_image_entry *entry = ut_map_put(&catalog->images, key);
	if (!entry->image) {
		struct sym_image image = {.catalog = catalog, .record = key};
		entry->image = ut_copy(&image, sizeof(image));
		pthread_mutex_init(&entry->image->lock, NULL);
		if (key.kind == SYM_HYPERVISOR && key.path[0] == '/')
			ut_push(&catalog->hypervisors, entry->image);
	}
	return entry->image;
}

struct sym_image *sym_catalog_unknown(struct sym_catalog *catalog)
{
	return sym_catalog_image(catalog, &(struct sym_record){.path = "[unknown]"});
}

struct sym_image *sym_catalog_xen(struct sym_catalog *catalog, uint32_t domain)
{
	struct sym_record xen = {
		.path = "xen-syms", .kind = SYM_HYPERVISOR, .layer = SYM_XEN, .domain = domain};
	return sym_catalog_image(catalog, &xen);
}

const struct sym_record *sym_image_record(const struct sym_image *image)
{
	return &image->record;
}

static bool is_hypervisor(const struct sym_image *image)
{
	return image->record.layer == SYM_XEN && image->record.kind != SYM_GIVEN;
}

const char *sym_image_path(struct sym_image *image)
{
	if (!is_hypervisor(image))
		return image->record.path;
	SYM_HOLD(image->catalog);
	ut_each (other, &image->catalog->hypervisors)
		if (ut_starts_with((*other)->record.name, "xen"))
			return (*other)->record.path;
	return "xen-syms";
}

const char *sym_image_name(struct sym_image *image)
{
	return is_hypervisor(image) ? ut_base_name(sym_image_path(image)) : image->record.name;
}

/* Is WORD a file, on this machine or in the root, that is the image or a copy of it? */
static bool is_same_file(struct sym_image *image, const char *word)
{
	const struct sym_record *record = &image->record;
	UT_AUTO char *recorded = sym_in_root(image->catalog, record->path);
	UT_AUTO char *rooted = word[0] == '/' ? sym_in_root(image->catalog, word) : NULL;
	if (recorded && rooted && !strcmp(recorded, rooted))
		return true;
	struct sym_file *named = sym_file_open(image->catalog, word, SYM_ROLE_PROGRAM);
	if (!named)
		return false;
	if (recorded && !strcmp(recorded, named->path))
		return true;
	if (record->build_id && sym_build_ids_match(record->build_id, named->build_id))
		return true;
	bool has_its_name = !strcmp(record->name, ut_base_name(named->path));
	if (record->layer == SYM_APPS && !has_its_name)
		return false;
	/* A file that was refused still says which image is meant, and the report says why it was. */
	struct sym_file *file = sym_image_file(image);
	return file ? !strcmp(file->path, named->path) || sym_are_same_build(file, named) : has_its_name;
}

bool sym_image_matches(struct sym_image *image, const char *word)
{
	const struct sym_record *record = &image->record;
	const char *titles[] = {record->path, record->name, ut_base_name(record->path),
				sym_image_name(image)};
	for (size_t i = 0; i < UT_COUNT(titles); i++)
		if (!strcmp(word, titles[i]) || !fnmatch(word, titles[i], 0))
			return true;
	if (record->layer == SYM_MODULES) {
		UT_AUTO char *module = sym_module_name(word);
		if (sym_same_module(module ? module : word, record->name))
			return true;
	}
	return is_same_file(image, word);
}

uint64_t sym_image_define(struct sym_image *image, struct sym_given given)
{
	const char **strings[] = {&given.symbol, &given.file};
	for (size_t i = 0; i < UT_COUNT(strings); i++)
		*strings[i] = *strings[i] ? sym_intern(image->catalog, *strings[i]) : NULL;
	SYM_HOLD(image);
	uint32_t address = ut_map_id(&image->given, given);
	image->given.at[address].symbol = given.symbol;
	return address;
}

void sym_image_rename(struct sym_image *image, uint64_t address, const char *symbol)
{
	symbol = sym_intern(image->catalog, symbol);
	SYM_HOLD(image);
	image->given.at[address].symbol = symbol;
}
