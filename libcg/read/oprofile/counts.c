/* From the keys of sample files to frames, selfs and arcs. */
#include "libcg/read/oprofile/oprofile.h"
#include "libutil/sort.h"

/* A callee's key is a sampled pc or a return address, and the file does not say which. Each address
 * is taken for what it more often is elsewhere in the session. */
struct address {
	struct {
		uint64_t key;
		uint32_t image, event;
	} key;
	int64_t returns_less_pcs;
	uint32_t frames[2]; /* + 1, as a pc and as a return address */
};

struct whole_key {
	uint64_t low_half, whole;
};

struct image {
	struct sym_image *key;
	UT_VECTOR(struct whole_key) samples; /* if its keys are addresses, which arcs cut to 32 bits */
};

struct counter {
	struct cg_profile *profile;
	struct cg_shard *shard;
	const op_shifts *shifts;
	UT_MAP(struct address) addresses;
	UT_MAP(struct image) images;
};

/* One end of the entries of a file. */
struct end {
	const struct op_file *file;
	unsigned number;
	uint32_t image, event;
	uint64_t shift;
};

static struct end end_of(struct counter *counter, const struct op_file *file, unsigned number,
			 uint32_t context)
{
	struct sym_image *image = file->ends[number];
	const struct op_shift *shift = ut_map_get(counter->shifts, image);
	struct end end = {file, number, ut_map_id(&counter->images, image),
			  counter->shard->contexts.at[context].key.event, shift ? shift->shift : 0};
	if (sym_image_record(image)->kind == SYM_JIT)
		end.shift = number ? file->name.callee.start : file->name.image.start;
	return end;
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

static struct address *address_of(struct counter *counter, const struct end *end,
				  const struct op_entry *entry)
{
	uint64_t key = op_key(end->file, entry, end->number) + end->shift;
	if (op_has_arcs(end->file) && counter->images.at[end->image].samples.count)
		key = restore(&counter->images.at[end->image], key);
	return ut_map_put(&counter->addresses, {key, end->image, end->event});
}

static uint32_t frame_of(struct counter *counter, struct address *address, bool is_return)
{
	if (!address->frames[is_return])
		address->frames[is_return] =
			1 + cg_shard_frame(counter->shard, counter->images.at[address->key.image].key,
					   address->key.key - is_return, false);
	return address->frames[is_return] - 1;
}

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

static void add_samples(struct counter *counter, const struct op_file *file, uint32_t context)
{
	struct end end = end_of(counter, file, 0, context);
	bool is_cut_in_arcs = sym_image_record(file->ends[0])->flags & SYM_CUT_ADDRESSES;
	ut_each (entry, &file->contents.entries) {
		if (is_cut_in_arcs)
			ut_push(&counter->images.at[end.image].samples, {(uint32_t)entry->key, entry->key});
		if (!cg_shard_admit(counter->shard, context, entry->count, true))
			continue;
		struct address *address = address_of(counter, &end, entry);
		address->returns_less_pcs -= (int64_t)entry->count;
		uint32_t frame = frame_of(counter, address, false);
		cg_shard_add(counter->shard, context, &frame, 1, count_of(file, entry));
	}
}

static void add_callers(struct counter *counter, const struct op_file *file, uint32_t context)
{
	struct end end = end_of(counter, file, 0, context);
	/* User code does not call the kernel: it is interrupted. */
	bool is_return = file->contents.is_kernel || !file->contents.callee_is_kernel;
	ut_each (entry, &file->contents.entries) {
		struct address *address = address_of(counter, &end, entry);
		address->returns_less_pcs += is_return ? (int64_t)entry->count : -(int64_t)entry->count;
		ut_push(&counter->shard->arcs,
			{counter->shard->contexts.at[context].reduced, frame_of(counter, address, is_return),
			 0, count_of(file, entry)});
	}
}

static struct cg_stored_arc *add_callees(struct counter *counter, const struct op_file *file,
					 uint32_t context, struct cg_stored_arc *arc)
{
	struct end end = end_of(counter, file, 1, context);
	ut_each (entry, &file->contents.entries) {
		struct address *address = address_of(counter, &end, entry);
		arc++->callee = frame_of(counter, address, address->returns_less_pcs > 0);
	}
	return arc;
}

void op_add_counts(struct op_session *session, const op_shifts *shifts)
{
	struct cg_profile *profile = session->source->profile;
	struct counter counter = {.profile = profile, .shard = profile->shards, .shifts = shifts};
	const struct op_file *files = session->files.at;
	UT_AUTO uint32_t *contexts = ut_alloc(session->files.count, sizeof(*contexts));
	ut_u32s with_arcs = {0};
	size_t first_arc = counter.shard->arcs.count, arc_count = 0;
	for (uint32_t i = 0; i < session->files.count; i++) {
		contexts[i] = context_of(&counter, &files[i]);
		if (!op_has_arcs(&files[i])) {
			add_samples(&counter, &files[i], contexts[i]);
		} else if (counter.shard->contexts.at[contexts[i]].is_selected) {
			ut_push(&with_arcs, i);
			arc_count += files[i].contents.entries.count;
		}
	}
	ut_each (image, &counter.images)
		ut_sort_keyed(&image->samples);
	ut_reserve(&counter.shard->arcs, first_arc + arc_count);
	ut_each (i, &with_arcs)
		add_callers(&counter, &files[*i], contexts[*i]);
	struct cg_stored_arc *next = counter.shard->arcs.at + first_arc;
	ut_each (i, &with_arcs)
		next = add_callees(&counter, &files[*i], contexts[*i], next);
	session->source->input->has_call_chains |= arc_count > 0;
	ut_each (image, &counter.images)
		free(image->samples.at);
	ut_map_free(&counter.images);
	ut_map_free(&counter.addresses);
	free(with_arcs.at);
}
