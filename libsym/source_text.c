#include "libsym/source_text.h"

#include <errno.h>

#include "libsym/catalog.h"
#include "libsym/dwarf/line_table.h"
#include "libsym/dwarf/lines.h"
#include "libsym/locate/debuginfod.h"
#include "libsym/locate/locate.h"
#include "libsym/locate/search.h"
#include "libsym/locate/source_paths.h"
#include "libutil/file.h"
#include "libutil/text.h"

/* libiberty has this, but installs no header for it. */
void *md5_buffer(const char *buffer, size_t length, void *digest);

enum { LARGEST_TEXT = 64 << 20 };

struct request {
	struct sym_catalog *catalog;
	const char *build_id;
	struct sym_source_facts facts;
	uint64_t built_by; /* in nanoseconds since 1970; 0 if unknown */
	char *tried;
};

/* The code was compiled before any of its files was written, and before it ran. */
static uint64_t built_by(struct sym_image *image, uint64_t recorded)
{
	const struct sym_file *file = image->file;
	uint64_t time = ut_earlier_time(recorded, image->record.recorded_by);
	if (file)
		return ut_earlier_time(ut_earlier_time(time, ut_nanoseconds(file->status.st_mtim)),
				       file->debug ? ut_nanoseconds(file->debug->status.st_mtim) : 0);
	UT_AUTO char *path =
		image->record.path[0] == '/' ? sym_in_root(image->catalog, image->record.path) : nullptr;
	struct stat status;
	return ut_earlier_time(time, path && !stat(path, &status) ? ut_nanoseconds(status.st_mtim) : 0);
}

/* Returns why the file at PATH may not be shown, or nullptr. */
static const char *read_text(const struct request *request, const char *path, bool is_trusted,
			     struct sym_text *text)
{
	struct stat status;
	UT_AUTO_FD int fd = ut_open_regular(path, &status);
	if (fd < 0)
		return errno == ENOENT || errno == ENOTDIR ? "" : ut_file_failure(errno);
	if (status.st_size > LARGEST_TEXT)
		return "larger than the limit of 64 MiB";
	if (!is_trusted && !request->facts.md5 &&
	    (!request->built_by || ut_nanoseconds(status.st_mtim) > request->built_by)) {
		text->has_changed = true;
		return "it has changed since it was compiled";
	}
	ut_bytes bytes = {};
	bytes.count = ut_read(fd, ut_reserve(&bytes, (size_t)status.st_size + 1), (size_t)status.st_size, 0);
	bytes.at[bytes.count] = 0;
	uint32_t digest[SYM_MD5_SIZE / 4];
	bool differs = request->facts.md5 && memcmp(md5_buffer((char *)bytes.at, bytes.count, digest),
						    request->facts.md5, SYM_MD5_SIZE) != 0;
	text->has_changed = differs;
	ut_decode_utf16(&bytes);
	if ((differs && !is_trusted) || !bytes.count || memchr(bytes.at, 0, bytes.count)) {
		free(bytes.at);
		return differs ? "its checksum is not that of what was compiled" : "it is no text";
	}
	text->path = sym_intern(request->catalog, path);
	text->bytes = (char *)bytes.at;
	text->remark =
		differs ? ut_strdup(
				  "its checksum is not that of what was compiled, but --source-path gives it")
			: nullptr;
	for (char *at = text->bytes, *line; (line = ut_next_line(&at, text->bytes + bytes.count));)
		ut_push(&text->lines, line);
	return nullptr;
}

/* Takes over PATH, which may be nullptr. */
static bool try_text(struct request *request, char *path, bool is_trusted, struct sym_text *text)
{
	const char *failure = path ? read_text(request, path, is_trusted, text) : "";
	if (path && failure) {
		ut_append_item(&request->tried, path);
		if (*failure)
			ut_append(&request->tried, " (%s)", failure);
	}
	free(path);
	return !failure;
}

/* A relative path does not say from where, so only a checksum can vouch for what is there. */
static char *in_place(const struct request *request, const char *path)
{
	if (*path == '/')
		return sym_in_root(request->catalog, path);
	return request->facts.md5 && !request->catalog->root ? sym_tidy_path(path) : nullptr;
}

bool sym_is_systems_source(const char *path)
{
	return ut_starts_with(path, "/usr/include/") || ut_starts_with(path, "/usr/lib/") ||
	       ut_starts_with(path, "/usr/bin/../") || ut_starts_with(path, "/rustc/");
}

static void find_text(struct request *request, const char *file, struct sym_text *text)
{
	const char *directory = request->facts.directory;
	bool has_directory = directory && ut_starts_with(file, directory) && file[strlen(directory)] == '/';
	UT_AUTO char *whole = *file == '/' || !directory || has_directory
				      ? ut_strdup(file)
				      : ut_format("%s/%s", directory, file);
	UT_AUTO char *path = sym_tidy_path(whole),
		     *own_path = sym_tidy_path(has_directory ? file + strlen(directory) + 1 : file);
	/* A system's header is not the user's file of the same name. */
	bool is_systems = sym_is_systems_source(path);
	if (is_systems && try_text(request, in_place(request, whole), false, text))
		return;
	UT_AUTO char *searched = nullptr;
	char *given = sym_find_in_source_paths(request->catalog, path, own_path, &searched);
	if (!given && searched)
		ut_append_item(&request->tried, searched);
	if (try_text(request, given, true, text) ||
	    (!is_systems && try_text(request, in_place(request, whole), false, text)) ||
	    try_text(request, sym_fetch_source(request->catalog, request->build_id, whole), true, text))
		return;
	if (!request->tried && *whole == '/')
		request->tried = ut_format("%s in the root", path);
	text->remark =
		request->tried
			? ut_format("tried %s; say where the sources are with --source-path", request->tried)
			: ut_format("%s is a relative path; say where it starts with --source-path", whole);
}

const struct sym_text *sym_image_text(struct sym_image *image, uint64_t address, const char *file,
				      uint64_t recorded)
{
	struct sym_catalog *catalog = image->catalog;
	const char *directory = sym_image_unit(image, address).directory;
	struct sym_text_entry *entry = ut_map_put(
		&catalog->texts, {image, sym_intern(catalog, file), sym_intern(catalog, directory)});
	if (entry->text)
		return entry->text;
	struct sym_text *text = entry->text = ut_alloc(1, sizeof(*text));
	struct sym_file *holder = sym_image_file(image);
	struct request request = {catalog, holder ? holder->build_id : nullptr,
				  .built_by = built_by(image, recorded)};
	if (holder)
		request.facts = sym_dwarf_source_facts(holder, address, file);
	find_text(&request, file, text);
	free(request.tried);
	return text;
}
