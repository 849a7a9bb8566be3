#include "libsym/generated.h"

#include "libsym/catalog.h"
#include "libsym/jit/dump.h"
#include "libsym/locate/locate.h"
#include "libutil/text.h"

bool sym_image_needs(struct sym_image *program, const struct sym_image *library)
{
	struct sym_file *file = sym_image_file(program);
	const struct sym_section *section = file ? sym_section_named(file, ".dynamic") : nullptr;
	if (!section)
		return false;
	for (struct ut_cursor in = sym_section_bytes(file, section); ut_left(&in);) {
		uint64_t tag = ut_word(&in, sym_word_size(file));
		const char *name =
			sym_string_at(sym_linked_strings(file, section), ut_word(&in, sym_word_size(file)));
		if (tag == DT_NEEDED && name && *name &&
		    ut_starts_with(library->record.name, ut_base_name(name)))
			return true;
	}
	return false;
}

struct sym_loads sym_image_loads(struct sym_image *image)
{
	const struct sym_file *file = sym_image_file(image);
	if (!file)
		return (struct sym_loads){};
	return (struct sym_loads){file->dump->loads.at, file->dump->loads.count, file->dump->is_damaged,
				  file->dump->counts_cycles};
}
