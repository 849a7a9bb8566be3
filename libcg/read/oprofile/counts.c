/* From the keys of sample files to frames, selfs and arcs.
 *
 * A callee's key is a sampled pc or a return address, and the file does not say which. So all uses of
 * an address are sorted together, and it is taken for what it more often is in the others. */
#include "libcg/read/oprofile/oprofile.h"
#include "libutil/parallel.h"
#include "libutil/sort.h"

enum role { IS_RETURN, IS_PC, IS_EITHER, ROLES = 4 };

struct use {
	uint64_t key;
	uint32_t count;
	uint32_t tag; /* its position in the counter's `frames`, times ROLES, plus its role */
};

struct whole_key {
	uint64_t low_half, whole;
};

struct image {
	struct {
		struct sym_image *image;
		uintptr_t event;
	} key;
	UT_VECTOR(struct use) uses;
	UT_VECTOR(struct whole_key) samples; /* if its keys are addresses, which arcs cut to 32 bits */
};

struct counter {
	struct cg_profile *profile;
	struct cg_shard *shard;
	const op_shifts *shifts;
	UT_MAP(struct image) images;
	ut_u32s frames; /* for each end of each entry of the selected files, in order */
};

static uint32_t context_of(struct counter *counter, const struct op_file *file)
{
	enum { TIMER_INTERRUPT = 4 };
	const struct op_contents *contents = &file->contents;
	UT_AUTO char *numbered = file->name.event ? NULL : ut_format("event-0x%x", contents->event);
	const char *event = file->name.event ? file->name.event
					     : (contents->cpu_type == TIMER_INTERRUPT ? "TIMER" : numbered);
	struct cg_context context = cg_profile_context(
		counter->profile, cg_profile_event(counter->profile, event, counter->profile->events.count));
	memcpy(context.numbers, file->name.numbers, sizeof(context.numbers));
	if (!file->name.event) {
		context.numbers[CG_COUNT] = contents->count;
		context.numbers[CG_UNIT_MASK] = contents->unit_mask;
	}
	context.app = file->app;
	return cg_shard_context(counter->shard, &context);
}

static struct cg_count count_of(const struct op_file *file, const struct op_entry *entry)
{
	return (struct cg_count){entry->count, entry->count * UT_MAX(file->contents.count, 1)};
}

static struct image *image_of(struct counter *counter, const struct op_file *file, unsigned end,
			      uint32_t context)
{
	return ut_map_put(&counter->images,
			  {file->ends[end], counter->shard->contexts.at[context].key.event});
}

static void note_whole_keys(struct counter *counter, const struct op_file *file, uint32_t context)
{
	if (op_has_arcs(file) || !(sym_image_record(file->ends[0])->flags & SYM_CUT_ADDRESSES))
		return;
	struct image *image = image_of(counter, file, 0, context);
	ut_each (entry, &file->contents.entries)
		ut_push(&image->samples, {(uint32_t)entry->key, entry->key});
}

/* Gives a cut key the upper half of the nearest sample. */
static uint64_t restore(const struct image *image, uint64_t key)
{
	const struct whole_key *below = ut_floor(&image->samples, key),
			       *above = below ? below + 1 : image->samples.at;
	if (above < image->samples.at + image->samples.count &&
	    (!below || above->low_half - key < key - below->low_half))
		below = above;
	return below ? (below->whole & ~(uint64_t)UINT32_MAX) | key : key;
}

static enum role role_of(const struct op_file *file, unsigned end)
{
	if (end)
		return IS_EITHER;
	/* User code does not call the kernel: it is interrupted. */
	return op_has_arcs(file) && (file->contents.is_kernel || !file->contents.callee_is_kernel) ? IS_RETURN
												   : IS_PC;
}

static void note_uses(struct counter *counter, const struct op_file *file, unsigned end, uint32_t context)
{
	struct image *image = image_of(counter, file, end, context);
	const struct op_shift *known = ut_map_get(counter->shifts, file->ends[end]);
	uint64_t shift = known ? known->shift : 0;
	if (sym_image_record(file->ends[end])->kind == SYM_JIT)
		shift = end ? file->name.callee.start : file->name.image.start;
	size_t position = counter->frames.count, count = file->contents.entries.count;
	if (position + count >= 1U << 30)
		ut_out_of_memory();
	ut_cover(&counter->frames, position + count);
	ut_reserve(&image->uses, image->uses.count + count);
	uint32_t tag = (uint32_t)position * ROLES + role_of(file, end);
	ut_each (entry, &file->contents.entries) {
		struct use *use = &image->uses.at[image->uses.count++];
		use->key = op_key(file, entry, end) + shift;
		use->count = (uint32_t)entry->count;
		use->tag = tag;
		tag += ROLES;
		if (op_has_arcs(file) && image->samples.count)
			use->key = restore(image, use->key);
	}
}

static void sort_uses(void *context, size_t task, unsigned worker)
{
	(void)worker;
	ut_sort_keyed(&((struct counter *)context)->images.at[task].uses);
}

static void make_frames(struct counter *counter, struct image *image)
{
	enum { AHEAD = 16 };
	const struct use *end = image->uses.at + image->uses.count;
	for (const struct use *first = image->uses.at, *next = first; first < end; first = next) {
		uint64_t counts[IS_EITHER + 1] = {0};
		for (; next < end && next->key == first->key; next++)
			counts[next->tag % ROLES] += next->count;
		if (end - next > AHEAD)
			ut_map_prefetch(&counter->shard->frames,
					cg_frame_key(image->key.image,
						     next[AHEAD].key - (next[AHEAD].tag % ROLES == IS_RETURN),
						     false));
		enum role likelier = counts[IS_RETURN] > counts[IS_PC] ? IS_RETURN : IS_PC;
		uint32_t frames[IS_EITHER + 1];
		for (enum role role = IS_RETURN; role <= IS_PC; role++) /* in the order of their addresses */
			if (counts[role] || role == likelier)
				frames[role] = cg_shard_frame(counter->shard, image->key.image,
							      first->key - (role == IS_RETURN), false);
		frames[IS_EITHER] = frames[likelier];
		for (const struct use *use = first; use < next; use++)
			counter->frames.at[use->tag / ROLES] = frames[use->tag % ROLES];
	}
}

/* Returns the frames of the next file. */
static const uint32_t *add_entries(struct counter *counter, const struct op_file *file, uint32_t context,
				   const uint32_t *frames)
{
	struct cg_shard *shard = counter->shard;
	size_t count = file->contents.entries.count;
	bool is_selected = shard->contexts.at[context].is_selected;
	for (size_t i = 0; i < count; i++) {
		struct cg_count amount = count_of(file, &file->contents.entries.at[i]);
		if (op_has_arcs(file) && is_selected)
			ut_push(&shard->arcs,
				{{shard->contexts.at[context].reduced, frames[i], frames[count + i]},
				 amount});
		else if (!op_has_arcs(file) && cg_shard_admit(shard, context, amount.samples, true))
			cg_shard_add(shard, context, &frames[i], 1, amount);
	}
	return is_selected ? frames + count * (1 + op_has_arcs(file)) : frames;
}

/* The largest first, since it takes the longest. */
static void prefetch_images(const struct op_session *session)
{
	struct weight {
		uint64_t rank;
		struct sym_image *image;
	};
	UT_VECTOR(struct weight) weights = {0};
	ut_each (file, &session->files)
		ut_push(&weights, {~file->contents.entries.count, file->ends[0]});
	ut_sort_keyed(&weights);
	ut_each (weight, &weights)
		cg_profile_prefetch(session->source->profile, weight->image);
	free(weights.at);
}

void op_add_counts(struct op_session *session, const op_shifts *shifts)
{
	struct cg_profile *profile = session->source->profile;
	struct cg_shard *shard = profile->shards;
	struct counter counter = {.profile = profile, .shard = shard, .shifts = shifts};
	const struct op_file *files = session->files.at;
	UT_AUTO uint32_t *contexts = ut_alloc(session->files.count, sizeof(*contexts));
	if (!session->source->spec->text)
		prefetch_images(session);
	for (size_t i = 0; i < session->files.count; i++) {
		contexts[i] = context_of(&counter, &files[i]);
		note_whole_keys(&counter, &files[i], contexts[i]);
		session->source->input->has_call_chains |= op_has_arcs(&files[i]);
	}
	ut_each (image, &counter.images)
		ut_sort_keyed(&image->samples);
	for (size_t i = 0; i < session->files.count; i++)
		for (unsigned end = 0;
		     end <= op_has_arcs(&files[i]) && shard->contexts.at[contexts[i]].is_selected; end++)
			note_uses(&counter, &files[i], end, contexts[i]);
	ut_parallel(profile->request->jobs, counter.images.count, sort_uses, &counter);
	ut_map_reserve(&shard->frames, counter.frames.count / 2);
	ut_each (image, &counter.images) {
		make_frames(&counter, image);
		free(image->uses.at);
		free(image->samples.at);
	}
	ut_reserve(&shard->arcs, shard->arcs.count + counter.frames.count / 2);
	const uint32_t *frames = counter.frames.at;
	for (size_t i = 0; i < session->files.count; i++)
		frames = add_entries(&counter, &files[i], contexts[i], frames);
	ut_map_free(&counter.images);
	free(counter.frames.at);
}
