#include "libsym/locate/locate.h"

#include "libsym/catalog.h"
#include "libsym/locate/candidates.h"
#include "libsym/locate/generated.h"
#include "libsym/locate/host.h"
#include "libsym/locate/kernel.h"
#include "libutil/file.h"

static void locate_program(struct sym_image *image)
{
	image->file = sym_find_recorded(image, SYM_ROLE_PROGRAM);
	if (!image->file)
		sym_set_fault(image, SYM_MISSING_FILE,
			      "the file was not found; say where it is with --root or --image-path");
}

static void locate_vdso(struct sym_image *image)
{
	const struct sym_record *record = &image->record;
	image->file = sym_try_cache(image, "vdso", SYM_ROLE_PROGRAM);
	/* A 32-bit process has a vDSO of its own, below 4 GiB. */
	bool is_our_kind = (record->base > UINT32_MAX) == (sizeof(void *) == 8);
	struct sym_file *ours =
		image->file || image->catalog->root || !is_our_kind ? nullptr : sym_host_vdso(image->catalog);
	if (ours && !ours->failure &&
	    (record->build_id ? sym_build_ids_match(record->build_id, ours->build_id)
			      : record->origin == SYM_ORIGIN_HERE))
		image->file = ours;
	if (!image->file)
		sym_set_fault(
			image, SYM_MISSING_VDSO,
			"only the machine that made the recording, or its `perf archive`, has this vDSO");
}

struct sym_file *sym_image_file(struct sym_image *image)
{
	if (image->located)
		return image->file;
	SYM_HOLD(image);
	if (image->located)
		return image->file;
	switch (image->record.kind) {
	case SYM_PROGRAM: locate_program(image); break;
	case SYM_VDSO: locate_vdso(image); break;
	case SYM_JIT: sym_locate_generated(image); break;
	case SYM_VMLINUX: sym_locate_kernel(image); break;
	case SYM_MODULE: sym_locate_module(image); break;
	case SYM_HYPERVISOR: sym_locate_hypervisor(image); break;
	case SYM_OPAQUE:
		if (image->record.detail)
			sym_set_fault(image, SYM_AMBIGUOUS_KEYS, "%s", image->record.detail);
	default: break;
	}
	if (image->file && !image->base)
		image->base = image->file->base;
	image->located = true;
	return image->file;
}
