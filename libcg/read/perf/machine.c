#include "libcg/read/perf/machine.h"

#include <libgen.h>
#include <sys/sysmacros.h>

#include "libcg/read/perf/mappings.h"
#include "libsym/names.h"
#include "libutil/text.h"

void pf_machine_init(struct pf_machine *machine, struct pf_header *header, struct cg_loader *loader,
		     struct sym_catalog *catalog)
{
	*machine = (struct pf_machine){.header = header, .loader = loader, .catalog = catalog};
	machine->generated.catalog = catalog;
	UT_AUTO char *path = ut_strdup(loader->path);
	machine->directory = ut_intern(&header->strings, dirname(path));
	machine->unknown = sym_catalog_unknown(catalog);
	machine->xen = sym_catalog_xen(catalog, loader->domain);
	machine->kernel_record = (struct sym_record){.path = "[kernel.kallsyms]",
						     .name = "vmlinux",
						     .kind = SYM_VMLINUX,
						     .layer = SYM_KERNEL,
						     .domain = loader->domain};
	ut_push(&machine->programs, nullptr);
}

void pf_machine_free(struct pf_machine *machine)
{
	ut_each (history, &machine->processes)
		free(history->states.at);
	ut_each (history, &machine->threads)
		free(history->states.at);
	ut_each (path, &machine->paths)
		free(path->images.at);
	ut_map_free(&machine->paths);
	ut_map_free(&machine->processes);
	ut_map_free(&machine->threads);
	ut_map_free(&machine->guests);
	pf_generated_free(&machine->generated);
	pf_spaces_free(&machine->spaces);
	free(machine->modules.states.at);
	free(machine->programs.at);
}

static struct pf_state latest(const struct pf_history *history)
{
	return history && history->states.count ? ut_last(&history->states) : (struct pf_state){};
}

static void advance(struct pf_history *history, struct pf_state state, struct pf_moment moment)
{
	/* A record can come later than perf's rounds allow; history must stay in order all the same. */
	struct pf_moment last = latest(history).since;
	state.since = pf_is_before(moment, last) ? last : moment;
	ut_push(&history->states, state);
}

static enum sym_origin origin_of(const struct pf_machine *machine)
{
	const struct pf_header *header = machine->header;
	return sym_origin_of(header->host, header->release,
			     machine->kernel_record.build_id ? machine->kernel_record.build_id
							     : header->kernel_build_id);
}

/* perf ends the kernel's mapping at _edata since 6.9; distributions may have that earlier. */
static bool may_end_at_data(const char *version)
{
	return !version || strverscmp(version, "6.2") >= 0;
}

void pf_machine_ready(struct pf_machine *machine)
{
	const struct pf_header *header = machine->header;
	machine->generation++;
	struct sym_record record = machine->kernel_record;
	record.build_id = record.build_id ? record.build_id : header->kernel_build_id;
	record.release = header->release;
	/* Without a mapping nothing shows that the addresses are of this boot. */
	record.origin = record.anchor ? origin_of(machine) : SYM_ORIGIN_ELSEWHERE;
	record.flags = machine->kernel_size ? 0 : SYM_HOLDS_MODULES;
	record.flags |= may_end_at_data(header->version) ? SYM_MAY_END_AT_DATA : 0;
	machine->kernel = machine->beyond_kernel = sym_catalog_image(machine->catalog, &record);
	if (machine->kernel_size) {
		record.flags = SYM_DOUBTFUL;
		record.kernel = machine->kernel;
		machine->beyond_kernel = sym_catalog_image(machine->catalog, &record);
	}
	/* On arm64 the kernel itself lies where Xen does on x86-64. */
	machine->may_have_xen = header->arch ? !strcmp(header->arch, "x86_64")
					     : record.base >= 0xffffffff80000000 ||
						       machine->loader->profile->options.symbols.xen;
}

static const char *anchor_after(const char *name)
{
	return ut_ends_with(name, "_stext") ? "_stext" : "_text";
}

static void map_kernel(struct pf_machine *machine, const struct pf_mapped *mapped, uint32_t type)
{
	enum { LARGEST_KERNEL = 1 << 28 };
	/* The offset is the anchor's address, or 0 if the kernel hid that. */
	struct sym_record *record = &machine->kernel_record;
	record->base = mapped->offset ? mapped->offset : (type == PF_MMAP2 ? mapped->start : 0);
	record->anchor = record->base ? anchor_after(mapped->record.path) : nullptr;
	record->size = mapped->start + mapped->size - record->base;
	if (!record->base || record->size > LARGEST_KERNEL)
		record->size = 0;
	record->build_id = mapped->record.build_id;
	machine->kernel_start = mapped->start;
	machine->kernel_size = mapped->size;
	pf_add_all_processes(&machine->remapped);
	pf_machine_ready(machine);
}

static void map_in_kernel(struct pf_machine *machine, const struct pf_mapped *mapped, struct pf_moment moment)
{
	struct pf_state state = latest(&machine->modules);
	struct pf_mapping mapping = {sym_catalog_image(machine->catalog, &mapped->record), -mapped->start};
	uint64_t end = mapped->start + mapped->size;
	state.code = pf_space_map(&machine->spaces, state.code, mapped->start,
				  end < mapped->start ? UINT64_MAX : end, &mapping);
	advance(&machine->modules, state, moment);
	pf_add_all_processes(&machine->remapped);
}

static void map_module(struct pf_machine *machine, struct pf_mapped *mapped, struct pf_moment moment)
{
	UT_AUTO char *name = sym_module_name(mapped->record.path);
	if (!name) /* such as the entry trampoline, which is a part of the kernel */
		return;
	if (mapped->start - (machine->kernel_record.base + machine->kernel_record.size) <= 1)
		machine->kernel_record.size =
			0; /* perf found no end of the kernel, and let it run up to here */
	pf_machine_ready(machine);
	struct sym_record *record = &mapped->record;
	record->name = name;
	record->kind = SYM_MODULE;
	record->layer = SYM_MODULES;
	record->base = mapped->start;
	record->size = mapped->size;
	record->release = machine->header->release;
	record->kernel = machine->kernel;
	record->flags &= (uint16_t)~SYM_LISTED_ID; /* perf asks the kernel for a module's */
	map_in_kernel(machine, mapped, moment);
}

static void map_guest(struct pf_machine *machine, const struct pf_mapped *mapped)
{
	const char *name = mapped->record.path;
	if (!ut_starts_with(name, "[guest.kernel.kallsyms") || !mapped->offset)
		return;
	const char *number = name + strlen("[guest.kernel.kallsyms");
	uint64_t pid = CG_NONE;
	if (*number++ == '.')
		ut_scan_number(&number, 10, &pid);
	*ut_map_put(&machine->guests, (uint32_t)pid) =
		(struct pf_guest){(uint32_t)pid, anchor_after(name), mapped->offset};
	pf_add_all_processes(&machine->remapped);
}

static struct pf_history *change_process(struct pf_machine *machine, uint32_t pid)
{
	pf_add_process(&machine->remapped, pid);
	return ut_map_put(&machine->processes, pid);
}

static void add_user_mapping(struct pf_machine *machine, struct pf_mapped *mapped, bool is_data,
			     struct pf_moment moment)
{
	struct pf_history *history = change_process(machine, mapped->pid);
	struct pf_state state = latest(history);
	mapped->comm = latest(ut_map_get(&machine->threads, mapped->pid)).comm;
	pf_map_in_process(machine, &state, mapped, is_data, moment);
	advance(history, state, moment);
}

static void read_identity(struct pf_machine *machine, struct pf_record *record, struct sym_record *file)
{
	enum { LONGEST_ID = 20 };
	struct ut_cursor in = ut_slice(&record->body, 24);
	ut_take(&record->body, 8, 1); /* protection and flags */
	if (record->misc & PF_MISC_HAS_BUILD_ID) {
		size_t size = ut_u8(&in);
		UT_AUTO char *id =
			in.overrun ? nullptr : sym_build_id_text(in.at + 3, UT_MIN(size, LONGEST_ID));
		file->build_id = ut_intern(&machine->header->strings, id);
	} else {
		file->device = makedev(ut_u32_at(in, 0), ut_u32_at(in, 4));
		file->inode = ut_u64_at(in, 8);
		file->generation = ut_u64_at(in, 16);
	}
}

static void read_path(struct pf_machine *machine, struct ut_cursor in, struct sym_record *file)
{
	static const char deleted[] = " (deleted)";
	struct pf_header *header = machine->header;
	file->path = ut_pool_put(&header->strings, (const char *)in.at, ut_text_length(&in))->text;
	const struct pf_build_id *listed = ut_map_get(&header->build_ids, file->path);
	if (!file->build_id && listed && listed->id) {
		file->build_id = listed->id;
		file->flags |= SYM_LISTED_ID;
	}
	if (ut_ends_with(file->path, deleted)) {
		file->path =
			ut_pool_put(&header->strings, file->path, strlen(file->path) - strlen(deleted))->text;
		file->flags |= SYM_DELETED;
	}
}

static bool apply_mmap(struct pf_machine *machine, struct pf_record record, struct pf_moment moment)
{
	struct ut_cursor *in = &record.body;
	struct pf_mapped mapped = {.pid = ut_u32_at(ut_slice(in, 8), 0),
				   .record = {.kind = SYM_PROGRAM, .domain = machine->loader->domain}};
	mapped.start = ut_u64(in);
	mapped.size = ut_u64(in);
	mapped.offset = ut_u64(in);
	if (record.type == PF_MMAP2)
		read_identity(machine, &record, &mapped.record);
	if (in->overrun)
		return false;
	read_path(machine, *in, &mapped.record);
	mapped.record.origin = origin_of(machine);
	mapped.record.flags |= sym_is_this_host(machine->header->host) ? SYM_THIS_HOST : 0;
	mapped.record.recorded_by = machine->loader->modified;
	unsigned mode = record.misc & PF_MISC_MODE;
	if (mode >= PF_GUEST_KERNEL)
		map_guest(machine, &mapped);
	else if (ut_starts_with(mapped.record.path, "[kernel.kallsyms"))
		map_kernel(machine, &mapped, record.type);
	else if (mode == PF_KERNEL)
		map_module(machine, &mapped, moment);
	else
		add_user_mapping(machine, &mapped, record.misc & PF_MISC_DATA_MAPPING, moment);
	return true;
}

static bool apply_comm(struct pf_machine *machine, struct pf_record record, struct pf_moment moment)
{
	uint32_t pid = ut_u32(&record.body), tid = ut_u32(&record.body);
	struct pf_state thread = {.comm = cg_profile_intern(machine->loader->profile,
							    (const char *)record.body.at,
							    ut_text_length(&record.body))};
	struct pf_history *names = ut_map_put(&machine->threads, tid);
	names->pid = pid;
	advance(names, thread, moment);
	/* Old kernels do not flag an exec, nor does perf for a process that already ran. */
	bool is_flagged = machine->header->attrs.count &&
			  pf_has_flag(machine->header->attrs.at, PF_COMM_EXEC) && moment.time;
	if (record.misc & PF_MISC_EXEC || (pid == tid && !is_flagged)) {
		/* The old mappings stay: samples in the rest of execve still have the old program's frames.
		 */
		struct pf_history *history = change_process(machine, pid);
		struct pf_state state = latest(history);
		state.program = (uint32_t)machine->programs.count;
		state.generator = 0;
		ut_push(&machine->programs, nullptr);
		advance(history, state, moment);
	}
	return !record.body.overrun;
}

static bool apply_fork(struct pf_machine *machine, struct pf_record record, struct pf_moment moment)
{
	struct ut_cursor *in = &record.body;
	uint32_t pid = ut_u32(in), parent = ut_u32(in), tid = ut_u32(in), parent_tid = ut_u32(in);
	if (in->overrun)
		return false;
	struct pf_state thread = latest(ut_map_get(&machine->threads, parent_tid));
	advance(ut_map_put(&machine->threads, tid), thread, moment);
	if (pid != parent) {
		struct pf_state state =
			latest(record.misc & PF_MISC_MADE_UP_FORK ? nullptr
								  : ut_map_get(&machine->processes, parent));
		if (state.generator) {
			state.generator =
				pf_fork_generator(&machine->generated, state.generator, pid, moment.time);
			/* Frames are cached by the number of their space, and the child's may differ. */
			state.code = pf_space_map(&machine->spaces, state.code, 0, 1, nullptr);
		}
		advance(change_process(machine, pid), state, moment);
	}
	return true;
}

static bool apply_ksymbol(struct pf_machine *machine, struct ut_cursor in, struct pf_moment moment)
{
	enum { IS_BPF = 1, UNREGISTERS = 1 };
	struct pf_mapped mapped = {.start = ut_u64(&in)};
	mapped.size = ut_u32(&in);
	uint16_t type = ut_u16(&in), flags = ut_u16(&in);
	UT_AUTO char *name = ut_copy(in.at, ut_text_length(&in));
	mapped.record = (struct sym_record){.path = type == IS_BPF ? "bpf" : "trampolines",
					    .detail = name,
					    .kind = SYM_ROUTINE,
					    .layer = SYM_MODULES,
					    .domain = machine->loader->domain};
	if (!in.overrun && !(flags & UNREGISTERS))
		map_in_kernel(machine, &mapped, moment);
	return !in.overrun;
}

bool pf_machine_apply(struct pf_machine *machine, struct pf_record record, struct pf_moment moment)
{
	switch (record.type) {
	case PF_COMM: return apply_comm(machine, record, moment);
	case PF_FORK: return apply_fork(machine, record, moment);
	case PF_KSYMBOL: return apply_ksymbol(machine, record.body, moment);
	default: return apply_mmap(machine, record, moment);
	}
}

/* The state at MOMENT. Narrows VIEW to the time for which it holds. */
static struct pf_state state_at(const struct pf_history *history, struct pf_moment moment,
				struct pf_view *view)
{
	size_t below = 0, count = history ? history->states.count : 0;
	for (size_t end = count; below < end;) {
		size_t middle = (below + end) / 2;
		if (pf_is_before(moment, history->states.at[middle].since))
			end = middle;
		else
			below = middle + 1;
	}
	struct pf_state state = below ? history->states.at[below - 1] : (struct pf_state){};
	if (pf_is_before(view->since, state.since))
		view->since = state.since;
	if (below < count && pf_is_before(history->states.at[below].since, view->until))
		view->until = history->states.at[below].since;
	return state;
}

struct pf_view pf_machine_view(const struct pf_machine *machine, uint32_t pid, uint32_t tid,
			       struct pf_moment moment)
{
	struct pf_view view = {.until = {UINT64_MAX, UINT64_MAX}};
	struct pf_state process = state_at(ut_map_get(&machine->processes, pid), moment, &view);
	view.code = process.code;
	view.data = process.data;
	view.generator = process.generator;
	view.app = machine->programs.at[process.program];
	view.modules = state_at(&machine->modules, moment, &view).code;
	view.comm = state_at(ut_map_get(&machine->threads, tid), moment, &view).comm;
	if (!view.comm)
		view.comm =
			pid ? state_at(ut_map_get(&machine->threads, pid), moment, &view).comm : "swapper";
	return view;
}

/* perf stores no domain number. A guest goes by its host process where the user or the recording
 * names that; otherwise it is the one that --domain-image describes, or 1. */
static uint32_t domain_of_guest(const struct pf_machine *machine, uint32_t pid)
{
	const struct sym_options *options = &machine->loader->profile->options.symbols;
	ut_each (image, &options->domain_images)
		if (image->domain == pid)
			return pid;
	if (machine->guests.count > 1)
		return pid;
	return options->domain_images.count == 1 && options->domain_images.at[0].domain
		       ? options->domain_images.at[0].domain
		       : 1;
}

struct sym_image *pf_machine_guest(const struct pf_machine *machine, uint32_t pid, enum pf_mode mode)
{
	struct sym_record record = {.kind = SYM_OPAQUE, .domain = domain_of_guest(machine, pid)};
	UT_AUTO char *name =
		ut_format("domain%u-%s", record.domain, mode == PF_GUEST_KERNEL ? "kernel" : "apps");
	record.path = name;
	if (mode == PF_GUEST_KERNEL) {
		const struct pf_guest *guest = ut_map_get(&machine->guests, pid);
		guest = guest || machine->guests.count != 1 ? guest : machine->guests.at;
		record.kind = SYM_VMLINUX;
		record.layer = SYM_KERNEL;
		record.flags = SYM_HOLDS_MODULES;
		record.anchor = guest ? guest->anchor : nullptr;
		record.base = guest ? guest->base : 0;
	}
	return sym_catalog_image(machine->catalog, &record);
}
