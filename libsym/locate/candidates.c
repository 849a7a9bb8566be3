#include "libsym/locate/candidates.h"

#include <errno.h>
#include <inttypes.h>

#include "libsym/catalog.h"
#include "libsym/elf/open.h"
#include "libsym/locate/debuginfod.h"
#include "libsym/locate/identity.h"
#include "libsym/locate/search.h"
#include "libutil/file.h"
#include "libutil/text.h"

void sym_set_fault(struct sym_image *image, enum sym_fault fault, const char *format, ...)
{
	if (image->fault) /* the first place that is tried matters most */
		return;
	va_list args;
	va_start(args, format);
	image->advice = ut_vformat(format, args);
	va_end(args);
	image->fault = fault;
}

static bool has_code(const struct sym_file *file)
{
	const struct sym_section *text = sym_section_named(file, ".text");
	return !text || text->header.sh_type != SHT_NOBITS;
}

static struct sym_file *try_file(struct sym_image *image, const char *path, enum sym_role role, bool is_given)
{
	struct sym_file *file = sym_file_open(image->catalog, path, role);
	int cause = errno;
	enum sym_verdict verdict = file && !file->failure ? sym_judge(image, file) : SYM_PLAUSIBLE;
	if (!file && cause != ENOENT && cause != ENOTDIR)
		sym_set_fault(image, SYM_UNREADABLE_FILE, "cannot read %s: %s", path, ut_file_failure(cause));
	else if (file && file->failure)
		sym_set_fault(image, SYM_DAMAGED_FILE, "cannot use %s: %s", path, file->failure);
	else if (verdict == SYM_OTHER_BUILD)
		sym_set_fault(image, SYM_WRONG_BUILD_ID,
			      "%s is not the build that was recorded (build id %s); find that one with "
			      "--image-path or --root",
			      path, image->record.build_id);
	else if (file && role == SYM_ROLE_PROGRAM && !has_code(file))
		sym_set_fault(image, SYM_MISSING_FILE,
			      "%s holds no code; a debug file needs the binary beside it", path);
	else if (verdict == SYM_CHANGED && !is_given)
		sym_set_fault(
			image, SYM_STALE_FILE,
			"%s has changed since the recording; if it is the same build, use --ignore-mtime",
			path);
	else if (verdict == SYM_OTHER_FILE && !is_given)
		sym_set_fault(
			image, SYM_STALE_FILE,
			"%s is not the file that ran, which was replaced or lay in a container; give that "
			"one with --root or --image-path, or if this is the same build, use --ignore-mtime",
			path);
	else if (file)
		return file;
	ut_append_item(&image->tried, path);
	return nullptr;
}

struct sym_file *sym_try(struct sym_image *image, const char *path, enum sym_role role)
{
	return try_file(image, path, role, false);
}

struct sym_file *sym_try_given(struct sym_image *image, const char *path, enum sym_role role)
{
	return try_file(image, path, role, true);
}

static struct sym_file *try_confined(struct sym_image *image, const char *path, enum sym_role role)
{
	UT_AUTO char *confined = sym_confine(image->catalog, path);
	return confined ? sym_try(image, confined, role) : nullptr;
}

struct sym_file *sym_try_in_root(struct sym_image *image, const char *path, enum sym_role role)
{
	UT_AUTO char *resolved = path[0] == '/' ? sym_in_root(image->catalog, path) : nullptr;
	return resolved ? sym_try(image, resolved, role) : nullptr;
}

struct sym_file *sym_try_cache(struct sym_image *image, const char *entry, enum sym_role role)
{
	const char *id = image->record.build_id;
	struct sym_file *file = nullptr;
	ut_each (cache, &image->catalog->caches) {
		if (file || !id || strlen(id) < 4)
			break;
		UT_AUTO char *path = ut_format("%s/%.2s/%s", *cache, id, id + 2);
		UT_AUTO char *confined = sym_confine(image->catalog, path);
		if (confined && ut_is_directory(confined)) /* in old caches, PATH is the file itself */
			ut_append(&path, "/%s", entry);
		file = try_confined(image, path, role);
	}
	return file;
}

struct sym_file *sym_try_named(struct sym_image *image, enum sym_role role)
{
	const char *id = image->record.build_id;
	ut_each (named, &image->catalog->named_files)
		if (id && sym_build_ids_match(id, (*named)->build_id))
			return sym_try(image, (*named)->path, role);
	return nullptr;
}

struct sym_file *sym_try_search(struct sym_image *image, const char *directory, enum sym_role role)
{
	ut_words paths = {};
	sym_search(image->catalog, directory, image->record.name, role == SYM_ROLE_MODULE, &paths);
	if (!paths.count) {
		UT_AUTO char *below = ut_format("below %s", directory);
		ut_append_item(&image->tried, below);
	}
	struct sym_file *found = nullptr, *other = nullptr;
	ut_each (path, &paths) {
		struct sym_file *file = try_confined(image, *path, role);
		if (file && sym_judge(image, file) == SYM_PROVEN) {
			found = file;
			other = nullptr;
			break;
		}
		other = file && found && !sym_are_same_build(file, found) ? file : other;
		found = found ? found : file;
	}
	free(paths.at);
	if (other)
		sym_set_fault(image, SYM_AMBIGUOUS_FILE,
			      "it could be %s or %s; give the directory of the right one as --image-path",
			      found->path, other->path);
	return other ? nullptr : found;
}

/* Takes over PATH, which may be nullptr. It is a guess, so a file there needs proof, and a miss is no news.
 */
static struct sym_file *try_guess(struct sym_image *image, char *path)
{
	struct sym_file *file = path ? sym_file_open(image->catalog, path, SYM_ROLE_PROGRAM) : nullptr;
	free(path);
	return file && !file->failure && has_code(file) && sym_judge(image, file) == SYM_PROVEN ? file
												: nullptr;
}

/* A process that still runs leads to the files of its container, and to those that were deleted. */
static struct sym_file *try_running(struct sym_image *image)
{
	const struct sym_mapping *mapping = &image->first_mapping;
	if (image->catalog->root || !(image->record.flags & SYM_THIS_HOST))
		return nullptr;
	struct sym_file *file = nullptr;
	ut_each (root, sym_containers(image->catalog))
		if (!file)
			file = try_guess(image, ut_path_in_root(*root, image->record.path));
	if (!file)
		file = try_guess(image, ut_format("/proc/%u/exe", mapping->pid));
	return file ? file
		    : try_guess(image, ut_format("/proc/%u/map_files/%" PRIx64 "-%" PRIx64, mapping->pid,
						 mapping->start, mapping->end));
}

struct sym_file *sym_find_recorded(struct sym_image *image, enum sym_role role)
{
	struct sym_catalog *catalog = image->catalog;
	struct sym_file *file = sym_try_named(image, role);
	if (!file)
		file = sym_try_in_root(image, image->record.path, role);
	if (!file)
		file = sym_try_cache(image, "elf", role);
	ut_each (named, &catalog->named_files)
		if (!file && !strcmp(ut_base_name((*named)->path), ut_base_name(image->record.path)))
			file = sym_try(image, (*named)->path, role);
	ut_each (directory, &catalog->options.image_paths)
		if (!file)
			file = sym_try_search(image, *directory, role);
	if (!file && role == SYM_ROLE_PROGRAM)
		file = try_running(image);
	if (file)
		return file;
	file = sym_fetch(catalog, image->record.build_id, role);
	return file ? sym_try(image, file->path, role) : nullptr;
}
