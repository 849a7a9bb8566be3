#include "libsym/dwarf/split.h"

#include <dwarf.h>
#include <libgen.h>

#include "libsym/dwarf/open.h"
#include "libsym/locate/search.h"
#include "libutil/file.h"

/* HOLDER is the file with the skeleton. If that is in the root, all else must be too. */
static bool may_be_opened(const struct sym_file *holder, const char *path)
{
	struct stat status;
	if (stat(path, &status))
		return true;
	UT_AUTO char *real = ut_real_path(path);
	return real && S_ISREG(status.st_mode) &&
	       (sym_is_in_root(holder->catalog, real) || !sym_is_in_root(holder->catalog, holder->path));
}

static uint64_t id_of(Dwarf_CU *unit)
{
	uint64_t id = 0;
	dwarf_cu_info(unit, nullptr, nullptr, nullptr, nullptr, &id, nullptr, nullptr);
	return id;
}

static bool holds_unit(const char *path, uint64_t id)
{
	struct stat status;
	UT_AUTO_FD int fd = ut_open_regular(path, &status);
	Dwarf *dwarf = fd < 0 ? nullptr : dwarf_begin(fd, DWARF_C_READ);
	bool found = false;
	uint8_t type;
	for (Dwarf_CU *unit = nullptr;
	     dwarf && !found && !dwarf_get_units(dwarf, unit, &unit, nullptr, &type, nullptr, nullptr);)
		found = type == DW_UT_split_compile && id_of(unit) == id;
	dwarf_end(dwarf);
	return found;
}

static char *path_from(const char *directory, const char *path)
{
	return path[0] == '/' ? ut_strdup(path) : ut_format("%s/%s", directory, path);
}

bool sym_whole_unit(const struct sym_file *holder, Dwarf_Die *unit)
{
	const char *name = sym_die_string(unit, DW_AT_dwo_name),
		   *built_in = sym_die_string(unit, DW_AT_comp_dir);
	name = name ? name : sym_die_string(unit, DW_AT_GNU_dwo_name);
	if (!name)
		return true;
	UT_AUTO char *copy = ut_strdup(holder->path);
	const char *directory = dirname(copy);
	UT_AUTO char *package = ut_format("%s.dwp", holder->path);
	UT_AUTO char *beside = path_from(directory, name);
	UT_AUTO char *build_directory = path_from(directory, built_in ? built_in : ".");
	UT_AUTO char *as_built = path_from(build_directory, name);
	Dwarf_Die whole = {};
	if (may_be_opened(holder, package) && may_be_opened(holder, beside) &&
	    (may_be_opened(holder, as_built) || holds_unit(beside, id_of(unit->cu))))
		dwarf_cu_info(unit->cu, nullptr, nullptr, nullptr, &whole, nullptr, nullptr, nullptr);
	if (whole.addr)
		*unit = whole;
	return whole.addr;
}
