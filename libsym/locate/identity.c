#include "libsym/locate/identity.h"

#include <fcntl.h>
#include <libgen.h>
#include <linux/fs.h>
#include <sys/ioctl.h>

#include "libsym/catalog.h"
#include "libsym/elf/open.h"
#include "libsym/locate/search.h"
#include "libutil/file.h"

static bool is_same_inode(const struct stat *a, const struct stat *b)
{
	return a->st_ino == b->st_ino && a->st_dev == b->st_dev;
}

/* A linker's new output often gets the inode of the file it replaces, but not its generation. */
static bool has_other_generation(const char *path, uint64_t recorded)
{
	struct stat status;
	UT_AUTO_FD int fd = recorded ? ut_open_regular(path, &status) : -1;
	union {
		long room;
		uint32_t number;
	} generation = {};
	return fd >= 0 && !ioctl(fd, FS_IOC_GETVERSION, &generation) &&
	       generation.number != (uint32_t)recorded;
}

/* On overlayfs and btrfs, stat's device is not the one that the kernel gave the recorder. */
static bool has_recorded_inode(const struct sym_record *record, const char *path, const struct stat *status)
{
	return record->inode && record->inode == status->st_ino &&
	       (record->flags & SYM_THIS_HOST || record->device == status->st_dev) &&
	       !has_other_generation(path, record->generation);
}

static bool is_after(const struct sym_record *record, struct timespec time)
{
	return record->recorded_by && ut_nanoseconds(time) > record->recorded_by;
}

/* Was the file made, or moved to its place, after the recording? A new link or mode changes its ctime
 * too, and perf's cache makes such links; but they leave its directory alone. */
static bool came_later(const struct sym_record *record, const struct stat *status)
{
	struct statx times;
	if (record->recorded_by && !statx(AT_FDCWD, record->path, 0, STATX_BTIME, &times) &&
	    times.stx_mask & STATX_BTIME &&
	    ut_nanoseconds((struct timespec){times.stx_btime.tv_sec, times.stx_btime.tv_nsec}) >=
		    record->recorded_by)
		return true;
	UT_AUTO char *copy = ut_strdup(record->path);
	struct stat directory;
	return is_after(record, status->st_mtim) ||
	       (is_after(record, status->st_ctim) && !stat(dirname(copy), &directory) &&
		is_after(record, directory.st_mtim));
}

static const struct sym_occupant *occupant_of(struct sym_image *image)
{
	const struct sym_record *record = &image->record;
	struct sym_occupant *occupant = &image->occupant;
	if (occupant->is_known)
		return occupant;
	occupant->is_known = true;
	occupant->exists = record->path[0] == '/' && !stat(record->path, &occupant->status);
	occupant->has_inode = occupant->exists && has_recorded_inode(record, record->path, &occupant->status);
	occupant->came_later = occupant->exists && came_later(record, &occupant->status);
	return occupant;
}

static bool is_in_place(struct sym_image *image)
{
	const struct sym_occupant *occupant = occupant_of(image);
	return occupant->has_inode && !is_after(&image->record, occupant->status.st_mtim);
}

bool sym_image_is_in_place(struct sym_image *image)
{
	SYM_HOLD(image);
	return !image->catalog->root && is_in_place(image);
}

struct sym_image *sym_image_mapped(struct sym_image *image, struct sym_mapping mapping)
{
	SYM_HOLD(image);
	if (!image->first_mapping.end)
		image->first_mapping = mapping;
	uint64_t written = is_in_place(image) ? ut_nanoseconds(image->occupant.status.st_mtim) : 0;
	if (!mapping.made_by || written <= mapping.made_by)
		return image;
	struct sym_record earlier = image->record;
	earlier.recorded_by = written - 1;
	earlier.flags |= SYM_OVERWRITTEN;
	return sym_catalog_image(image->catalog, &earlier);
}

bool sym_are_one_file(const struct sym_image *first, const struct sym_image *second)
{
	const struct sym_record *a = &first->record, *b = &second->record;
	return a->inode == b->inode && a->recorded_by == b->recorded_by &&
	       (!a->generation || !b->generation || a->generation == b->generation);
}

void sym_set_rivals(struct sym_image *const *images, size_t count, const struct sym_image *owner)
{
	struct sym_catalog *catalog = images[0]->catalog;
	pthread_mutex_lock(&catalog->lock);
	struct sym_image *const *kept =
		ut_arena_copy(&catalog->strings.arena, images, count * sizeof(struct sym_image *));
	pthread_mutex_unlock(&catalog->lock);
	for (size_t i = 0; i < count; i++) {
		struct sym_image *image = images[i];
		SYM_HOLD(image);
		image->rivals = kept;
		image->rival_count = count;
		image->has_lost_id = !owner || !sym_are_one_file(image, owner);
		free(image->advice);
		free(image->tried);
		image->fault = SYM_NO_FAULT;
		image->advice = image->tried = nullptr;
		image->file = nullptr;
		image->base = 0;
		image->located = false;
	}
}

bool sym_are_same_build(const struct sym_file *a, const struct sym_file *b)
{
	if (a == b || (a->build_id && b->build_id))
		return a->build_id == b->build_id;
	size_t size = ut_left(&a->contents);
	return size && size == ut_left(&b->contents) && !memcmp(a->contents.at, b->contents.at, size);
}

/* The file at the image's path on the machine that recorded it, if that is this one and it was there when
 * the recording ended. It is the file that ran, or else, say, the host's where a container had its own. */
static const struct sym_file *contemporary(struct sym_image *image)
{
	const struct sym_occupant *occupant = occupant_of(image);
	if (!(image->record.flags & SYM_THIS_HOST) || !image->record.inode || !occupant->exists ||
	    (occupant->came_later && !is_in_place(image)))
		return nullptr;
	const struct sym_file *file = sym_file_open(image->catalog, image->record.path, SYM_ROLE_PROGRAM);
	return file && !file->failure ? file : nullptr;
}

/* Was the listed build id read from another file than the one that ran? */
static bool is_id_doubtful(struct sym_image *image)
{
	if (image->has_lost_id || image->record.flags & SYM_OVERWRITTEN)
		return true;
	const struct sym_file *there = contemporary(image);
	return there && sym_build_ids_match(image->record.build_id, there->build_id) != is_in_place(image);
}

static bool is_a_rivals(const struct sym_image *image, const struct sym_file *file)
{
	for (size_t i = 0; i < image->rival_count; i++)
		if (image->rivals[i]->record.inode != image->record.inode &&
		    has_recorded_inode(&image->rivals[i]->record, file->path, &file->status))
			return true;
	return false;
}

static bool is_at_its_path_in_root(const struct sym_image *image, const struct sym_file *file)
{
	UT_AUTO char *path = sym_in_root(image->catalog, image->record.path);
	struct stat status;
	return image->catalog->root && path && !stat(path, &status) && is_same_inode(&status, &file->status);
}

/* For a file that neither its inode nor a build id vouches for. */
static enum sym_verdict judge_by_circumstances(struct sym_image *image, const struct sym_file *file,
					       bool has_listed_id)
{
	const struct sym_record *record = &image->record;
	const struct sym_occupant *occupant = occupant_of(image);
	bool is_newer = is_after(record, file->status.st_mtim);
	if (occupant->exists && is_same_inode(&occupant->status, &file->status)) {
		if (occupant->came_later || record->flags & SYM_DELETED)
			return SYM_CHANGED;
		return record->inode ? SYM_OTHER_FILE : SYM_PLAUSIBLE;
	}
	const struct sym_file *there = contemporary(image);
	if (there && is_in_place(image))
		return sym_are_same_build(file, there) ? SYM_PROVEN : SYM_OTHER_FILE;
	bool is_superseded = image->has_lost_id || record->flags & SYM_OVERWRITTEN;
	if (is_a_rivals(image, file) || (is_superseded && (has_listed_id || !record->build_id)))
		return SYM_OTHER_FILE;
	/* A container may well have the same build as its host, but only the user can say so. */
	if (there && sym_are_same_build(file, there))
		return is_at_its_path_in_root(image, file) ? SYM_PLAUSIBLE : SYM_OTHER_FILE;
	return is_newer ? SYM_CHANGED : SYM_PLAUSIBLE;
}

enum sym_verdict sym_judge(struct sym_image *image, const struct sym_file *file)
{
	const struct sym_record *record = &image->record;
	if (!file->elf)
		return SYM_PLAUSIBLE;
	bool has_id = record->build_id && sym_build_ids_match(record->build_id, file->build_id);
	bool is_listed = record->flags & SYM_LISTED_ID;
	if (has_recorded_inode(record, file->path, &file->status) &&
	    !is_after(record, file->status.st_mtim)) {
		/* Copying over a file can keep its mtime, but not its ctime. */
		bool is_rewritten =
			is_listed && !has_id && is_after(record, file->status.st_ctim) && is_in_place(image);
		return is_rewritten ? SYM_OTHER_BUILD : SYM_PROVEN;
	}
	if (record->build_id && !(is_listed && is_id_doubtful(image)))
		return has_id ? SYM_PROVEN : SYM_OTHER_BUILD;
	if (image->catalog->options.ignore_mtime)
		return SYM_PLAUSIBLE;
	if (record->mtime)
		return record->mtime == (uint64_t)file->status.st_mtime ? SYM_PLAUSIBLE : SYM_CHANGED;
	return judge_by_circumstances(image, file, has_id);
}
