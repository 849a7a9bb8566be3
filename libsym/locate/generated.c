#include "libsym/locate/generated.h"

#include <unistd.h>

#include "libsym/catalog.h"
#include "libsym/jit/dump.h"
#include "libsym/locate/candidates.h"
#include "libsym/runtimes.h"
#include "libutil/file.h"
#include "libutil/text.h"

/* Does the recorded process still run here, rather than a later one with its number? */
static bool is_running(const struct sym_image *image)
{
	enum { FIELDS_BEFORE_START = 20, SECOND = 1'000'000'000 };
	const struct sym_record *record = &image->record;
	if (image->catalog->root || !(record->flags & SYM_THIS_HOST))
		return false;
	UT_AUTO char *path = ut_format("/proc/%u/stat", record->pid), *text = ut_load(path, nullptr);
	const char *at = text ? strrchr(text, ')') : nullptr;
	for (unsigned i = 0; at && i < FIELDS_BEFORE_START; i++)
		at = strchr(at + 1, ' ');
	if (!at)
		return false;
	uint64_t start =
		sym_boot_time() + strtoull(at, nullptr, 10) * (SECOND / (uint64_t)sysconf(_SC_CLK_TCK));
	return !record->recorded_by || start <= record->recorded_by + SECOND;
}

/* The number that the process has in its own namespace. */
static uint32_t own_pid(uint32_t pid)
{
	UT_AUTO char *path = ut_format("/proc/%u/status", pid), *text = ut_load(path, nullptr);
	const char *line = text ? strstr(text, "\nNSpid:\t") : nullptr;
	return line ? (uint32_t)strtoul(memrchr(line, '\t', strcspn(line + 1, "\n")), nullptr, 10) : pid;
}

/* PATH as the running process sees it. */
static struct sym_file *try_in_process(struct sym_image *image, const char *path)
{
	UT_AUTO char *root = ut_format("/proc/%u/root", image->record.pid),
		     *inside = ut_path_in_root(root, path);
	return inside && !access(inside, F_OK) ? sym_try(image, inside, SYM_ROLE_JIT) : nullptr;
}

/* A pid means nothing on another machine, or after a reboot. */
static struct sym_file *try_host_map(struct sym_image *image, const char *path)
{
	const struct sym_record *record = &image->record;
	const char *root = image->catalog->root;
	struct stat status;
	if (!(root && *root) && !stat(path, &status) &&
	    (!(record->flags & SYM_THIS_HOST) ||
	     (record->recorded_by && (record->recorded_by < sym_boot_time()) !=
					     (ut_nanoseconds(status.st_mtim) < sym_boot_time())))) {
		sym_set_fault(image, SYM_MISSING_JIT_MAP,
			      "this machine's %s is not of the recorded process; put the recorded one in "
			      "DIR/tmp, and use --root=DIR",
			      path);
		return nullptr;
	}
	return sym_try_in_root(image, path, SYM_ROLE_JIT);
}

static struct sym_file *find_map(struct sym_image *image)
{
	uint32_t pid = image->record.pid;
	bool runs = is_running(image);
	UT_AUTO char *path = ut_format("/tmp/perf-%u.map", pid),
		     *own_path = ut_format("/tmp/perf-%u.map", runs ? own_pid(pid) : pid);
	struct sym_file *file = strcmp(path, own_path) != 0 ? try_in_process(image, own_path) : nullptr;
	file = file ? file : try_host_map(image, path);
	file = file || !runs ? file : try_in_process(image, path);
	return file && !file->dump ? file : nullptr;
}

/* Takes over PATH. */
static struct sym_file *try_moved(struct sym_image *image, char *path)
{
	struct sym_file *file = sym_try(image, path, SYM_ROLE_JIT);
	free(path);
	return file;
}

static struct sym_file *find_dump(struct sym_image *image)
{
	const char *path = image->record.detail, *name = ut_base_name(path);
	struct sym_file *file = is_running(image) ? try_in_process(image, path) : nullptr;
	file = file ? file : sym_try_in_root(image, path, SYM_ROLE_JIT);
	if (!file && image->record.anchor)
		file = try_moved(image, ut_format("%s/%s", image->record.anchor, name));
	ut_each (directory, &image->catalog->options.image_paths)
		file = file ? file : try_moved(image, ut_format("%s/%s", *directory, name));
	if (file && !file->dump)
		sym_set_fault(image, SYM_DAMAGED_FILE,
			      "%s is empty or no jitdump; let the program end by itself", file->path);
	else if (!file)
		sym_set_fault(image, SYM_MISSING_JIT_MAP, "%s was not found; put it beside the recording",
			      path);
	return file && file->dump ? file : nullptr;
}

/* For code that is in no dump. The dump has been looked for by then. */
static void explain_missing_map(struct sym_image *image)
{
	const struct sym_record *record = &image->record;
	const char *advice = sym_runtime_advice(record->runtime);
	if (record->flags & SYM_BESIDE_DUMP && !record->kernel->file)
		sym_set_fault(image, record->kernel->fault, "%s", record->kernel->advice);
	else if (record->flags & SYM_BESIDE_DUMP && record->kernel->file->dump->is_of_v8 &&
		 record->kernel->file->dump->is_damaged)
		sym_set_fault(image, SYM_MISSING_JIT_MAP,
			      "node writes the end of its jitdump only as it exits; if it is to go on "
			      "running or be killed, add --perf-basic-prof");
	else if (record->flags & SYM_BESIDE_DUMP)
		sym_set_fault(image, SYM_MISSING_JIT_MAP,
			      "%s does not describe this code: its writer left that out or has not finished, "
			      "or it is of another run",
			      record->kernel->record.detail);
	else if (advice)
		sym_set_fault(image, SYM_MISSING_JIT_MAP, "%s", advice);
	else
		sym_set_fault(image, SYM_MISSING_JIT_MAP,
			      "generated code needs /tmp/perf-PID.map, a jitdump or OProfile's .jo file from "
			      "its runtime");
}

void sym_locate_generated(struct sym_image *image)
{
	const struct sym_record *record = &image->record;
	if (record->flags & SYM_DUMPED)
		image->file = find_dump(image);
	else if (!(image->file = record->detail ? sym_try_given(image, record->detail, SYM_ROLE_JIT)
						: find_map(image)))
		explain_missing_map(image);
}
