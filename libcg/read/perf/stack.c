#include "libcg/read/perf/stack.h"

#include "libcg/read/facts.h"
#include "libcg/read/perf/link_register.h"
#include "libcg/read/perf/registers.h"
#include "libcg/read/perf/rules.h"
#include "libcg/read/roots.h"
#include "libsym/unwind/unwind.h"

enum { DEFAULT_MAX_STACK = 127, UNWIND_LIMIT = 65536 };

static uint32_t unknown_frame(struct pf_decoder *decoder)
{
	if (decoder->unknown_frame == CG_NONE)
		decoder->unknown_frame =
			cg_shard_frame(decoder->shard, decoder->recording->machine.unknown, 0, CG_EXACT);
	return decoder->unknown_frame;
}

static uint32_t mapped_frame(struct pf_decoder *decoder, const struct pf_mapping *mapping, uint64_t address,
			     enum cg_address_kind kind)
{
	if (decoder->prefetches)
		cg_loader_prefetch(decoder->recording->machine.loader, mapping->image);
	return cg_shard_frame(decoder->shard, mapping->image, address + mapping->shift, kind);
}

static uint32_t kernel_frame(struct pf_decoder *decoder, uint64_t address, bool is_return)
{
	const struct pf_machine *machine = &decoder->recording->machine;
	enum cg_address_kind kind = is_return ? CG_KERNEL_CALL : CG_EXACT;
	if (machine->may_have_xen && sym_in_xen_range(address))
		return cg_shard_frame(decoder->shard, machine->xen, address, CG_EXACT);
	const struct pf_mapping *module =
		pf_space_find(&machine->spaces, decoder->sampler->view.modules, address);
	if (module)
		return mapped_frame(decoder, module, address, kind);
	bool is_inside =
		address >= machine->kernel_start && address - machine->kernel_start < machine->kernel_size;
	return cg_shard_frame(decoder->shard, is_inside ? machine->kernel : machine->beyond_kernel, address,
			      kind);
}

/* AArch64 signs a return address in the bits that its address space does not use, which are 39 at least. */
static uint64_t without_signature(const struct pf_decoder *decoder, uint64_t address)
{
	uint64_t used = (pf_space_end(&decoder->recording->machine.spaces, decoder->sampler->view.code) - 1) |
			(uint64_t)1 << 38;
	return address & UINT64_MAX >> __builtin_clzll(used);
}

[[gnu::noinline]] static uint32_t new_frame(struct pf_decoder *decoder, enum pf_mode mode, uint64_t address,
					    bool is_return, uint32_t space)
{
	const struct pf_machine *machine = &decoder->recording->machine;
	uint32_t frame;
	if (mode == PF_HYPERVISOR)
		return cg_shard_frame(decoder->shard, machine->xen, address, CG_EXACT);
	if (mode >= PF_GUEST_KERNEL) {
		decoder->is_lasting = false;
		return cg_shard_frame(decoder->shard, pf_machine_guest(machine, decoder->sampler->pid, mode),
				      mode == PF_GUEST_KERNEL ? address : 0, CG_EXACT);
	}
	if (mode == PF_KERNEL) {
		frame = kernel_frame(decoder, address, is_return);
	} else {
		uint64_t plain = is_return && decoder->recording->native == SYM_AARCH64
					 ? without_signature(decoder, address)
					 : address;
		const struct pf_mapping *code =
			pf_space_find(&machine->spaces, decoder->sampler->view.code, plain);
		/* A pc shows that code ran there, but a return address into data is junk. */
		const struct pf_mapping *mapping =
			code || is_return
				? code
				: pf_space_find(&machine->spaces, decoder->sampler->view.data, plain);
		struct pf_mapping generated;
		bool is_lasting = true;
		if (mapping && decoder->sampler->view.generator &&
		    sym_image_record(mapping->image)->kind == SYM_JIT) {
			generated = pf_find_generated(&machine->generated, decoder->sampler->view.generator,
						      plain, decoder->time, &is_lasting);
			mapping = &generated;
		}
		frame = mapping ? mapped_frame(decoder, mapping, plain, CG_EXACT) : unknown_frame(decoder);
		decoder->is_lasting &= is_lasting;
		if (!code || !is_lasting)
			return frame;
	}
	pf_frame_cache_put(&decoder->cache, space, address, frame);
	return frame;
}

/* Only user and kernel addresses are ever put in the cache. */
static inline uint32_t cache_key(const struct pf_decoder *decoder, enum pf_mode mode, bool is_return)
{
	if (mode == PF_USER)
		return decoder->sampler->view.code << 2 | 1;
	return mode == PF_KERNEL ? decoder->sampler->view.modules << 2 | 2 | is_return : 0;
}

/* For a return address that is not in the cache under SPACE, and follows junk. That often goes on for long,
 * and is the same again and again, so it is cached too, under a key of its own. */
static inline uint32_t frame_after_junk(struct pf_decoder *decoder, uint64_t address, uint32_t space)
{
	uint32_t junk_space = decoder->sampler->view.code << 2;
	uint32_t frame = pf_frame_cache_get(&decoder->cache, junk_space, address);
	if (frame != UINT32_MAX)
		return frame;
	frame = new_frame(decoder, PF_USER, address, true, space);
	if (junk_space && frame == decoder->unknown_frame)
		pf_frame_cache_put(&decoder->cache, junk_space, address, frame);
	return frame;
}

static inline uint32_t frame_of(struct pf_decoder *decoder, enum pf_mode mode, uint64_t address,
				bool is_return)
{
	uint32_t space = cache_key(decoder, mode, is_return);
	address -= is_return;
	uint32_t frame = pf_frame_cache_get(&decoder->cache, space, address);
	return __builtin_expect(frame != UINT32_MAX, 1) ? frame
							: new_frame(decoder, mode, address, is_return, space);
}

void pf_prefetch_frames(const struct pf_decoder *decoder, const uint8_t *at, const uint8_t *end)
{
	enum {
		USUAL_FIELDS = 7 * 8 /* with the chain's length, marker and ip */,
		IP_AT = 0,
		LONGEST = 1024,
		BITS_THAT_STAY_NEAR = 9
	};
	struct ut_cursor next = {at, end, decoder->recording->header.swap};
	struct pf_record record;
	if (next.swap || decoder->cache.bits <= BITS_THAT_STAY_NEAR || !pf_next_record(&next, &record) ||
	    ut_left(&record.body) > LONGEST)
		return;
	uint32_t space = cache_key(decoder, PF_USER, false);
	__builtin_prefetch(pf_cache_line(&decoder->cache, space, ut_u64_at(record.body, IP_AT)));
	const struct pf_frame_cache cache = decoder->cache;
	for (size_t offset = USUAL_FIELDS; offset + 8 <= ut_left(&record.body); offset += 8)
		__builtin_prefetch(
			pf_cache_line(&cache, space, ut_load64(record.body.at + offset, false) - 1));
}

/* Adds the user frames. HAS_FIRST says that the sampled pc stands for the first. */
static void unwind(struct pf_decoder *decoder, const struct pf_sample *sample, struct sym_thread *thread,
		   bool has_first)
{
	enum sym_step step = SYM_STEPPED;
	for (size_t depth = 0; step == SYM_STEPPED; depth++) {
		uint64_t pc = thread->registers[SYM_PC];
		uint32_t frame = frame_of(decoder, PF_USER, pc, !thread->pc_is_exact);
		if (frame == decoder->unknown_frame || depth == UNWIND_LIMIT) {
			step = SYM_STUCK;
			break;
		}
		const struct sym_rule *rule = pf_rule_of(decoder, frame);
		if (rule && sym_rule_is_signal(rule)) /* no call precedes a trampoline */
			frame = frame_of(decoder, PF_USER, pc, false);
		if (depth || !has_first)
			ut_push(&decoder->frames, frame);
		if (rule)
			step = sym_rule_step(rule, thread);
		else /* A runtime's own assembly keeps a frame pointer, as its generated code does. */
			step = decoder->sampler->view.generator ? sym_follow_frame_pointer(thread)
								: SYM_STUCK;
	}
	if (step == SYM_DUMP_ENDED && sample->dump_is_full)
		decoder->faults.kinds |= CG_HIT_DUMP_END;
	else if (step != SYM_OUTERMOST && !cg_is_thread_root(decoder->shard, ut_last(&decoder->frames)))
		decoder->faults.kinds |= CG_LACKS_RULES;
}

static enum pf_mode mode_after(uint64_t marker, enum pf_mode mode)
{
	switch (-marker) {
	case PF_IN_HYPERVISOR: return PF_HYPERVISOR;
	case PF_IN_KERNEL: return PF_KERNEL;
	case PF_IN_USER: return PF_USER;
	case PF_IN_GUEST_KERNEL: return PF_GUEST_KERNEL;
	case PF_IN_GUEST_USER: return PF_GUEST_USER;
	default: return mode;
	}
}

struct chain_walk {
	enum pf_mode sampled_in, mode;
	uint64_t ip;
	bool is_xen;	   /* the sample was taken in Xen, whatever its mode says */
	bool has_seen_ip;  /* the chain's first entry repeats it */
	size_t first_user; /* the position of the first user frame; SIZE_MAX if there is none */
	size_t user_limit; /* how many user frames to take */
	uint32_t length;   /* of the recorded chain, without its markers */
	bool has_cookie, has_unknown;
	uint64_t cookie;
};

/* Is the first entry of a run, after its marker, the sampled pc again? */
static bool repeats_ip(struct chain_walk *walk, uint64_t address)
{
	bool is_first = !walk->has_seen_ip;
	walk->has_seen_ip = true;
	return is_first && (walk->is_xen ? address == walk->ip : walk->mode == walk->sampled_in);
}

static inline bool is_marker(uint64_t entry)
{
	return -entry - 1 < PF_LAST_MARKER;
}

/* Adds the frames of the return addresses from AT up to END or a marker, and returns where it stopped. */
static inline const uint8_t *add_returns(struct pf_decoder *decoder, struct chain_walk *walk,
					 const uint8_t *at, const uint8_t *end, bool swap)
{
	uint32_t space = cache_key(decoder, walk->mode, true),
		 *next = decoder->frames.at + decoder->frames.count;
	while (at < end) {
		const struct pf_frame_cache cache = decoder->cache; /* a copy stays in registers */
		for (uint32_t frame;
		     at < end &&
		     (frame = pf_frame_cache_get(&cache, space, ut_load64(at, swap) - 1)) != UINT32_MAX;
		     at += 8)
			*next++ = frame;
		/* Neither markers nor unknown frames are cached under SPACE. */
		if (at == end || is_marker(ut_load64(at, swap)))
			break;
		uint64_t address = ut_load64(at, swap) - 1;
		*next = walk->has_unknown && walk->mode == PF_USER
				? frame_after_junk(decoder, address, space)
				: new_frame(decoder, walk->mode, address, true, space);
		walk->has_unknown |= *next++ == decoder->unknown_frame;
		at += 8;
	}
	decoder->frames.count = (size_t)(next - decoder->frames.at);
	return at;
}

/* Adds the entries of a run that is not empty, and returns where it stopped. */
static const uint8_t *add_entries(struct pf_decoder *decoder, struct chain_walk *walk,
				  const struct ut_cursor *chain)
{
	size_t most = ut_left(chain) / 8;
	if (walk->mode == PF_USER) {
		walk->first_user = UT_MIN(walk->first_user, decoder->frames.count);
		most = UT_MIN(most, walk->user_limit);
	}
	ut_reserve(&decoder->frames, decoder->frames.count + most);
	uint64_t first = ut_load64(chain->at, chain->swap);
	if (!repeats_ip(walk, first))
		decoder->frames.at[decoder->frames.count++] = frame_of(decoder, walk->mode, first, false);
	size_t position = decoder->frames.count - 1;
	const uint8_t *end = add_returns(decoder, walk, chain->at + 8, chain->at + most * 8, chain->swap);
	if (decoder->recording->native == SYM_POWERPC && walk->mode <= PF_USER)
		pf_sift_link_register(decoder, position,
				      ut_cursor(chain->at, (size_t)(end - chain->at), chain->swap));
	return end;
}

/* Takes the entries up to the next marker. */
static inline void add_run(struct pf_decoder *decoder, struct chain_walk *walk, struct ut_cursor *chain)
{
	const uint8_t *start = chain->at;
	if (start == chain->end || is_marker(ut_load64(start, chain->swap)))
		return;
	/* A precise event skids into the kernel; and Xen gives no frames of what lies between. */
	bool is_passed_over = walk->is_xen ? walk->mode == PF_USER && decoder->frames.count == 1
					   : walk->sampled_in == PF_USER && walk->mode == PF_KERNEL;
	if (!is_passed_over)
		chain->at = add_entries(decoder, walk, chain);
	while (chain->at < chain->end && !is_marker(ut_load64(chain->at, chain->swap)))
		chain->at += 8;
	walk->length += (uint32_t)(chain->at - start) / 8;
}

static void add_chain(struct pf_decoder *decoder, struct chain_walk *walk, struct ut_cursor chain)
{
	for (add_run(decoder, walk, &chain); ut_left(&chain); add_run(decoder, walk, &chain)) {
		uint64_t marker = ut_u64(&chain);
		walk->mode = mode_after(marker, walk->mode);
		if (-marker == PF_USER_DEFERRED) {
			walk->has_cookie = true;
			walk->cookie = ut_u64(&chain);
			return;
		}
	}
}

static void add_link_register(struct pf_decoder *decoder, const struct chain_walk *walk,
			      const struct pf_sample *sample)
{
	enum { LINK_REGISTER = 30 };
	uint64_t mask = sample->attr->user_registers;
	if (decoder->recording->native != SYM_AARCH64 || !(mask >> LINK_REGISTER & 1) ||
	    !(sample->attr->fields & PF_REGS_USER) || !ut_left(&sample->registers))
		return;
	uint64_t link = ut_u64_at(sample->registers, pf_field_bytes(mask & ((1U << LINK_REGISTER) - 1)));
	pf_add_link_register(decoder, walk->first_user, frame_of(decoder, PF_USER, link, true));
}

static void add_branches(struct pf_decoder *decoder, struct ut_cursor branches)
{
	for (; ut_left(&branches); ut_take(&branches, 2, 8))
		ut_push(&decoder->frames, frame_of(decoder, PF_USER, ut_u64(&branches), false));
}

static void judge_user_chain(struct pf_decoder *decoder, const struct chain_walk *walk,
			     const struct pf_attr *attr)
{
	size_t user_depth = decoder->frames.count - walk->first_user;
	bool was_wanted = attr->branch_type & PF_BRANCH_CALL_STACK || !pf_has_flag(attr, PF_NO_USER_CHAIN);
	if (attr->fields & PF_CALLCHAIN && was_wanted && (walk->has_unknown || user_depth == 1) &&
	    cg_is_broken(decoder->shard, decoder->frames.at + walk->first_user, user_depth))
		decoder->faults.kinds |= CG_IS_BROKEN;
}

/* The recording seldom says where the kernel stops, but then no chain is longer. */
static void judge_length(struct pf_decoder *decoder, const struct chain_walk *walk,
			 const struct pf_attr *attr)
{
	if (walk->has_cookie || walk->length < (attr->max_stack ? attr->max_stack : DEFAULT_MAX_STACK))
		return;
	decoder->longest_chain = UT_MAX(decoder->longest_chain, walk->length);
	if (decoder->faults.kinds ||
	    cg_has_thread_root(decoder->shard, decoder->frames.at, decoder->frames.count))
		return;
	if (attr->max_stack)
		decoder->faults.kinds = CG_HIT_DEPTH;
	else
		decoder->faults.chain_length = (uint16_t)walk->length;
}

static bool build_stack(struct pf_decoder *decoder, const struct pf_sample *sample, enum pf_mode mode)
{
	const struct pf_recording *recording = decoder->recording;
	if (mode == PF_NO_MODE || mode > PF_GUEST_USER)
		mode = sample->ip >> 63 ? PF_KERNEL : PF_USER;
	struct chain_walk walk = {.sampled_in = mode, .mode = mode, .ip = sample->ip, .first_user = SIZE_MAX};
	walk.is_xen = recording->machine.may_have_xen && mode <= PF_USER && sym_in_xen_range(sample->ip);
	struct sym_thread thread;
	bool has_dump =
		sample->attr->fields & PF_STACK_USER && pf_load_registers(recording->native, sample, &thread);
	bool has_branches = sample->attr->fields & PF_BRANCH_STACK && ut_left(&sample->branches);
	walk.user_limit = has_dump || has_branches ? 1 : SIZE_MAX;
	decoder->time = sample->time;
	decoder->faults = (struct cg_faults){};
	decoder->frames.count = 0;
	walk.has_seen_ip = !(sample->attr->fields & PF_IP);
	if (!walk.has_seen_ip) {
		ut_push(&decoder->frames,
			frame_of(decoder, walk.is_xen ? PF_HYPERVISOR : mode, sample->ip, false));
		walk.first_user = mode == PF_USER && !walk.is_xen ? 0 : SIZE_MAX;
	}
	add_chain(decoder, &walk, sample->chain);
	if (walk.has_cookie) {
		decoder->is_lasting = false;
		const struct pf_deferred_chain *deferred =
			ut_map_get(&recording->deferred, {walk.cookie, sample->tid});
		if (!deferred && !recording->is_complete)
			return false;
		walk.mode = PF_USER;
		if (deferred)
			add_chain(decoder, &walk, deferred->entries);
	}
	if (!decoder->frames.count)
		ut_push(&decoder->frames, unknown_frame(decoder));
	if (walk.is_xen || mode >= PF_GUEST_KERNEL)
		return true;
	bool has_user_frame = walk.first_user != SIZE_MAX;
	if (has_dump) {
		unwind(decoder, sample, &thread, has_user_frame);
	} else if (sample->attr->fields & PF_STACK_USER && sample->register_abi) {
		decoder->faults.kinds |= CG_LACKS_RULES;
	} else if (has_user_frame) {
		if (has_branches)
			add_branches(decoder, sample->branches);
		add_link_register(decoder, &walk, sample);
		judge_user_chain(decoder, &walk, sample->attr);
	}
	judge_length(decoder, &walk, sample->attr);
	return true;
}

bool pf_find_stack(struct pf_decoder *decoder, const struct pf_sample *sample, enum pf_mode mode)
{
	const struct pf_view *view = &decoder->sampler->view;
	const struct pf_chain_key key = {sample->chain.at,
					 (uint32_t)ut_left(&sample->chain),
					 (uint32_t)(sample->attr - decoder->recording->header.attrs.at),
					 sample->ip,
					 mode,
					 view->code,
					 view->data,
					 view->modules,
					 view->generator};
	bool is_only_chain = key.size && !(sample->attr->fields & PF_BESIDE_CHAIN);
	decoder->stack = is_only_chain ? pf_chain_cache_get(&decoder->chains, &key) : nullptr;
	if (decoder->stack)
		return true;
	decoder->stack = &decoder->built;
	decoder->is_lasting = is_only_chain;
	if (!build_stack(decoder, sample, mode))
		return false;
	decoder->built =
		(struct pf_stack){decoder->frames.at, decoder->frames.count, decoder->faults, CG_NONE};
	if (decoder->is_lasting)
		pf_chain_cache_put(&decoder->chains, &key, &decoder->built);
	return true;
}
