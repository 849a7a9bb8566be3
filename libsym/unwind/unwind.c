#include "libsym/unwind/unwind.h"

#include "libsym/catalog.h"
#include "libsym/dwarf/frames.h"
#include "libsym/go/tables.h"
#include "libsym/locate/locate.h"
#include "libsym/unwind/rule.h"

/* What is known of an image without taking its locks. */
struct known_image {
	struct sym_image *key;
	struct sym_file *file; /* nullptr if it has no tables */
	const struct sym_frames *eh_frames, *debug_frames;
	bool is_known, may_be_go;
};

struct sym_unwinder {
	enum sym_machine native;
	UT_MAP(struct known_image) images;
	struct ut_pool rules; /* a program has few distinct ones, so they stay in the cache */
};

struct sym_unwinder *sym_unwinder_create(enum sym_machine native)
{
	return ut_copy(&(struct sym_unwinder){.native = native}, sizeof(struct sym_unwinder));
}

void sym_unwinder_destroy(struct sym_unwinder *unwinder)
{
	if (!unwinder)
		return;
	ut_map_free(&unwinder->images);
	ut_pool_free(&unwinder->rules);
	free(unwinder);
}

static void put_saved_first(struct sym_rule *rule)
{
	for (uint16_t i = 0; i < rule->count; i++) {
		struct sym_recipe recipe = rule->recipes[i];
		if (recipe.expression || recipe.base != SYM_CFA || !recipe.loads)
			continue;
		rule->recipes[i] = rule->recipes[rule->saved_count];
		rule->recipes[rule->saved_count++] = recipe;
	}
}

static struct known_image *meet(struct sym_unwinder *unwinder, struct sym_image *image)
{
	struct known_image *known = ut_map_put(&unwinder->images, image);
	bool has_tables = image->record.kind == SYM_PROGRAM || image->record.kind == SYM_VDSO;
	struct sym_file *file = has_tables && !known->is_known ? sym_image_file(image) : nullptr;
	if (file && sym_machine_of(file) != SYM_OTHER_MACHINE)
		*known = (struct known_image){image, file, sym_eh_frames(file),
					      .may_be_go = sym_may_be_go(file)};
	known->is_known = true;
	return known;
}

static bool find_rule(struct sym_unwinder *unwinder, struct sym_image *image, uint64_t address,
		      struct sym_rule *rule)
{
	if (image->record.kind == SYM_JIT)
		return rule->machine != SYM_OTHER_MACHINE && sym_generated_rule(image, address, rule);
	struct known_image *known = meet(unwinder, image);
	struct sym_file *file = known->file;
	if (!file || !sym_address_of_offset(file, address, &address))
		return false;
	rule->machine = sym_machine_of(file);
	/* Go's own tables know where a stack starts, which its DWARF does not. */
	if ((known->may_be_go && sym_go_rule(file, address, rule)) ||
	    sym_cfi_rule(known->eh_frames, address, rule))
		return true;
	*rule = (struct sym_rule){.machine = rule->machine};
	known->debug_frames = known->debug_frames ? known->debug_frames : sym_debug_frames(file);
	if (sym_cfi_rule(known->debug_frames, address, rule))
		return true;
	*rule = (struct sym_rule){.machine = rule->machine};
	return sym_fixed_rule(file, address, rule) ||
	       (rule->machine == SYM_ARM && sym_exidx_rule(file, address, rule));
}

const struct sym_rule *sym_unwinder_rule(struct sym_unwinder *unwinder, struct sym_image *image,
					 uint64_t address)
{
	struct sym_rule rule = {.machine = unwinder->native};
	if (!find_rule(unwinder, image, address, &rule))
		return nullptr;
	put_saved_first(&rule);
	size_t size = offsetof(struct sym_rule, recipes) + rule.count * sizeof(*rule.recipes);
	return (const void *)ut_pool_put(&unwinder->rules, (const char *)&rule, size)->text;
}

bool sym_rule_is_signal(const struct sym_rule *rule)
{
	return rule->is_signal;
}

bool sym_rule_is_frameless(const struct sym_rule *rule)
{
	return rule->is_frameless;
}

bool sym_rule_has_bare_frame(const struct sym_rule *rule)
{
	return !rule->saved_count && !rule->is_outermost &&
	       (rule->cfa.offset || rule->cfa.base != sym_abis[rule->machine].sp);
}

void sym_thread_start(struct sym_thread *thread, struct ut_cursor stack)
{
	const struct sym_abi *abi = &sym_abis[thread->machine];
	for (size_t i = 0; abi->word_size == 4 && i < SYM_REGISTER_COUNT; i++)
		thread->registers[i] &= UINT32_MAX;
	thread->registers[SYM_PC] &= abi->address_mask;
	thread->pc_is_exact = true;
	thread->stack_start = thread->registers[abi->sp];
	thread->stack = stack;
}

static inline enum sym_step follow(const struct sym_recipe *recipe, const struct sym_thread *thread,
				   uint64_t cfa, uint64_t *value)
{
	*value = 0;
	if (recipe->expression) {
		enum sym_step result = sym_evaluate(recipe, thread, cfa, value);
		if (result != SYM_STEPPED)
			return result;
	} else if (recipe->base == SYM_CFA) {
		*value = cfa + (uint64_t)recipe->offset;
	} else if (thread->known >> recipe->base & 1) {
		*value = thread->registers[recipe->base] + (uint64_t)recipe->offset;
	} else {
		return SYM_STUCK;
	}
	return recipe->loads ? sym_load(thread, *value, value) : SYM_STEPPED;
}

/* Sets a register of the caller. Returns what keeps the step from being taken, if anything. */
static inline enum sym_step restore(struct sym_thread *thread, const struct sym_recipe *recipe,
				    enum sym_step result, uint64_t value)
{
	uint64_t bit = (uint64_t)1 << recipe->target;
	if (__builtin_expect(result == SYM_STEPPED, 1)) {
		thread->registers[recipe->target] = value;
		thread->known |= bit;
	} else if (recipe->target == SYM_PC) {
		return result;
	} else if (result == SYM_DUMP_ENDED || !recipe->loads) {
		/* A load from below the sp is no loss: an epilogue's rules point at what it popped. */
		thread->known &= ~bit;
	}
	return SYM_STEPPED;
}

enum sym_step sym_rule_step(const struct sym_rule *rule, struct sym_thread *thread)
{
	const struct sym_abi *abi = &sym_abis[thread->machine];
	if (rule->is_outermost)
		return SYM_OUTERMOST;
	/* A function that has made a call no longer has its own return address in the link register. */
	if (rule->machine != thread->machine || (rule->is_frameless && !thread->pc_is_exact))
		return SYM_STUCK;
	uint64_t cfa, old_sp = thread->registers[abi->sp];
	enum sym_step result = follow(&rule->cfa, thread, 0, &cfa);
	if (result != SYM_STEPPED)
		return result;
	/* These read the registers, so they are all computed before any is changed. */
	uint64_t values[SYM_REGISTER_COUNT];
	enum sym_step results[SYM_REGISTER_COUNT];
	for (size_t i = rule->saved_count; i < rule->count; i++)
		results[i] = follow(&rule->recipes[i], thread, cfa, &values[i]);
	thread->registers[abi->sp] = cfa - abi->cfa_above_sp;
	thread->known |= (uint64_t)1 << abi->sp;
	for (size_t i = rule->saved_count; i < rule->count && result == SYM_STEPPED; i++)
		result = restore(thread, &rule->recipes[i], results[i], values[i]);
	for (size_t i = 0; i < rule->saved_count && result == SYM_STEPPED; i++) {
		uint64_t value;
		enum sym_step loaded = sym_load(thread, cfa + (uint64_t)rule->recipes[i].offset, &value);
		result = restore(thread, &rule->recipes[i], loaded, value);
	}
	if (result != SYM_STEPPED)
		return result;
	thread->registers[SYM_PC] &= abi->address_mask;
	bool made_progress = thread->registers[abi->sp] > old_sp || rule->is_signal || thread->pc_is_exact;
	thread->pc_is_exact = rule->is_signal;
	if (!thread->registers[SYM_PC])
		return SYM_OUTERMOST;
	return made_progress ? SYM_STEPPED : SYM_STUCK;
}

enum sym_step sym_follow_frame_pointer(struct sym_thread *thread)
{
	static const uint8_t pointers[SYM_OTHER_MACHINE] = {
		[SYM_X86_64] = 6, [SYM_I386] = 5, [SYM_AARCH64] = 29};
	const struct sym_abi *abi = &sym_abis[thread->machine];
	unsigned pointer = pointers[thread->machine];
	uint64_t frame = thread->registers[pointer], outer, pc;
	enum { LARGEST_FRAME = 1 << 20 };
	if (!pointer || !(thread->known >> pointer & 1) || frame % abi->word_size ||
	    frame - thread->registers[abi->sp] > LARGEST_FRAME)
		return SYM_STUCK;
	enum sym_step step = sym_load(thread, frame + abi->word_size, &pc);
	if (step != SYM_STEPPED)
		return step;
	sym_load(thread, frame, &outer);
	thread->registers[pointer] = outer;
	thread->registers[abi->sp] = frame + 2 * (uint64_t)abi->word_size;
	thread->registers[SYM_PC] = pc & abi->address_mask;
	thread->known = (uint64_t)1 << pointer | (uint64_t)1 << abi->sp | (uint64_t)1 << SYM_PC;
	thread->pc_is_exact = false;
	return SYM_STEPPED;
}
