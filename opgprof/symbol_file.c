#include "opgprof/symbol_file.h"
#include "libutil/file.h"

#include "config.h"

#include <bfd.h>
#include <unistd.h>

static bool fill(bfd *file, const ut_words *names, asymbol **symbols)
{
	if (!bfd_set_format(file, bfd_object) || !bfd_set_file_flags(file, EXEC_P | HAS_SYMS))
		return false;
	asection *text = bfd_make_section_with_flags(file, ".text", SEC_ALLOC | SEC_CODE | SEC_READONLY);
	uint64_t start = symbol_file_address(0);
	if (!text || !bfd_set_section_vma(text, start) ||
	    !bfd_set_section_size(text, symbol_file_address(names->count + 1) - start))
		return false;
	/* gprof gives the last symbol no samples, and accepts any name only if it is global. */
	for (size_t i = 0; i <= names->count; i++) {
		asymbol *symbol = symbols[i] = bfd_make_empty_symbol(file);
		if (!symbol)
			return false;
		symbol->name = i < names->count ? names->at[i] : "_etext";
		symbol->section = text;
		symbol->value = symbol_file_address(i) - start;
		symbol->flags = BSF_GLOBAL | BSF_FUNCTION;
	}
	return bfd_set_symtab(file, symbols, (unsigned)names->count + 1);
}

bool symbol_file_write(const ut_words *names, struct gmon_target target, struct ut_output *out,
		       struct ut_error *error)
{
	/* libbfd needs a file that it can seek in, and OUT may be none. */
	UT_AUTO_FD int fd = ut_memory_file(nullptr, 0);
	UT_AUTO char *format =
		ut_format("elf%d-%s", target.is_32_bit ? 32 : 64, target.is_big_endian ? "big" : "little");
	UT_AUTO asymbol **symbols = ut_alloc(names->count + 2, sizeof(asymbol *));
	bfd *file = bfd_fopen("gmon.elf", format, "w", dup(fd));
	bool ok = file && fill(file, names, symbols);
	ok = file && bfd_close(file) && ok;
	if (!ok)
		return ut_fail(error, "cannot make %s: %s", out->name, bfd_errmsg(bfd_get_error()));
	char buffer[1 << 16];
	for (size_t done = 0, size; (size = ut_read(fd, buffer, sizeof(buffer), (int64_t)done)); done += size)
		ut_write(out, buffer, size);
	return true;
}
