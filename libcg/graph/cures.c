#include "libcg/graph/cures.h"

/* For each of the summary's images, the samples whose unwinding got stuck in it. Allocated. */
static uint64_t *count_stops(const struct cg_prepared *prepared)
{
	uint64_t *stops = ut_alloc(prepared->naming.images.count, sizeof(*stops));
	cg_each_shard (shard, prepared->profile) {
		size_t number = (size_t)(shard - prepared->profile->shards);
		const uint32_t *images = prepared->naming.shards.at[number].images;
		ut_each (block, &shard->stacks.blocks) {
			cg_each_in_block (stack, block)
				if (shard->buckets.at[stack->tag].key.faults.kinds & CG_LACKS_RULES &&
				    cg_measures_stack(prepared->measuring.measures.at, number, block, stack))
					stops[images[stack->frames[stack->depth - 1]] / 2] +=
						stack->count.samples;
		}
	}
	return stops;
}

static const char *cure_for_stops(const struct cg_summary *summary, const struct cg_prepared *prepared)
{
	enum { LACKS_TABLES, IS_GENERATED, LACKS_FILE, CAUSES };
	static const char *const cures[CAUSES] = {
		[LACKS_TABLES] = ("the unwinder finds no caller there, as in assembly, in a large frame with "
				  "untouched pages, or "
				  "while a process starts or ends; perf record -g passes code that keeps a "
				  "frame pointer"),
		[IS_GENERATED] = "generated code has no unwind tables; have its runtime keep a frame pointer",
		[LACKS_FILE] =
			("unwinding met code whose file is missing or has changed; supply the binaries "
			 "with --root or --image-path")};
	UT_AUTO uint64_t *stops = count_stops(prepared);
	uint64_t samples[CAUSES] = {};
	for (size_t i = 0; i < summary->images.count; i++) {
		struct sym_image *image = summary->images.at[i].key;
		enum sym_kind kind = sym_image_record(image)->kind;
		if (kind == SYM_JIT)
			samples[IS_GENERATED] += stops[i];
		else if (stops[i] && (kind == SYM_PROGRAM || kind == SYM_VDSO) &&
			 !sym_image_status(image).file)
			samples[LACKS_FILE] += stops[i];
		else
			samples[LACKS_TABLES] += stops[i];
	}
	size_t commonest = 0;
	for (size_t i = 0; i < CAUSES; i++)
		commonest = samples[i] > samples[commonest] ? i : commonest;
	return cures[commonest];
}

/* nullptr if the inputs have mappings at all. */
static const char *cure_for_bare_addresses(const struct cg_summary *summary)
{
	ut_each (image, &summary->images)
		if (sym_image_record(image->key)->kind == SYM_PROGRAM)
			return nullptr;
	return "the input has their bare addresses, and no mappings; a tracer such as bpftrace names code "
	       "only "
	       "while its process lives, so stop the tracer first, or use opstack --run";
}

void cg_fit_cures(struct cg_summary *summary, const struct cg_prepared *prepared)
{
	const char *for_stops = nullptr;
	ut_each (problem, &summary->problems) {
		if (!problem->message && problem->kind == CG_CUT_BY_RULES)
			problem->message = for_stops =
				for_stops ? for_stops : cure_for_stops(summary, prepared);
		if (!problem->message && problem->kind == CG_UNMAPPED)
			problem->message = cure_for_bare_addresses(summary);
	}
}
