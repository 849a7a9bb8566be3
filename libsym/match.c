/* Which images a user's word means. */
#include <fnmatch.h>

#include "libsym/catalog.h"
#include "libsym/elf/open.h"
#include "libsym/locate/identity.h"
#include "libsym/locate/locate.h"
#include "libsym/locate/search.h"
#include "libsym/names.h"
#include "libutil/text.h"

/* Is WORD a file, on this machine or in the root, that is the image or a copy of it? */
static bool is_same_file(struct sym_image *image, const char *word)
{
	const struct sym_record *record = &image->record;
	UT_AUTO char *recorded = sym_in_root(image->catalog, record->path);
	UT_AUTO char *rooted = word[0] == '/' ? sym_in_root(image->catalog, word) : nullptr;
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
