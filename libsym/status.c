/* How an image came by its names, or why not. */
#include "libsym/catalog.h"
#include "libsym/dwarf/units.h"
#include "libsym/elf/core.h"
#include "libsym/go/tables.h"
#include "libsym/locate/debug_file.h"
#include "libsym/locate/locate.h"

struct sym_status sym_image_status(struct sym_image *image)
{
	struct sym_file *file = sym_image_file(image);
	if (!file)
		return (struct sym_status){
			.tried = image->tried, .fault = image->fault, .advice = image->advice};
	/* The answer must not depend on what was prefetched. */
	if (image->catalog->options.wants_dwarf)
		sym_dwarf_load(file);
	SYM_HOLD(file);
	sym_file_load_symbols(file);
	struct sym_status status = {
		.file = file->path,
		.debug_file = file->debug ? file->debug->path : nullptr,
		.dwarf_fault = file->dwarf ? file->dwarf->fault : nullptr,
		.has_dwarf = sym_has_other_lines(file) || sym_has_dwarf_section(file, "info") ||
			     (file->debug && sym_has_dwarf_section(file->debug, "info")),
		.has_code = file->elf || file->dump || sym_has_kernel_core(file),
		.is_substitute = image->fault == SYM_WRONG_BUILD_ID || image->fault == SYM_STALE_FILE,
		.is_go = sym_go_tables(file) != nullptr,
		.is_linked = file->elf && file->header.e_type != ET_REL && !file->is_in_memory &&
			     !(image->record.flags & SYM_INJECTED),
		.is_32_bit = file->elf && sym_word_size(file) == 4,
		.is_big_endian = file->header.e_ident[EI_DATA] == ELFDATA2MSB,
		.is_arm = file->header.e_machine == EM_ARM,
	};
	if (file->is_damaged) {
		status.fault = SYM_DAMAGED_FILE;
		status.advice = "its symbol table is damaged or cut short; restore the file";
	} else if (image->record.kind != SYM_VDSO && sym_is_stripped(file)) {
		status.fault = SYM_STRIPPED_FILE;
		status.advice = "the file is stripped; install its debug package (-dbgsym, -debuginfo) or "
				"use --debuginfod";
	}
	return status;
}
