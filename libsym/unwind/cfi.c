/* Compiles what libdw makes of .eh_frame and .debug_frame into compact rules. */
#include <dwarf.h>

#include "libsym/catalog.h"
#include "libsym/dwarf/discarded.h"
#include "libsym/locate/debug_file.h"
#include "libsym/unwind/rule.h"
#include "libutil/file.h"

struct sym_cfi {
	struct sym_file *file;
	Elf *elf;
	Dwarf_CFI *eh_frame;
	struct sym_dwarf_handle debug;
	bool looked_for_debug;
};

struct sym_cfi *sym_cfi_of(Elf *elf)
{
	struct sym_cfi cfi = {.elf = elf, .eh_frame = dwarf_getcfi_elf(elf)};
	return ut_copy(&cfi, sizeof(cfi));
}

struct sym_cfi *sym_cfi_open(struct sym_file *file)
{
	UT_AUTO_FD int fd = -1;
	Elf *elf = sym_file_private_elf(file, &fd);
	elf_cntl(elf, ELF_C_FDREAD);
	struct sym_cfi *cfi = sym_cfi_of(elf);
	cfi->file = file;
	return cfi;
}

void sym_cfi_close(struct sym_cfi *cfi)
{
	dwarf_cfi_end(cfi->eh_frame);
	elf_end(cfi->elf);
	sym_dwarf_close(&cfi->debug);
	free(cfi);
}

static Dwarf_CFI *debug_frame(struct sym_cfi *cfi)
{
	if (cfi->file && !cfi->looked_for_debug) {
		cfi->looked_for_debug = true;
		SYM_HOLD(cfi->file);
		struct sym_file *holder =
			sym_has_dwarf_section(cfi->file, "frame") ? cfi->file : sym_debug_file(cfi->file);
		if (holder && sym_has_dwarf_section(holder, "frame")) {
			sym_dwarf_open(&cfi->debug, holder, SYM_FOR_FRAMES);
			sym_drop_discarded_frames(&cfi->debug, holder);
		}
	}
	return dwarf_getcfi(cfi->debug.dwarf);
}

static bool set_register(struct sym_recipe *recipe, const struct sym_abi *abi, uint64_t number,
			 uint64_t offset)
{
	recipe->base = number == abi->pc_column ? SYM_PC : (uint8_t)number;
	recipe->offset = (int32_t)offset;
	return (number <= SYM_PC || number == abi->pc_column) && (uint64_t)recipe->offset == offset;
}

/* Compiles the COUNT operations of a location, or of the CFA if RECIPE->loads is not set. */
static bool compile(const Dwarf_Op *ops, size_t count, const struct sym_abi *abi, struct ut_pool *pool,
		    struct sym_recipe *recipe)
{
	enum { EXPRESSION_LIMIT = 64 };
	if (count && ops[count - 1].atom == DW_OP_stack_value) {
		recipe->loads = false;
		count--;
	}
	if (!count || count > EXPRESSION_LIMIT)
		return false;
	if (count == 1 && ops[0].atom == DW_OP_regx) {
		recipe->loads = false;
		return set_register(recipe, abi, ops[0].number, 0);
	}
	if (count == 1 && ops[0].atom == DW_OP_bregx)
		return set_register(recipe, abi, ops[0].number, ops[0].number2);
	if (ops[0].atom == DW_OP_call_frame_cfa &&
	    (count == 1 || (count == 2 && ops[1].atom == DW_OP_plus_uconst))) {
		recipe->base = SYM_CFA;
		recipe->offset = count == 2 ? (int32_t)ops[1].number : 0;
		return true;
	}
	struct sym_operation copy[EXPRESSION_LIMIT];
	for (size_t i = 0; i < count; i++)
		copy[i] = (struct sym_operation){ops[i].atom, ops[i].number, ops[i].number2};
	recipe->expression = (const void *)ut_pool_put(pool, (const char *)copy, count * sizeof(*copy))->text;
	recipe->offset = (int32_t)count;
	return true;
}

static bool add_recipe(Dwarf_Frame *frame, int column, uint8_t target, struct ut_pool *pool,
		       struct sym_rule *rule)
{
	const struct sym_abi *abi = &sym_abis[rule->machine];
	Dwarf_Op room[3], *ops;
	size_t count;
	if (dwarf_frame_register(frame, column, room, &ops, &count))
		return false;
	struct sym_recipe recipe = {.target = target, .loads = count};
	if (!count && target != SYM_PC) /* libdw calls some preserved registers undefined */
		return true;
	if (!count) {
		rule->is_outermost = ops;
		rule->is_frameless = !ops;
		if (!rule->is_outermost && !set_register(&recipe, abi, (uint64_t)column, 0))
			return false;
	} else if (!compile(ops, count, abi, pool, &recipe)) {
		return false;
	}
	bool is_default_sp = target == abi->sp && recipe.base == SYM_CFA && !recipe.loads && !recipe.offset;
	if (!is_default_sp)
		rule->recipes[rule->count++] = recipe;
	return true;
}

bool sym_cfi_rule(struct sym_cfi *cfi, uint64_t address, struct ut_pool *pool, struct sym_rule *rule)
{
	const struct sym_abi *abi = &sym_abis[rule->machine];
	UT_AUTO Dwarf_Frame *frame = NULL;
	if (dwarf_cfi_addrframe(cfi->eh_frame, address, &frame) &&
	    dwarf_cfi_addrframe(debug_frame(cfi), address, &frame))
		return false;
	/* A rule is not reused for its whole row: after DW_CFA_restore_state libdw gives too low a start. */
	int return_column = dwarf_frame_info(frame, NULL, NULL, &rule->is_signal);
	Dwarf_Op *ops;
	size_t count;
	if (return_column < 0 || dwarf_frame_cfa(frame, &ops, &count) ||
	    !compile(ops, count, abi, pool, &rule->cfa) ||
	    !add_recipe(frame, return_column, SYM_PC, pool, rule))
		return false;
	/* A signal can interrupt code that keeps its frame in any register. */
	for (uint32_t wanted = rule->is_signal ? UINT32_MAX : abi->preserved; wanted; wanted &= wanted - 1)
		if (!add_recipe(frame, __builtin_ctz(wanted), (uint8_t)__builtin_ctz(wanted), pool, rule))
			return false;
	return true;
}
