#include "libsym/elf/open.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "libsym/catalog.h"
#include "libsym/elf/frames.h"
#include "libsym/elf/list.h"
#include "libsym/jit/dump.h"
#include "libutil/compress.h"
#include "libutil/file.h"
#include "libutil/text.h"

static struct sym_file *find_or_add(struct sym_catalog *catalog, const char *path, const struct stat *status,
				    enum sym_role role)
{
	SYM_HOLD(catalog);
	struct sym_file_entry *entry = ut_map_put(&catalog->files, {status->st_dev, status->st_ino, role});
	if (!entry->file) {
		struct sym_file file = {.catalog = catalog,
					.path = ut_intern(&catalog->strings, path),
					.status = *status,
					.role = role};
		entry->file = ut_copy(&file, sizeof(file));
		pthread_mutex_init(&entry->file->dwarf_lock, nullptr);
		pthread_mutex_init(&entry->file->frames_lock, nullptr);
		pthread_mutex_init(&entry->file->lock, nullptr);
	}
	return entry->file;
}

/* A file in memory with the expanded contents, or -1. */
static int expand(struct sym_file *file, int fd)
{
	ut_bytes packed = {}, plain = {};
	lseek(fd, 0, SEEK_SET);
	file->failure = ut_read_rest(fd, &packed) ? ut_decompress(packed.at, packed.count, &plain)
						  : ut_file_failure(errno);
	file->is_in_memory = true;
	int expanded = file->failure ? -1 : ut_memory_file(plain.at, plain.count);
	free(packed.at);
	free(plain.at);
	return expanded;
}

static void read_list(struct sym_file *file, int fd)
{
	ut_bytes text = {};
	lseek(fd, 0, SEEK_SET);
	if (!ut_read_rest(fd, &text))
		file->failure = ut_file_failure(errno);
	else if (!ut_decode_utf16(&text))
		file->failure = "its UTF-16 is damaged";
	else
		sym_list_read(file, (char *)text.at, text.count);
	file->list_text = (char *)text.at;
	file->has_symbols = true;
}

/* libelf is given the mapping, not the descriptor: a profile can have more images than a process
 * may have open files. */
static bool map_file(struct sym_file *file, int fd)
{
	size_t size = (size_t)lseek(fd, 0, SEEK_END);
	void *mapping = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, fd, 0);
	if (mapping == MAP_FAILED) {
		file->failure = "it is too large to map into memory";
		return false;
	}
	file->contents = ut_cursor(mapping, size, false);
	return true;
}

static void read_contents(struct sym_file *file, int fd)
{
	char magic[8] = {};
	bool is_compressed = ut_is_compressed(magic, ut_read(fd, magic, sizeof(magic), 0));
	UT_AUTO_FD int expanded = is_compressed ? expand(file, fd) : -1;
	if (is_compressed) {
		fd = expanded;
		if (fd < 0)
			return;
		ut_read(fd, magic, sizeof(magic), 0);
	}
	if (!memcmp(magic, ELFMAG, SELFMAG)) {
		if (map_file(file, fd)) {
			file->elf = elf_memory((char *)file->contents.at, ut_left(&file->contents));
			sym_elf_read_headers(file);
		}
	} else if (file->role == SYM_ROLE_JIT && sym_has_dump_magic(magic)) {
		if (map_file(file, fd))
			sym_dump_read(file);
	} else if (file->role == SYM_ROLE_KERNEL || file->role == SYM_ROLE_JIT) {
		read_list(file, fd);
	} else {
		file->failure = "not an ELF file";
	}
}

static struct sym_file *open_once(struct sym_file *file, int fd, bool is_memory)
{
	SYM_HOLD(file);
	if (!file->opened) {
		file->opened = true;
		file->is_in_memory = is_memory;
		read_contents(file, fd);
	}
	return file;
}

struct sym_file *sym_file_open(struct sym_catalog *catalog, const char *path, enum sym_role role)
{
	struct stat status;
	UT_AUTO_FD int fd = ut_open_regular(path, &status);
	if (fd < 0)
		return nullptr;
	UT_AUTO char *real = ut_real_path(path);
	return open_once(find_or_add(catalog, real ? real : path, &status, role), fd, false);
}

struct sym_file *sym_file_from_memory(struct sym_catalog *catalog, const char *name, const void *data,
				      size_t size, enum sym_role role)
{
	UT_AUTO_FD int fd = ut_memory_file(data, size);
	struct stat status = {.st_ino = ut_hash(data, size, 0), .st_size = (off_t)size};
	return open_once(find_or_add(catalog, name, &status, role), fd, true);
}

void sym_file_destroy(struct sym_file *file)
{
	elf_end(file->elf);
	if (file->contents.at)
		munmap((void *)file->contents.at, ut_left(&file->contents));
	ut_map_free(&file->namesakes);
	ut_pool_free(&file->strings);
	free(file->segments.at);
	free(file->sections.at);
	sym_dump_destroy(file->dump);
	free(file->go);
	free(file->list_text);
	free(file->module_names.at);
	free(file->module_starts.at);
	free(file->symbols.symbols.at);
	free(file->stubs.symbols.at);
	free(file->arm_starts.at);
	sym_frames_destroy(file->eh_frames);
	sym_frames_destroy(file->debug_frames);
	free(file->marks.at);
	free(file);
}

bool sym_is_elf_file(const char *path)
{
	struct stat status;
	char magic[4] = {};
	UT_AUTO_FD int fd = ut_open_regular(path, &status);
	return fd >= 0 && ut_read(fd, magic, sizeof(magic), 0) && !memcmp(magic, "\177ELF", 4);
}
