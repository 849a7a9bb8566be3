#include "libsym/locate/debug_file.h"

#include <elfutils/libdwelf.h>
#include <libgen.h>
#include <zlib.h>

#include "libsym/catalog.h"
#include "libsym/elf/open.h"
#include "libsym/elf/symtab.h"
#include "libsym/go/functions.h"
#include "libsym/locate/debuginfod.h"
#include "libsym/locate/search.h"
#include "libsym/names.h"
#include "libutil/sort.h"
#include "libutil/text.h"

/* Takes over PATH. The file must have the build id ID; if that is nullptr, the caller checks it. */
static struct sym_file *try_debug(struct sym_catalog *catalog, char *path, const char *id)
{
	UT_AUTO char *confined = sym_confine(catalog, path);
	free(path);
	struct sym_file *file = confined ? sym_file_open(catalog, confined, SYM_ROLE_DEBUG) : nullptr;
	return file && !file->failure && (!id || !ut_compare_text(id, file->build_id)) ? file : nullptr;
}

/* The allocated root of the machine, or of the running container, that FILE is on. */
static char *root_of(const struct sym_file *file)
{
	const char *inside = ut_starts_with(file->path, "/proc/") ? strstr(file->path, "/root/") : nullptr;
	if (inside && !file->catalog->root)
		return ut_copy(file->path, (size_t)(inside - file->path) + strlen("/root"));
	return ut_strdup(file->catalog->root ? file->catalog->root : "");
}

static struct sym_file *by_build_id(const struct sym_file *user, const char *id)
{
	struct sym_catalog *catalog = user->catalog;
	UT_AUTO char *root = root_of(user),
		     *path = ut_format("/usr/lib/debug/.build-id/%.2s/%s.debug", id, id + 2);
	struct sym_file *file = try_debug(catalog, ut_format("%s%s", root, path), id);
	if (!file && *root && !catalog->root)
		file = try_debug(catalog, ut_strdup(path), id);
	ut_each (cache, &catalog->caches) {
		if (!file)
			file = try_debug(catalog, ut_format("%s/%.2s/%s/debug", *cache, id, id + 2), id);
		if (!file)
			file = try_debug(catalog, ut_format("%s/%.2s/%s.debug", *cache, id, id + 2), id);
	}
	return file;
}

static bool has_checksum(const struct sym_file *file, uint32_t expected)
{
	bool matches = crc32_z(0, file->contents.at, ut_left(&file->contents)) == expected;
	sym_file_release_pages(file);
	return matches;
}

static struct sym_file *by_link(struct sym_file *file)
{
	GElf_Word checksum;
	const char *link = dwelf_elf_gnu_debuglink(file->elf, &checksum);
	if (!link)
		return nullptr;
	UT_AUTO char *copy = ut_strdup(file->path), *root = root_of(file);
	const char *directory = dirname(copy), *name = ut_base_name(link);
	const char *on_its_machine = ut_starts_with(directory, root) ? directory + strlen(root) : directory;
	char *paths[] = {ut_format("%s/%s", directory, name), ut_format("%s/.debug/%s", directory, name),
			 ut_format("%s/usr/lib/debug%s/%s", root, on_its_machine, name)};
	struct sym_file *found = nullptr;
	for (size_t i = 0; i < UT_COUNT(paths); i++) {
		struct sym_file *candidate = try_debug(file->catalog, paths[i], file->build_id);
		if (!found && candidate && has_checksum(candidate, checksum))
			found = candidate;
	}
	return found;
}

/* Distributions file the debug copies of kernels and modules by name. */
static struct sym_file *by_kernel_name(const struct sym_file *file)
{
	UT_AUTO char *module = sym_module_name(file->path);
	UT_AUTO char *directory =
		sym_in_root(file->catalog, module ? "/usr/lib/debug/lib/modules" : "/usr/lib/debug/boot");
	ut_words paths = {};
	if (directory)
		sym_search(file->catalog, directory, module ? module : ut_base_name(file->path), module,
			   &paths);
	struct sym_file *found = nullptr;
	ut_each (path, &paths)
		if (!found)
			found = try_debug(file->catalog, ut_strdup(*path), file->build_id);
	free(paths.at);
	return found;
}

struct sym_file *sym_debug_file(struct sym_file *file)
{
	if (file->looked_for_debug || !file->elf)
		return file->debug;
	file->looked_for_debug = true;
	if (file->build_id)
		file->debug = by_build_id(file, file->build_id);
	if (!file->debug)
		file->debug = by_link(file);
	if (!file->debug && file->build_id && file->role != SYM_ROLE_PROGRAM)
		file->debug = by_kernel_name(file);
	if (!file->debug && !sym_section_named(file, ".debug_info"))
		file->debug = sym_fetch(file->catalog, file->build_id, SYM_ROLE_DEBUG);
	return file->debug;
}

static struct sym_file *mini_debug_file(struct sym_file *file)
{
	struct ut_cursor packed = sym_section_bytes(file, sym_section_named(file, ".gnu_debugdata"));
	if (!ut_left(&packed))
		return nullptr;
	struct sym_file *mini = sym_file_from_memory(file->catalog, ".gnu_debugdata", packed.at,
						     ut_left(&packed), SYM_ROLE_DEBUG);
	file->is_damaged |= mini->failure != nullptr;
	return mini->failure ? nullptr : mini;
}

/* The allocated checksum in DWARF 5's .debug_sup, which both files have; or nullptr. */
static char *read_supplement(const struct sym_file *file, const char **name)
{
	struct ut_cursor in = ut_ahead(sym_section_bytes(file, sym_section_named(file, ".debug_sup")), 3);
	*name = ut_text(&in);
	struct ut_cursor checksum = ut_slice(&in, ut_uleb(&in));
	return sym_build_id_text(checksum.at, ut_left(&checksum));
}

static struct sym_file *with_checksum(struct sym_file *file, const char *expected)
{
	const char *name;
	UT_AUTO char *checksum = file ? read_supplement(file, &name) : nullptr;
	return checksum && !strcmp(checksum, expected) ? file : nullptr;
}

struct sym_file *sym_shared_debug_file(const struct sym_file *file, bool *is_missing)
{
	struct ut_cursor link = sym_section_bytes(file, sym_section_named(file, ".gnu_debugaltlink"));
	const char *name = ut_text(&link);
	bool is_standard = !name;
	UT_AUTO char *id =
		is_standard ? read_supplement(file, &name) : sym_build_id_text(link.at, ut_left(&link));
	*is_missing = name;
	if (!name || !id || strlen(id) < 4)
		return nullptr;
	UT_AUTO char *copy = ut_strdup(file->path), *root = root_of(file);
	char *path = ut_format("%s/%s", name[0] == '/' ? root : dirname(copy), name);
	struct sym_file *found = try_debug(file->catalog, path, is_standard ? nullptr : id);
	if (is_standard)
		found = with_checksum(found, id);
	else if (!found && !(found = by_build_id(file, id)))
		found = sym_fetch(file->catalog, id, SYM_ROLE_DEBUG);
	*is_missing = !found;
	return found;
}

void sym_file_load_symbols(struct sym_file *file)
{
	if (file->has_symbols)
		return;
	file->has_symbols = true;
	sym_elf_add_symbols(file, file);
	/* A kernel's debug file is huge, and has no symbols that its .symtab lacks. */
	if (file->role == SYM_ROLE_PROGRAM || !sym_section_named(file, ".symtab")) {
		struct sym_file *extra[] = {sym_debug_file(file), mini_debug_file(file)};
		for (size_t i = 0; i < UT_COUNT(extra); i++) {
			if (extra[i]) {
				SYM_HOLD(extra[i]);
				sym_elf_add_symbols(file, extra[i]);
			}
		}
	}
	if (file->role == SYM_ROLE_PROGRAM && !file->debug && !sym_section_named(file, ".symtab"))
		sym_go_add_symbols(file);
	sym_file_release_pages(file);
	ut_sort_keyed(&file->marks);
	sym_table_finish(&file->symbols, file->role != SYM_ROLE_PROGRAM);
}

bool sym_is_stripped(const struct sym_file *file)
{
	return file->elf && !file->debug && !sym_section_named(file, ".symtab") &&
	       !sym_section_named(file, ".gnu_debugdata");
}
