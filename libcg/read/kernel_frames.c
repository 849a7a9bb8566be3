#include "libcg/read/kernel_frames.h"

#include <fnmatch.h>

#include "libutil/parallel.h"
#include "libutil/sort.h"

/* Kernel code that is entered with the interrupted pc, or a jump's target, in the place of a caller. */
static bool is_entry(const char *symbol)
{
	static const char *const globs[] = {"asm_sysvec_*", "asm_exc_*",     "asm_*_interrupt",
					    "*_thunk*",	    "*_int_handler", "pgm_check_handler",
					    "__irq_svc",    "__dabt_svc"};
	for (size_t i = 0; symbol && i < UT_COUNT(globs); i++)
		if (!fnmatch(globs[i], symbol, 0))
			return true;
	return false;
}

/* Entry code plants these as return addresses, though nothing before them calls. */
static bool is_planted(const char *symbol)
{
	return !strcmp(symbol, "ret_fast_syscall") || !strcmp(symbol, "ret_from_fork");
}

static void find_owner(struct cg_frame_key *frame)
{
	frame->image = sym_image_owner(frame->image, &frame->address);
	/* Nothing names a program's bare address, so it is shown as it was written. */
	if (sym_image_record(frame->image)->kind == SYM_GIVEN)
		frame->address = sym_image_define(
			frame->image, (struct sym_given){.offset = frame->address + (frame->kind == CG_CALL),
							 .has_start = true});
}

static void find_owners(void *context, size_t task, unsigned)
{
	struct cg_shard *shard = &((struct cg_profile *)context)->shards[task];
	free(shard->frames.index.slots);
	shard->frames.index = (struct ut_index){};
	ut_each (frame, &shard->frames)
		if (sym_image_record(frame->key.image)->flags & (SYM_HOLDS_MODULES | SYM_DOUBTFUL))
			find_owner(&frame->key);
}

struct probed {
	struct sym_image *key;
	UT_VECTOR(struct sym_probe) probes;
};

static void probe(struct probed *image)
{
	auto probes = &image->probes;
	ut_sort_keyed(probes);
	size_t kept = 0;
	ut_each (next, probes) {
		if (kept && probes->at[kept - 1].address == next->address)
			probes->at[kept - 1].is_call &= next->is_call;
		else
			probes->at[kept++] = *next;
	}
	sym_image_probe(image->key, probes->at, kept);
	free(probes->at);
}

/* Tests the files that the user gave for the images of this kind against their addresses. */
static void probe_images(struct cg_profile *profile, enum sym_kind kind)
{
	const struct sym_options *given = &profile->options.symbols;
	if (!given->vmlinux && !given->kallsyms && !given->xen && !given->domain_images.count)
		return;
	ut_stop_background();
	UT_MAP(struct probed) images = {};
	cg_each_shard (shard, profile) {
		ut_each (frame, &shard->frames) {
			if (sym_image_record(frame->key.image)->kind != kind ||
			    !sym_image_needs_probes(frame->key.image))
				continue;
			struct probed *image = ut_map_put(&images, frame->key.image);
			ut_push(&image->probes, {frame->key.address, frame->key.kind != CG_EXACT});
		}
	}
	ut_each (image, &images)
		probe(image);
	ut_map_free(&images);
}

/* For each frame that returns to a function's first byte, adds the frame of that byte. Returns
 * their numbers, by frame, or nullptr if there are none. */
static uint32_t *add_first_bytes(struct cg_shard *shard)
{
	uint32_t *exact = nullptr;
	size_t count = shard->frames.count;
	for (size_t i = 0; i < count; i++) {
		struct cg_frame frame = shard->frames.at[i];
		if (frame.key.kind != CG_KERNEL_CALL)
			continue;
		struct sym_place place = sym_image_lookup(frame.key.image, ++frame.key.address);
		if (!place.symbol || place.start != place.address)
			continue;
		if (is_planted(place.symbol)) {
			shard->frames.at[i] = frame;
			continue;
		}
		exact = exact ? exact : ut_alloc(count, sizeof(*exact));
		exact[i] = (uint32_t)shard->frames.count;
		ut_push(&shard->frames, frame);
	}
	return exact;
}

static void find_interrupted(void *context, size_t task, unsigned)
{
	struct cg_shard *shard = &((struct cg_profile *)context)->shards[task];
	UT_AUTO uint32_t *exact = add_first_bytes(shard);
	if (!exact)
		return;
	cg_each_stack (stack, &shard->stacks) {
		for (uint32_t i = 1;
		     i < stack->depth && shard->frames.at[stack->frames[i]].key.kind == CG_KERNEL_CALL; i++) {
			const struct cg_frame_key *inner = &shard->frames.at[stack->frames[i - 1]].key;
			if (exact[stack->frames[i]] &&
			    is_entry(sym_image_lookup(inner->image, inner->address).symbol))
				stack->frames[i] = exact[stack->frames[i]];
		}
	}
}

void cg_place_kernel_frames(struct cg_profile *profile)
{
	unsigned jobs = profile->options.jobs;
	probe_images(profile, SYM_VMLINUX);
	ut_parallel(jobs, jobs, find_owners, profile);
	probe_images(profile, SYM_HYPERVISOR);
}

void cg_find_interrupted_frames(struct cg_profile *profile)
{
	if (profile->keeps & CG_KEEP_CALLS)
		ut_parallel(profile->options.jobs, profile->options.jobs, find_interrupted, profile);
}
