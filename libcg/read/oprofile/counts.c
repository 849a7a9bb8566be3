/* From the keys of sample files to frames, selfs and arcs.
 *
 * A callee's key is a sampled pc or a return address, and the file does not say which. So all uses of
 * an address are sorted together, and it is taken for what it more often is in the others. */
#include "libcg/read/facts.h"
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
	const struct op_session *session;
	struct cg_shard *shard;
	const op_shifts *shifts;
	UT_MAP(struct image) images;
	uint32_t *contexts; /* for each file */
	uint32_t *frames;   /* for each end of each entry of the selected files, in order */
	size_t noted, arc_count;
};

/* How many keys each entry of a file has; 0 if the file is not selected. */
static unsigned selected_ends(const struct counter *counter, size_t file)
{
	bool is_selected = counter->shard->contexts.at[counter->contexts[file]].scopes;
	return is_selected ? 1U + op_has_arcs(&counter->session->files.at[file]) : 0;
}

static uint32_t context_of(struct counter *counter, const struct op_file *file)
{
	enum { TIMER_INTERRUPT = 4 };
	const struct cg_loader *loader = counter->session->loader;
	const struct op_contents *contents = &file->contents;
	UT_AUTO char *numbered = file->name.event ? nullptr : ut_format("event-0x%x", contents->event);
	const char *event = file->name.event ? file->name.event
					     : (contents->cpu_type == TIMER_INTERRUPT ? "TIMER" : numbered);
	struct cg_event_facts facts = {event, loader->profile->input_events.count,
				       .note = strcmp(event, "TIMER") != 0 ? nullptr : "timer mode"};
	struct cg_context context = cg_loader_context(loader, cg_loader_event(loader, facts));
	memcpy(context.numbers, file->name.numbers, sizeof(context.numbers));
	if (!file->name.event) {
		context.numbers[CG_PERIOD] = contents->count;
		context.numbers[CG_UNIT_MASK] = contents->unit_mask;
	}
	context.app = file->app;
	return cg_loader_find_context(loader, counter->shard, &context);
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
	uint32_t tag = (uint32_t)counter->noted * ROLES + role_of(file, end);
	counter->noted += file->contents.entries.count;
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

static void sort_uses(void *context, size_t task, unsigned)
{
	ut_sort_keyed(&((struct counter *)context)->images.at[task].uses);
}

static void make_frames(struct counter *counter, struct image *image)
{
	enum { AHEAD = 16 };
	const struct use *end = image->uses.at + image->uses.count;
	enum cg_address_kind call = sym_image_needs_probes(image->key.image) ? CG_CALL : CG_EXACT;
	for (const struct use *first = image->uses.at, *next = first; first < end; first = next) {
		uint64_t counts[IS_EITHER + 1] = {};
		for (; next < end && next->key == first->key; next++)
			counts[next->tag % ROLES] += next->count;
		if (end - next > AHEAD)
			ut_index_prefetch(&counter->shard->frames.index,
					  cg_frame_hash((struct cg_frame_key){
						  next[AHEAD].key - (next[AHEAD].tag % ROLES == IS_RETURN),
						  image->key.image}));
		enum role likelier = counts[IS_RETURN] > counts[IS_PC] ? IS_RETURN : IS_PC;
		uint32_t frames[IS_EITHER + 1];
		for (enum role role = IS_RETURN; role <= IS_PC; role++) /* in the order of their addresses */
			if (counts[role] || role == likelier)
				frames[role] = cg_shard_frame(counter->shard, image->key.image,
							      first->key - (role == IS_RETURN),
							      role == IS_RETURN ? call : CG_EXACT);
		frames[IS_EITHER] = frames[likelier];
		for (const struct use *use = first; use < next; use++)
			counter->frames[use->tag / ROLES] = frames[use->tag % ROLES];
	}
}

static void add_selfs(struct cg_shard *shard, const struct op_file *file, uint32_t context,
		      const uint32_t *frames)
{
	for (size_t i = 0; i < file->contents.entries.count; i++) {
		struct cg_count amount = count_of(file, &file->contents.entries.at[i]);
		if (cg_shard_admit(shard, context, amount.samples))
			cg_shard_add(shard, (struct cg_sample){context, amount}, &frames[i], 1);
	}
}

static void add_arcs(struct cg_shard *shard, const struct op_file *file, uint32_t context,
		     const uint32_t *frames)
{
	size_t count = file->contents.entries.count;
	uint32_t bucket = shard->contexts.at[context].bucket;
	struct cg_stored_arc *arcs = shard->arcs.at + shard->arcs.count;
	for (size_t i = 0; i < count; i++)
		arcs[i] = (struct cg_stored_arc){{bucket, frames[i], frames[count + i]},
						 count_of(file, &file->contents.entries.at[i])};
	shard->arcs.count += count;
}

/* Selfs and arcs go to different parts of the shard, so a thread can take each. */
static void add_entries(void *context, size_t takes_arcs, unsigned)
{
	struct counter *counter = context;
	struct cg_shard *shard = counter->shard;
	if (takes_arcs) {
		ut_reserve(&shard->arcs, shard->arcs.count + counter->arc_count);
		ut_prefault(shard->arcs.at + shard->arcs.count, counter->arc_count * sizeof(*shard->arcs.at));
	} else {
		size_t self_count = counter->noted - 2 * counter->arc_count;
		ut_index_reserve(&shard->stacks.index, UT_MIN(self_count, shard->frames.count));
	}
	const uint32_t *frames = counter->frames;
	for (size_t i = 0; i < counter->session->files.count; i++) {
		const struct op_file *file = &counter->session->files.at[i];
		unsigned ends = selected_ends(counter, i);
		if (takes_arcs && ends == 2)
			add_arcs(shard, file, counter->contexts[i], frames);
		else if (!takes_arcs && !op_has_arcs(file))
			add_selfs(shard, file, counter->contexts[i], frames);
		frames += ends * file->contents.entries.count;
	}
}

/* The largest first, since it takes the longest. */
static void prefetch_images(const struct op_session *session)
{
	struct weight {
		uint64_t rank;
		struct sym_image *image;
	};
	UT_VECTOR(struct weight) weights = {};
	ut_each (file, &session->files)
		ut_push(&weights, {~file->contents.entries.count, file->ends[0]});
	ut_sort_keyed(&weights);
	ut_each (weight, &weights)
		cg_loader_prefetch(session->loader, weight->image);
	free(weights.at);
}

/* Gives each file its context, and each image room for its uses. Returns how many those are. */
static size_t survey(struct counter *counter)
{
	size_t use_count = 0;
	for (size_t i = 0; i < counter->session->files.count; i++) {
		const struct op_file *file = &counter->session->files.at[i];
		counter->contexts[i] = context_of(counter, file);
		note_whole_keys(counter, file, counter->contexts[i]);
		counter->session->loader->input->has_call_chains |= op_has_arcs(file);
		for (unsigned end = 0; end < selected_ends(counter, i); end++) {
			image_of(counter, file, end, counter->contexts[i])->uses.room +=
				file->contents.entries.count;
			use_count += file->contents.entries.count;
			counter->arc_count += end ? file->contents.entries.count : 0;
		}
	}
	if (use_count >= UINT32_MAX / ROLES)
		ut_out_of_memory();
	ut_each (image, &counter->images) {
		ut_sort_keyed(&image->samples);
		image->uses.at = ut_resize(nullptr, image->uses.room, sizeof(struct use));
		ut_prefault(image->uses.at, image->uses.room * sizeof(struct use));
	}
	return use_count;
}

void op_add_counts(struct op_session *session, const op_shifts *shifts)
{
	struct cg_profile *profile = session->loader->profile;
	UT_AUTO uint32_t *contexts = ut_alloc(session->files.count, sizeof(*contexts));
	struct counter counter = {
		.session = session, .shard = profile->shards, .shifts = shifts, .contexts = contexts};
	if (session->loader->shows_all_images)
		prefetch_images(session);
	size_t use_count = survey(&counter);
	for (size_t i = 0; i < session->files.count; i++)
		for (unsigned end = 0; end < selected_ends(&counter, i); end++)
			note_uses(&counter, &session->files.at[i], end, contexts[i]);
	ut_parallel(profile->options.jobs, counter.images.count, sort_uses, &counter);
	UT_AUTO uint32_t *frames = counter.frames = ut_resize(nullptr, use_count, sizeof(*frames));
	ut_map_reserve(&counter.shard->frames, use_count / 2);
	ut_prefault(frames, use_count * sizeof(*frames));
	ut_each (image, &counter.images) {
		make_frames(&counter, image);
		free(image->uses.at);
		free(image->samples.at);
	}
	ut_parallel(profile->options.jobs, 2, add_entries, &counter);
	ut_map_free(&counter.images);
}
