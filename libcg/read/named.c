#include "libcg/read/named.h"

#include <fnmatch.h>

#include "libsym/names.h"
#include "libsym/runtimes.h"
#include "libutil/text.h"

struct sym_image *cg_named_image(struct sym_catalog *catalog, const char *path, uint32_t domain)
{
	struct sym_record record = {.path = path, .kind = SYM_GIVEN, .domain = domain};
	const char *name = ut_base_name(path);
	UT_AUTO char *module = sym_module_name(path);
	if (ut_starts_with(path, "[kernel.") || ut_starts_with(name, "vmlinux")) {
		record.name = "vmlinux";
		record.layer = SYM_KERNEL;
	} else if (ut_starts_with(name, "xen-syms")) {
		record.layer = SYM_XEN;
	} else if (!fnmatch("perf-*.map", name, 0) || sym_is_injected_name(name) ||
		   ut_starts_with(path, "//anon") || !strcmp(path, "[heap]") ||
		   ut_starts_with(path, "[stack") || ut_starts_with(path, "[anon") ||
		   ut_starts_with(path, "[JIT]")) {
		record.path = SYM_GENERATED_PATH;
	} else if (module && strcmp(module, "unknown") != 0 && strcmp(module, "vdso") != 0 &&
		   strcmp(module, "vsyscall") != 0) {
		record.name = module;
		record.layer = SYM_MODULES;
	}
	return sym_catalog_image(catalog, &record);
}

struct sym_image *cg_addressed_kernel(struct sym_catalog *catalog, uint32_t domain)
{
	struct sym_record kernel = {.path = "vmlinux",
				    .kind = SYM_VMLINUX,
				    .layer = SYM_KERNEL,
				    .origin = SYM_ORIGIN_ELSEWHERE,
				    .flags = SYM_HOLDS_MODULES | SYM_HOLDS_XEN | SYM_HOLDS_USER,
				    .domain = domain};
	return sym_catalog_image(catalog, &kernel);
}
