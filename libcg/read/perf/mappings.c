#include "libcg/read/perf/mappings.h"

#include <fnmatch.h>

#include "libsym/names.h"
#include "libsym/runtimes.h"
#include "libutil/parallel.h"
#include "libutil/text.h"

/* The latest that TIME of the recording can have been, in nanoseconds since 1970; 0 if unknown. */
static uint64_t latest_date_of(const struct pf_machine *machine, uint64_t time)
{
	/* Time stamps are coarse, archives round them to seconds, and perf's clock drifts. */
	enum { TICK = 20'000'000, SECOND = 1'000'000'000, DRIFT = 1000 };
	const struct pf_header *header = machine->header;
	uint64_t saved = machine->loader->modified;
	if (time && header->clock_origin)
		return header->clock_origin + time + TICK;
	if (!time || time > header->last_sample_time || !(saved % SECOND))
		return 0;
	uint64_t before_end = header->last_sample_time - time;
	return saved - UT_MIN(saved, before_end - before_end / DRIFT) + TICK;
}

static void note_path(struct pf_machine *machine, struct sym_image *image, struct pf_moment moment)
{
	struct pf_path *path = ut_map_put(&machine->paths, sym_image_record(image)->path);
	if (path->newest == image)
		return;
	bool is_listed = false, is_known_file = false;
	ut_each (known, &path->images) {
		is_listed |= *known == image;
		is_known_file |= sym_are_one_file(*known, image);
	}
	if (path->newest && !sym_are_one_file(path->newest, image)) {
		path->has_several_files = true;
		path->are_contemporaries |= is_known_file || !moment.time;
	}
	path->newest = image;
	if (is_listed)
		return;
	ut_push(&path->images, image);
	bool is_in_place = sym_image_is_in_place(image);
	machine->has_moved_files |= !is_in_place;
	machine->has_files_here |= is_in_place;
}

void pf_machine_compare_files(struct pf_machine *machine)
{
	ut_each (path, &machine->paths) {
		if (!path->has_several_files)
			continue;
		ut_stop_background();
		sym_set_rivals(path->images.at, path->images.count,
			       path->are_contemporaries ? nullptr : path->newest);
		path->has_several_files = false;
	}
}

static struct sym_image *mapped_file(struct pf_machine *machine, struct pf_mapped *mapped, bool is_data,
				     struct pf_moment moment)
{
	struct sym_record *record = &mapped->record;
	if (record->build_id && !(record->flags & SYM_LISTED_ID)) /* which is all that identifies the file */
		record->recorded_by = 0;
	struct sym_image *image = sym_catalog_image(machine->catalog, record);
	if (is_data || record->flags & SYM_INJECTED)
		return image;
	image = sym_image_mapped(image,
				 (struct sym_mapping){mapped->start, mapped->start + mapped->size,
						      latest_date_of(machine, moment.time), mapped->pid});
	if (record->inode && !(record->flags & SYM_DELETED))
		note_path(machine, image, moment);
	return image;
}

static struct pf_mapping file_mapping(struct pf_machine *machine, struct pf_mapped *mapped, bool is_data,
				      struct pf_moment moment)
{
	struct sym_record *record = &mapped->record;
	if (!strcmp(record->path, "[vdso]")) {
		bool is_high = mapped->start > UINT32_MAX,
		     is_native = is_high || !machine->header->arch || !strstr(machine->header->arch, "64");
		*record = (struct sym_record){.path = record->path,
					      .kind = SYM_VDSO,
					      .base = is_high ? UINT64_MAX : 0,
					      .build_id = is_native ? record->build_id : nullptr,
					      .origin = record->origin,
					      .domain = record->domain};
		return (struct pf_mapping){sym_catalog_image(machine->catalog, record), -mapped->start};
	}
	return (struct pf_mapping){mapped_file(machine, mapped, is_data, moment),
				   mapped->offset - mapped->start};
}

/* The record for the perf map of MAPPED's process. */
static struct sym_record generated_record(const struct pf_machine *machine, const struct pf_state *process,
					  const struct pf_mapped *mapped)
{
	const struct sym_record *record = &mapped->record;
	const struct sym_image *program = machine->programs.at[process->program];
	/* A perf that was killed names no host, but the inodes of its files can show that it is this one. */
	bool is_here = machine->header->host
			       ? record->flags & SYM_THIS_HOST && record->origin != SYM_ORIGIN_ELSEWHERE
			       : machine->has_files_here;
	return (struct sym_record){
		.path = SYM_GENERATED_PATH,
		.kind = SYM_JIT,
		.pid = mapped->pid,
		.domain = record->domain,
		.recorded_by = record->recorded_by,
		.flags = is_here ? SYM_THIS_HOST : 0,
		.runtime = (uint16_t)(program ? sym_runtime_named(sym_image_record(program)->name)
					      : SYM_NO_RUNTIME)};
}

/* A runtime maps its dump only to say where that is. */
static void note_dump(struct pf_machine *machine, struct pf_state *process, const struct pf_mapped *mapped,
		      uint64_t time)
{
	struct sym_record record = generated_record(machine, process, mapped);
	uint32_t generator = pf_generate(&machine->generated, process->generator, &record);
	record.flags |= SYM_DUMPED;
	record.detail = mapped->record.path;
	record.anchor = machine->directory;
	process->generator = pf_add_dump(&machine->generated, generator, &record, time);
}

static void note_injected(struct pf_machine *machine, struct pf_state *process, struct pf_mapped *mapped)
{
	struct sym_record map = generated_record(machine, process, mapped), *record = &mapped->record;
	process->generator = pf_generate(&machine->generated, process->generator, &map);
	record->flags |= SYM_INJECTED;
	record->runtime = map.runtime;
	record->device = record->inode = record->generation = 0; /* which perf made up */
}

/* The mapping of a file whose code was copied to the anonymous pages of MAPPED, or nullptr. No record tells
 * of an unloaded library, whose place generated code may take; so the file must be one that cannot be
 * unloaded, or the pages huge. */
static const struct pf_mapping *copied_code(const struct pf_machine *machine, const struct pf_state *process,
					    const struct pf_mapped *mapped, uint64_t time)
{
	enum { HUGE_PAGE = 2 << 20 };
	/* Of a process that already ran, perf sees only what is left of the file's mapping before the copy.
	 */
	const struct pf_mapping *file = pf_space_find(&machine->spaces, process->code, mapped->start - !time),
				*at_end = pf_space_find(&machine->spaces, process->code,
							mapped->start + mapped->size - 1);
	if (!file || file->number != process->program || sym_image_record(file->image)->kind != SYM_PROGRAM)
		return nullptr;
	if (!time)
		return sym_image_is_code(file->image, mapped->start + file->shift) ? file : nullptr;
	struct sym_image *program = machine->programs.at[process->program];
	bool is_within = at_end && at_end->image == file->image && at_end->shift == file->shift;
	return is_within && (file->image == program || !((mapped->start | mapped->size) % HUGE_PAGE) ||
			     sym_image_needs(program, file->image))
		       ? file
		       : nullptr;
}

static struct pf_mapping anonymous_mapping(struct pf_machine *machine, struct pf_state *process,
					   const struct pf_mapped *mapped, bool is_data)
{
	struct sym_record record = generated_record(machine, process, mapped);
	if (!is_data)
		process->generator = pf_generate(&machine->generated, process->generator, &record);
	return (struct pf_mapping){sym_catalog_image(machine->catalog, &record)};
}

/* How likely it is that IMAGE is the program of a process called COMM. */
static int likeness(const struct sym_image *image, const char *comm)
{
	const char *name = image ? sym_image_record(image)->name : nullptr;
	if (!name)
		return -1;
	bool is_library = !fnmatch("*.so", name, 0) || !fnmatch("*.so.[0-9]*", name, 0);
	return is_library ? 0 : 1 + (comm && ut_starts_with(name, comm));
}

/* After an exec, the program is the first file to be mapped as code. But for a process that already ran,
 * perf lists the mappings by address. */
static void note_program(struct pf_machine *machine, const char *comm, uint32_t number,
			 struct sym_image *image, struct pf_moment moment)
{
	struct sym_image **program = &machine->programs.at[number];
	if (!*program || (!moment.time && likeness(image, comm) > likeness(*program, comm)))
		*program = image;
}

void pf_map_in_process(struct pf_machine *machine, struct pf_state *process, struct pf_mapped *mapped,
		       bool is_data, struct pf_moment moment)
{
	struct pf_spaces *spaces = &machine->spaces;
	uint64_t start = mapped->start, end = start + mapped->size;
	const char *name = ut_base_name(mapped->record.path);
	if (!process->program) {
		process->program = (uint32_t)machine->programs.count;
		ut_push(&machine->programs, nullptr);
	}
	bool is_anonymous = sym_is_anonymous(mapped->record.path);
	const struct pf_mapping *copied = is_anonymous && (moment.time || !is_data)
						  ? copied_code(machine, process, mapped, moment.time)
						  : nullptr;
	if (copied || sym_is_dump_name(name)) {
		struct pf_mapping kept = copied ? *copied : (struct pf_mapping){};
		if (!copied)
			note_dump(machine, process, mapped, moment.time);
		process->code = pf_space_map(spaces, process->code, start, end, copied ? &kept : nullptr);
		return;
	}
	if (sym_is_injected_name(name))
		note_injected(machine, process, mapped);
	struct pf_mapping mapping = is_anonymous ? anonymous_mapping(machine, process, mapped, is_data)
						 : file_mapping(machine, mapped, is_data, moment);
	mapping.number = process->program;
	if (is_data)
		process->data = pf_space_map(spaces, process->data, start, end, &mapping);
	/* A JIT compiler makes its pages writable for a while, though calls from them are under way. */
	const struct pf_mapping *covered = pf_space_find(spaces, process->code, start);
	bool is_jit_at_work = is_anonymous && covered && sym_image_record(covered->image)->kind == SYM_JIT;
	if (!is_data || (!is_jit_at_work && !pf_space_is_free(spaces, process->code, start, end)))
		process->code = pf_space_map(spaces, process->code, start, end, is_data ? nullptr : &mapping);
	if (!is_data && !is_anonymous && mapped->record.kind == SYM_PROGRAM &&
	    !(mapped->record.flags & SYM_INJECTED))
		note_program(machine, mapped->comm, process->program, mapping.image, moment);
}
