#include "libsym/unwind/rule.h"

const struct sym_abi sym_abis[SYM_OTHER_MACHINE] = {
	[SYM_X86_64] = {EM_X86_64, 8, 7, 16, 0, 0xf0c8, UINT64_MAX},
	[SYM_I386] = {EM_386, 4, 4, 8, 0, 0xf8, UINT32_MAX},
	[SYM_AARCH64] = {EM_AARCH64, 8, 31, SYM_PC, 0, 0xbff80000, ((uint64_t)1 << 48) - 1},
	[SYM_ARM] = {EM_ARM, 4, 13, 15, 0, 0x2ff0, UINT32_MAX - 1},
	[SYM_S390X] = {EM_S390, 8, 15, SYM_PC, 160, 0xbfc0, UINT64_MAX},
};

struct open_file {
	struct sym_file *key;
	struct sym_cfi *cfi;
};

struct sym_unwinder {
	UT_MAP(struct open_file) files;
	struct ut_pool rules; /* a program has few distinct ones, so they stay in the cache */
};

struct sym_unwinder *sym_unwinder_create(void)
{
	return ut_alloc(1, sizeof(struct sym_unwinder));
}

void sym_unwinder_destroy(struct sym_unwinder *unwinder)
{
	if (!unwinder)
		return;
	ut_each (file, &unwinder->files)
		sym_cfi_close(file->cfi);
	ut_map_free(&unwinder->files);
	ut_pool_free(&unwinder->rules);
	free(unwinder);
}

const struct sym_rule *sym_unwinder_rule(struct sym_unwinder *unwinder, struct sym_image *image,
					 uint64_t address)
{
	bool has_tables = image->record.kind == SYM_PROGRAM || image->record.kind == SYM_VDSO;
	struct sym_file *file = has_tables ? sym_image_file(image) : NULL;
	if (!file || !sym_address_of_offset(file, address, &address))
		return NULL;
	uint8_t machine = 0;
	while (sym_abis[machine].elf_machine != file->header.e_machine)
		if (++machine == SYM_OTHER_MACHINE)
			return NULL;
	struct open_file *open = ut_map_put(&unwinder->files, file);
	if (!open->cfi)
		open->cfi = sym_cfi_open(file);
	struct sym_rule rule = {.machine = machine};
	if (!sym_cfi_rule(open->cfi, address, &unwinder->rules, &rule)) {
		rule = (struct sym_rule){.machine = machine};
		if (machine != SYM_ARM || !sym_exidx_rule(file, address, &rule))
			return NULL;
	}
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

enum sym_step sym_rule_step(const struct sym_rule *rule, struct sym_thread *thread)
{
	const struct sym_abi *abi = &sym_abis[thread->machine];
	if (rule->is_outermost)
		return SYM_OUTERMOST;
	/* A function that has made a call no longer has its own return address in the link register. */
	if (rule->machine != thread->machine || (rule->is_frameless && !thread->pc_is_exact))
		return SYM_STUCK;
	uint64_t cfa, values[SYM_REGISTER_COUNT], found = 0, lost = 0;
	enum sym_step result = follow(&rule->cfa, thread, 0, &cfa);
	if (result != SYM_STEPPED)
		return result;
	for (uint32_t i = 0; i < rule->count; i++) {
		const struct sym_recipe *recipe = &rule->recipes[i];
		result = follow(recipe, thread, cfa, &values[recipe->target]);
		if (result == SYM_STEPPED)
			found |= (uint64_t)1 << recipe->target;
		else if (recipe->target == SYM_PC)
			return result;
		/* In an epilogue, rules still point below the sp, at registers that are already restored. */
		else if (result == SYM_DUMP_ENDED || !recipe->loads)
			lost |= (uint64_t)1 << recipe->target;
	}
	uint64_t old_sp = thread->registers[abi->sp];
	thread->registers[abi->sp] = cfa - abi->cfa_above_sp;
	for (uint64_t left = found; left; left &= left - 1)
		thread->registers[__builtin_ctzll(left)] = values[__builtin_ctzll(left)];
	thread->known =
		(thread->known | found | (uint64_t)1 << abi->sp) & ~(lost & ~((uint64_t)1 << abi->sp));
	thread->registers[SYM_PC] &= abi->address_mask;
	bool made_progress = thread->registers[abi->sp] > old_sp || rule->is_signal || thread->pc_is_exact;
	thread->pc_is_exact = rule->is_signal;
	if (!thread->registers[SYM_PC])
		return SYM_OUTERMOST;
	return made_progress && found >> SYM_PC & 1 ? SYM_STEPPED : SYM_STUCK;
}
