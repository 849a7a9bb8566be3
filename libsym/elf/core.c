#include "libsym/elf/core.h"

#include "libutil/file.h"
#include "libutil/text.h"

static int open_core(const struct sym_file *list)
{
	const char *name = ut_base_name(list->path);
	if (list->role != SYM_ROLE_KERNEL || strcmp(name, "kallsyms") != 0)
		return -1;
	UT_AUTO char *path = ut_format("%.*skcore", (int)(name - list->path), list->path);
	struct stat status;
	return !lstat(path, &status) && S_ISREG(status.st_mode) ? ut_open_regular(path, &status) : -1;
}

bool sym_has_kernel_core(const struct sym_file *list)
{
	UT_AUTO_FD int fd = open_core(list);
	return fd >= 0;
}

/* /proc/kcore cannot be mapped. */
void sym_read_kernel_core(const struct sym_file *list, uint64_t address, size_t size, ut_bytes *bytes,
			  GElf_Ehdr *header)
{
	UT_AUTO_FD int fd = open_core(list);
	Elf *elf = fd < 0 ? nullptr : elf_begin(fd, ELF_C_READ, nullptr);
	size_t count = 0;
	if (gelf_getehdr(elf, header))
		elf_getphdrnum(elf, &count);
	GElf_Phdr segment;
	for (size_t i = 0; i < count && !bytes->count && gelf_getphdr(elf, (int)i, &segment); i++) {
		uint64_t into = address - segment.p_vaddr;
		if (segment.p_type != PT_LOAD || into >= segment.p_filesz)
			continue;
		size = (size_t)UT_MIN(size, segment.p_filesz - into);
		bytes->count = ut_read(fd, ut_reserve(bytes, size), size,
				       (int64_t)((segment.p_offset + into) & INT64_MAX));
	}
	elf_end(elf);
}
