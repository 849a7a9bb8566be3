#include "libsym/locate/kernel.h"

#include <unistd.h>

#include "libsym/catalog.h"
#include "libsym/elf/open.h"
#include "libsym/locate/candidates.h"
#include "libsym/locate/debug_file.h"
#include "libsym/locate/debuginfod.h"
#include "libsym/locate/host.h"
#include "libsym/locate/search.h"
#include "libsym/names.h"
#include "libutil/text.h"

static struct sym_file *with_symbols(struct sym_file *file)
{
	if (file) {
		SYM_HOLD(file);
		sym_file_load_symbols(file);
	}
	return file;
}

/* Where the anchor is in FILE, or 0. */
static uint64_t anchor_address(struct sym_file *file, const char *anchor)
{
	with_symbols(file);
	if (!strcmp(anchor, "_text"))
		return file->text ? file->text : (file->header.e_machine == EM_X86_64 ? file->stext : 0);
	if (!strcmp(anchor, "_stext"))
		return file->stext ? file->stext : file->text;
	const struct sym_section *text = sym_section_named(file, ".text");
	/* Whichever marker comes first stands before head or init code. */
	return text ? text->address : UT_MAX(file->text, file->stext);
}

static void use_kernel_file(struct sym_image *image, struct sym_file *file)
{
	const char *anchor = image->record.anchor;
	uint64_t address = anchor ? anchor_address(file, anchor) : 0;
	if (anchor && !address && !strcmp(anchor, "_text"))
		address = anchor_address(file, file->elf ? ".text" : "_stext");
	if (anchor && !address) {
		sym_set_fault(image, SYM_DAMAGED_FILE,
			      "%s has no %s, from which the recorded addresses count", file->path, anchor);
		return;
	}
	image->file = file;
	image->shift = anchor ? address - image->record.base : 0;
	image->base = anchor_address(file, "_stext");
}

static const char *domain_image(const struct sym_image *image)
{
	ut_each (guest, &image->catalog->options.domain_images)
		if (guest->domain == image->record.domain)
			return guest->path;
	return nullptr;
}

bool sym_has_given_kernel(const struct sym_image *image)
{
	const struct sym_options *options = &image->catalog->options;
	return domain_image(image) || (!image->record.domain && (options->vmlinux || options->kallsyms));
}

/* perf maps the kernel up to its _etext, or in later versions its _edata. */
static bool has_recorded_size(struct sym_image *image, struct sym_file *file)
{
	const struct sym_record *record = &image->record;
	uint64_t start = record->size ? anchor_address(file, record->anchor) : 0;
	if (!start || !file->etext || (file->elf && record->build_id) ||
	    file->etext - start == record->size || file->edata - start == record->size)
		return true;
	/* A list of code alone has no _edata to compare. */
	if (!file->edata && record->size > file->etext - start && record->flags & SYM_MAY_END_AT_DATA)
		return true;
	sym_set_fault(image, SYM_WRONG_KERNEL,
		      "%s is of another build: its size is not that of the recorded kernel; give the "
		      "recorded one's vmlinux or kallsyms",
		      file->path);
	ut_append_item(&image->tried, file->path);
	return false;
}

/* The ELF file, or else the list, that an option gives for this kernel. */
static struct sym_file *given_file(struct sym_image *image, bool elf)
{
	const struct sym_options *options = &image->catalog->options;
	bool is_host = !image->record.domain;
	const char *paths[] = {domain_image(image), is_host ? options->vmlinux : nullptr,
			       is_host ? options->kallsyms : nullptr};
	for (size_t i = 0; i < UT_COUNT(paths); i++) {
		struct sym_file *file =
			paths[i] ? sym_file_open(image->catalog, paths[i], SYM_ROLE_KERNEL) : nullptr;
		if (file && !file->elf == !elf)
			return sym_try_given(image, paths[i], SYM_ROLE_KERNEL) &&
					       has_recorded_size(image, file)
				       ? file
				       : nullptr;
	}
	return nullptr;
}

static bool is_same_boot(const struct sym_record *record, struct sym_file *list)
{
	return !record->anchor || !record->base || anchor_address(list, record->anchor) == record->base;
}

static struct sym_file *running_kernel(struct sym_image *image)
{
	const struct sym_record *record = &image->record;
	if (image->catalog->root || record->domain || record->origin == SYM_ORIGIN_ELSEWHERE ||
	    (record->origin == SYM_ORIGIN_UNKNOWN && !record->size))
		return nullptr;
	struct sym_file *list = sym_try_given(image, "/proc/kallsyms", SYM_ROLE_KERNEL);
	if (!list || (record->anchor && record->build_id && sym_host_kernel_build_id()))
		return list;
	/* A recording that says nothing of its machine must agree on both ends of the kernel. */
	uint64_t end = record->base + record->size;
	bool is_proven = record->origin == SYM_ORIGIN_HERE || end == list->etext || end == list->edata;
	return is_proven && is_same_boot(record, list) ? list : nullptr;
}

/* A symbol list of the recorded kernel, though perhaps of another boot. */
static struct sym_file *kernel_list(struct sym_image *image)
{
	if (!image->looked_for_list) {
		image->looked_for_list = true;
		image->list = given_file(image, false);
		if (!image->list && image->record.detail)
			image->list = sym_try_given(image, image->record.detail, SYM_ROLE_KERNEL);
		if (!image->list)
			image->list = running_kernel(image);
		if (!image->list && image->record.anchor)
			image->list = sym_try_cache(image, "kallsyms", SYM_ROLE_KERNEL);
	}
	return image->list;
}

struct sym_file *sym_list_of_same_boot(struct sym_image *kernel)
{
	SYM_HOLD(kernel);
	struct sym_file *list = kernel_list(kernel);
	return list && !list->elf && !kernel->is_of_other_boot && is_same_boot(&kernel->record, list)
		       ? list
		       : nullptr;
}

/* Only a build id shows that a vmlinux on this machine is the one that ran. */
static struct sym_file *installed_vmlinux(struct sym_image *image)
{
	static const char *const places[][2] = {
		{"/usr/lib/debug/boot/vmlinux-", ""},
		{"/usr/lib/debug/lib/modules/", "/vmlinux"},
		{"/boot/vmlinux-", ""},
		{"/lib/modules/", "/build/vmlinux"},
	};
	const struct sym_record *record = &image->record;
	if (!record->build_id || !record->anchor)
		return nullptr;
	struct sym_file *file = sym_try_named(image, SYM_ROLE_KERNEL);
	for (size_t i = 0; !file && !image->catalog->root && record->release && i < UT_COUNT(places); i++) {
		UT_AUTO char *path = ut_format("%s%s%s", places[i][0], record->release, places[i][1]);
		file = sym_try_given(image, path, SYM_ROLE_KERNEL);
	}
	if (!file)
		file = sym_try_cache(image, "elf", SYM_ROLE_KERNEL);
	return file && file->elf ? file : nullptr;
}

static struct sym_file *find_kernel(struct sym_image *image)
{
	const struct sym_record *record = &image->record;
	bool has_recorded_path = !ut_compare_text(record->anchor, ".text");
	struct sym_file *file = has_recorded_path ? sym_find_recorded(image, SYM_ROLE_KERNEL) : nullptr;
	if (!file)
		file = installed_vmlinux(image);
	if (!file && image->catalog->options.wants_code && record->anchor)
		file = sym_fetch(image->catalog, record->build_id, SYM_ROLE_KERNEL);
	/* The kernel takes far longer to print its symbols than we take to read perf's copy of them. */
	if (!file && record->anchor && record->origin == SYM_ORIGIN_HERE && !record->detail &&
	    !(image->catalog->options.wants_code && !access("/proc/kcore", R_OK)))
		file = sym_try_cache(image, "kallsyms", SYM_ROLE_KERNEL);
	if (!file && !has_recorded_path)
		file = kernel_list(image);
	return !file && record->anchor ? sym_fetch(image->catalog, record->build_id, SYM_ROLE_KERNEL) : file;
}

void sym_locate_kernel(struct sym_image *image)
{
	const struct sym_record *record = &image->record;
	struct sym_file *file = given_file(image, true);
	struct sym_file *list = given_file(image, false);
	if (!file)
		file = sym_has_given_kernel(image) ? list : find_kernel(image);
	if (file)
		use_kernel_file(image, file);
	else if (record->domain)
		sym_set_fault(image, SYM_MISSING_KERNEL,
			      "give this guest's kernel with --domain-image=%u=FILE", record->domain);
	else
		sym_set_fault(image, SYM_MISSING_KERNEL,
			      "give the recorded kernel with --vmlinux, or a copy of its /proc/kallsyms with "
			      "--kallsyms");
	/* Whole addresses do not tell how far the kernel was moved, but its kallsyms does. */
	if (image->file && list && !record->anchor && image->base && anchor_address(list, "_stext"))
		image->shift = image->base - anchor_address(list, "_stext");
}

static bool use_module_lines(struct sym_image *image)
{
	enum { PAGE = 4096 };
	const struct sym_record *record = &image->record;
	struct sym_file *list = record->kernel ? sym_list_of_same_boot(record->kernel) : nullptr;
	for (size_t i = 1; list && i < list->module_names.count; i++) {
		uint64_t first = list->module_starts.at[i];
		if (!sym_same_module(list->module_names.at[i], record->name))
			continue;
		/* Without a load address, the first symbol must be seen to begin the module. */
		bool is_whole = record->flags & SYM_WHOLE_ADDRESSES;
		if (!is_whole && (record->base ? first - record->base >= record->size : first % PAGE))
			return false;
		image->file = list;
		image->module = (uint16_t)i;
		image->base = record->base ? record->base : first;
		image->shift = is_whole ? 0 : image->base;
		return true;
	}
	return false;
}

static struct sym_file *module_file(struct sym_image *image)
{
	static const char *const trees[] = {"/lib/modules", "/usr/lib/modules", "/usr/lib/debug/lib/modules"};
	const struct sym_record *record = &image->record;
	bool has_root = image->catalog->root;
	/* This machine's modules are another build, even if it has a kernel of the same release. */
	bool may_search = has_root || record->build_id || record->origin == SYM_ORIGIN_HERE;
	const char *release = !record->release && !has_root ? sym_host_release() : record->release;
	struct sym_file *file = sym_find_recorded(image, SYM_ROLE_MODULE);
	for (size_t i = 0; !file && may_search && i < UT_COUNT(trees); i++) {
		UT_AUTO char *tree = ut_format("%s/%s", trees[i], release ? release : "");
		UT_AUTO char *directory = sym_in_root(image->catalog, tree);
		if (directory)
			file = sym_try_search(image, directory, SYM_ROLE_MODULE);
	}
	return file;
}

void sym_locate_module(struct sym_image *image)
{
	/* kallsyms knows the true layout, but no DWARF. */
	bool lines_first = !image->catalog->options.wants_code || image->record.flags & SYM_WHOLE_ADDRESSES;
	if (lines_first && use_module_lines(image))
		return;
	image->file = module_file(image);
	if (!image->file && !use_module_lines(image))
		sym_set_fault(
			image, SYM_MISSING_MODULE,
			"the module was not found; use --image-path, --root, or --kallsyms of the same boot");
}

void sym_locate_hypervisor(struct sym_image *image)
{
	struct sym_catalog *catalog = image->catalog;
	struct sym_file *file =
		catalog->options.xen ? sym_try_given(image, catalog->options.xen, SYM_ROLE_KERNEL) : nullptr;
	/* Every domain ran the same hypervisor, so any path that was recorded for it will do. */
	ut_each (other, &catalog->hypervisors)
		if (!file)
			file = sym_try_in_root(image, (*other)->record.path, SYM_ROLE_KERNEL);
	if (!file && image->record.path[0] == '/')
		file = sym_find_recorded(image, SYM_ROLE_KERNEL);
	if (file)
		use_kernel_file(image, file);
	else
		sym_set_fault(image, SYM_MISSING_HYPERVISOR,
			      "give xen-syms, its .map or /proc/xen/xensyms with --xen");
}

uint64_t sym_whole_address(const struct sym_image *image, uint64_t address)
{
	bool is_cut = image->record.flags & SYM_CUT_ADDRESSES && address <= UINT32_MAX;
	return is_cut ? address | (image->base & ~(uint64_t)UINT32_MAX) : address;
}
