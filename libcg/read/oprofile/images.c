/* What the parts of a sample file's name stand for. */
#include <sys/stat.h>
#include <time.h>

#include "libcg/read/oprofile/oprofile.h"
#include "libutil/text.h"

/* Only the files of an image itself record its time stamp, and only they tell a vDSO from other
 * anonymous memory; a callee takes both from them. */
struct stamp {
	struct {
		const char *app, *path;
	} key;
	uint64_t mtime;
};

struct vdso {
	struct {
		uint64_t tgid, start, end;
	} key;
};

struct process {
	uint64_t key;
	const char *jit_symbols;
};

struct finder {
	struct op_session *session;
	UT_MAP(struct stamp) stamps;
	UT_MAP(struct vdso) vdsos;
	UT_MAP(struct process) processes;
	struct sym_record kernel; /* the session's own, for its modules */
	enum sym_origin origin;
};

/* A session names no machine. It is this kernel's if its files came to this disk since the boot and
 * while operf ran, which is not so for a copy. */
static enum sym_origin origin_of(const struct op_session *session)
{
	uint64_t stop = op_last_stop(session), boot = sym_boot_time() / 1'000'000'000;
	ut_each (file, &session->files)
		if (file->born < boot || file->born > stop + 1)
			return SYM_ORIGIN_ELSEWHERE;
	return stop <= (uint64_t)time(nullptr) ? SYM_ORIGIN_HERE : SYM_ORIGIN_ELSEWHERE;
}

static void learn_from(struct finder *finder, const struct op_file *file)
{
	const struct op_part *image = &file->name.image;
	if (image->marker != OP_ANON) {
		ut_map_put(&finder->stamps, {file->name.app.name, image->name})->mtime = file->contents.mtime;
		ut_map_put(&finder->stamps, {nullptr, image->name})->mtime = file->contents.mtime;
		return;
	}
	if (!strcmp(image->name, "[vdso]"))
		ut_map_id(&finder->vdsos, {image->tgid, image->start, image->end});
	struct process *process = ut_map_put(&finder->processes, image->tgid);
	UT_AUTO char *path =
		ut_format("%.*s%u.jo", (int)(file->name_offset + image->prefix), file->path, image->tgid);
	struct stat status;
	if (!process->jit_symbols && !lstat(path, &status) && S_ISREG(status.st_mode))
		process->jit_symbols = ut_intern(&finder->session->strings, path);
}

static uint64_t stamp_of(const struct finder *finder, const struct op_file *file, const struct op_part *part)
{
	if (part->name == file->name.image.name)
		return file->contents.mtime;
	const struct stamp *stamp = ut_map_get(&finder->stamps, {file->name.app.name, part->name});
	stamp = stamp ? stamp : ut_map_get(&finder->stamps, {nullptr, part->name});
	return stamp ? stamp->mtime : 0;
}

static void describe_anonymous(const struct finder *finder, const struct op_part *part,
			       struct sym_record *record)
{
	const struct process *process = ut_map_get(&finder->processes, part->tgid);
	if (!strcmp(part->name, "[vdso]") ||
	    ut_map_get(&finder->vdsos, {part->tgid, part->start, part->end})) {
		record->path = "[vdso]";
		record->kind = SYM_VDSO;
		record->base = part->start > UINT32_MAX ? UINT64_MAX : 0;
		record->origin = finder->origin;
	} else {
		record->path = SYM_GENERATED_PATH;
		record->kind = SYM_JIT;
		record->pid = part->tgid;
		record->flags = finder->origin == SYM_ORIGIN_HERE ? SYM_THIS_HOST : 0;
		record->detail = process ? process->jit_symbols : nullptr;
	}
}

/* NAME less `domainN-`, which sets the record's domain. */
static const char *passive_role(const char *name, struct sym_record *record)
{
	uint64_t domain;
	const char *at = name + strlen("domain");
	if (!ut_starts_with(name, "domain") || !ut_scan_number(&at, 10, &domain) || *at != '-' ||
	    domain > INT32_MAX)
		return nullptr;
	record->domain = (uint32_t)domain;
	return at + 1;
}

static void describe_kernel(const struct finder *finder, const struct op_part *part,
			    struct sym_record *record)
{
	const char *name = ut_base_name(part->name), *passive = passive_role(name, record),
		   *role = passive ? passive : name;
	bool is_file = part->marker == OP_ROOT && strrchr(part->name, '/') != part->name;
	record->path = is_file ? part->name : name;
	record->kind = SYM_VMLINUX;
	record->layer = SYM_KERNEL;
	record->origin = finder->origin;
	if (!strcmp(role, "xen-unknown") || !strcmp(role, "vmlinux-unknown")) {
		record->kind = SYM_OPAQUE;
		record->layer = role[0] == 'x' ? SYM_XEN : SYM_KERNEL;
	} else if (passive && (!strcmp(role, "apps") || !strcmp(role, "modules"))) {
		record->kind = SYM_OPAQUE;
		record->layer = role[0] == 'a' ? SYM_APPS : SYM_MODULES;
	} else if (passive ? !strcmp(role, "xen") : ut_starts_with(name, "xen-syms")) {
		*record = (struct sym_record){.path = part->name,
					      .kind = SYM_HYPERVISOR,
					      .layer = SYM_XEN,
					      .anchor = ".text",
					      .domain = record->domain,
					      .mtime = record->mtime};
	} else if (!strcmp(part->name, "/proc/kallsyms")) {
		record->name = "vmlinux";
		record->anchor = "_stext";
	} else if (is_file || (part->marker == OP_ROOT && ut_starts_with(name, "vmlinux"))) {
		record->path = part->name;
		record->anchor = ".text";
	} else if (passive || !strcmp(name, "no-vmlinux")) {
		bool has_xen = finder->session->loader->profile->options.symbols.xen;
		record->flags = SYM_HOLDS_MODULES | SYM_CUT_ADDRESSES | (has_xen ? SYM_HOLDS_XEN : 0);
	} else {
		const char *release =
			finder->kernel.path ? strchr(ut_base_name(finder->kernel.path), '-') : nullptr;
		record->kind = SYM_MODULE;
		record->layer = SYM_MODULES;
		record->release = release && release[1] >= '2' && release[1] <= '9' ? release + 1 : nullptr;
		record->kernel = sym_catalog_image(finder->session->catalog, &finder->kernel);
	}
}

static struct sym_record describe(const struct finder *finder, const struct op_file *file,
				  const struct op_part *part, bool is_kernel)
{
	struct sym_record record = {
		.path = part->name, .kind = SYM_PROGRAM, .domain = finder->session->loader->domain};
	if (part->marker == OP_ANON) {
		describe_anonymous(finder, part, &record);
		return record;
	}
	record.mtime = stamp_of(finder, file, part);
	if (is_kernel || part->marker == OP_KERN)
		describe_kernel(finder, part, &record);
	return record;
}

static void find_kernel(struct finder *finder)
{
	uint32_t domain = finder->session->loader->domain;
	finder->kernel = (struct sym_record){.path = "vmlinux",
					     .kind = SYM_VMLINUX,
					     .layer = SYM_KERNEL,
					     .origin = finder->origin,
					     .domain = domain};
	ut_each (file, &finder->session->files) {
		if (!file->contents.is_kernel)
			continue;
		struct sym_record record = describe(finder, file, &file->name.image, true);
		if (record.kind == SYM_VMLINUX && record.domain == domain) {
			finder->kernel = record;
			return;
		}
	}
}

static void set_images(const struct finder *finder, struct op_file *file)
{
	const struct op_name *name = &file->name;
	struct sym_catalog *catalog = finder->session->catalog;
	struct sym_record record = describe(finder, file, &name->image, file->contents.is_kernel);
	finder->session->loader->input->expects_guests |= record.layer == SYM_XEN;
	file->app = file->ends[0] = sym_catalog_image(catalog, &record);
	if (op_has_arcs(file)) {
		/* operf marks a callee {kern} by the caller's flag, so only the header can be trusted. */
		struct op_part callee = name->callee;
		bool is_user_code = file->contents.version == 0x13 && !file->contents.callee_is_kernel;
		callee.marker = is_user_code && callee.marker == OP_KERN ? OP_ROOT : callee.marker;
		record = describe(finder, file, &callee, file->contents.callee_is_kernel);
		file->ends[1] = sym_catalog_image(catalog, &record);
	}
	if (name->app.name != name->image.name) {
		record = describe(finder, file, &name->app, false);
		file->app = sym_catalog_image(catalog, &record);
	}
}

void op_find_images(struct op_session *session)
{
	struct finder finder = {.session = session, .origin = origin_of(session)};
	ut_each (file, &session->files)
		learn_from(&finder, file);
	find_kernel(&finder);
	ut_each (file, &session->files)
		set_images(&finder, file);
	session->loader->input->has_domains |= session->loader->input->expects_guests;
	ut_map_free(&finder.stamps);
	ut_map_free(&finder.vdsos);
	ut_map_free(&finder.processes);
}
