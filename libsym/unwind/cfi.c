/* Runs the instructions of .eh_frame and .debug_frame up to an address, which gives its rule. libdw can too,
 * but only with a handle and a search tree for each thread, at several times the cost. */
#include <dwarf.h>

#include "libsym/unwind/rule.h"

/* Columns that are no register of ours share the last place, unless one holds the return address. */
enum { RETURN_PLACE = SYM_PC, UNUSED_PLACE, PLACES, MOST_REMEMBERED = 8 };

/* A zeroed recipe says that the register keeps its value; `target` marks the others. */
enum { IS_GIVEN = 1, IS_UNDEFINED, IS_BEYOND_US };

struct row {
	struct sym_recipe cfa, registers[PLACES];
};

struct program {
	const struct sym_frames *frames;
	const struct sym_frame_entry *entry;
	const struct sym_abi *abi;
	uint64_t location;
	struct row *row;
	const struct row *opening; /* what the CIE left */
	struct row *remembered;
	size_t depth;
};

static size_t place_of(const struct program *program, uint64_t column)
{
	if (column < SYM_PC)
		return (size_t)column;
	return column == program->entry->return_column ? RETURN_PLACE : UNUSED_PLACE;
}

static struct sym_recipe *recipe_of(const struct program *program, uint64_t column)
{
	return &program->row->registers[place_of(program, column)];
}

static struct sym_recipe plain(uint8_t base, uint64_t offset, bool loads)
{
	bool fits = (uint64_t)(int32_t)offset == offset && base <= SYM_CFA;
	return (struct sym_recipe){nullptr, (int32_t)offset, fits ? IS_GIVEN : IS_BEYOND_US, base, loads};
}

static uint8_t register_of(const struct program *program, uint64_t column)
{
	if (column == program->abi->pc_column)
		return SYM_PC;
	return column <= SYM_PC ? (uint8_t)column : UINT8_MAX;
}

static struct sym_recipe expression(struct ut_cursor *in, uint8_t base, bool loads)
{
	enum { LONGEST = 1024 };
	struct ut_cursor bytes = ut_slice(in, ut_uleb(in));
	return (struct sym_recipe){bytes.at, (int32_t)ut_left(&bytes),
				   ut_left(&bytes) <= LONGEST ? IS_GIVEN : IS_BEYOND_US, base, loads};
}

static inline uint64_t factored(const struct program *program, struct ut_cursor *in, bool is_signed)
{
	return (is_signed ? (uint64_t)ut_sleb(in) : ut_uleb(in)) * (uint64_t)program->entry->data_factor;
}

static void restore(const struct program *program, uint64_t column)
{
	*recipe_of(program, column) = program->opening
					      ? program->opening->registers[place_of(program, column)]
					      : (struct sym_recipe){};
}

/* The instructions that name a register, and then say where its value is. */
static struct sym_recipe read_recipe(const struct program *program, uint8_t code, struct ut_cursor *in)
{
	switch (code) {
	case DW_CFA_offset_extended: return plain(SYM_CFA, factored(program, in, false), true);
	case DW_CFA_offset_extended_sf: return plain(SYM_CFA, factored(program, in, true), true);
	case DW_CFA_GNU_negative_offset_extended: return plain(SYM_CFA, -factored(program, in, false), true);
	case DW_CFA_val_offset: return plain(SYM_CFA, factored(program, in, false), false);
	case DW_CFA_val_offset_sf: return plain(SYM_CFA, factored(program, in, true), false);
	case DW_CFA_register: return plain(register_of(program, ut_uleb(in)), 0, false);
	case DW_CFA_expression: return expression(in, SYM_CFA, true);
	case DW_CFA_val_expression: return expression(in, SYM_CFA, false);
	case DW_CFA_undefined: return (struct sym_recipe){.target = IS_UNDEFINED};
	case DW_CFA_same_value: return (struct sym_recipe){};
	default: in->overrun = true; return (struct sym_recipe){};
	}
}

static inline void define_cfa(const struct program *program, uint8_t code, struct ut_cursor *in)
{
	struct sym_recipe *cfa = &program->row->cfa;
	bool has_register = code != DW_CFA_def_cfa_offset && code != DW_CFA_def_cfa_offset_sf;
	bool is_factored = code == DW_CFA_def_cfa_sf || code == DW_CFA_def_cfa_offset_sf;
	/* Only a CFA that is a register and an offset can have one of them changed. */
	in->overrun |= cfa->expression && (!has_register || code == DW_CFA_def_cfa_register);
	uint8_t base = has_register ? register_of(program, ut_uleb(in)) : cfa->base;
	uint64_t offset = (uint64_t)cfa->offset;
	if (code != DW_CFA_def_cfa_register)
		offset = is_factored ? factored(program, in, true) : ut_uleb(in);
	*cfa = plain(base, offset, false);
}

/* A fault sets `overrun`. */
static inline void execute(struct program *program, struct ut_cursor *in)
{
	enum { OPERAND_BITS = 0x3f };
	uint8_t code = ut_u8(in), operand = code & OPERAND_BITS;
	uint64_t factor = program->entry->code_factor;
	switch (code > OPERAND_BITS ? code - operand : code) {
	case DW_CFA_advance_loc: program->location += operand * factor; break;
	case DW_CFA_advance_loc1: program->location += ut_u8(in) * factor; break;
	case DW_CFA_advance_loc2: program->location += ut_u16(in) * factor; break;
	case DW_CFA_advance_loc4: program->location += ut_u32(in) * factor; break;
	case DW_CFA_set_loc:
		program->location = sym_frame_address(program->frames, in, program->entry->encoding);
		break;
	case DW_CFA_offset:
		*recipe_of(program, operand) = plain(SYM_CFA, factored(program, in, false), true);
		break;
	case DW_CFA_restore: restore(program, operand); break;
	case DW_CFA_restore_extended: restore(program, ut_uleb(in)); break;
	case DW_CFA_def_cfa:
	case DW_CFA_def_cfa_sf:
	case DW_CFA_def_cfa_register:
	case DW_CFA_def_cfa_offset:
	case DW_CFA_def_cfa_offset_sf: define_cfa(program, code, in); break;
	case DW_CFA_def_cfa_expression: program->row->cfa = expression(in, 0, false); break;
	case DW_CFA_remember_state:
		in->overrun |= program->depth == MOST_REMEMBERED;
		if (!in->overrun)
			program->remembered[program->depth++] = *program->row;
		break;
	case DW_CFA_restore_state:
		in->overrun |= !program->depth;
		if (!in->overrun)
			*program->row = program->remembered[--program->depth];
		break;
	case DW_CFA_GNU_args_size: ut_uleb(in); break;
	case DW_CFA_AARCH64_negate_ra_state: /* a signature is cleared wherever it is */
	case DW_CFA_nop: break;
	default: {
		struct sym_recipe *recipe = recipe_of(program, ut_uleb(in));
		*recipe = read_recipe(program, code, in);
	}
	}
}

static bool run(struct program *program, struct ut_cursor in, uint64_t address)
{
	while (ut_left(&in) && !in.overrun && program->location <= address)
		execute(program, &in);
	return !in.overrun;
}

static bool add_recipe(struct sym_rule *rule, struct sym_recipe recipe, uint8_t target)
{
	bool is_default_sp = target == sym_abis[rule->machine].sp && !recipe.expression &&
			     recipe.base == SYM_CFA && !recipe.loads && !recipe.offset;
	if (recipe.target == IS_GIVEN && !is_default_sp) {
		rule->recipes[rule->count] = recipe;
		rule->recipes[rule->count++].target = target;
	}
	return recipe.target != IS_BEYOND_US;
}

static bool make_rule(const struct program *program, struct sym_rule *rule)
{
	uint64_t column = program->entry->return_column;
	const struct sym_recipe *pc = recipe_of(program, column);
	rule->is_signal = program->entry->is_signal;
	rule->is_outermost = pc->target == IS_UNDEFINED;
	rule->is_frameless = !pc->target;
	rule->cfa = program->row->cfa;
	if (rule->cfa.target != IS_GIVEN ||
	    !add_recipe(rule, pc->target ? *pc : plain(register_of(program, column), 0, false), SYM_PC))
		return false;
	/* A signal can interrupt code that keeps its frame in any register. */
	for (uint32_t wanted = rule->is_signal ? UINT32_MAX : program->abi->preserved; wanted;
	     wanted &= wanted - 1)
		if (!add_recipe(rule, program->row->registers[__builtin_ctz(wanted)],
				(uint8_t)__builtin_ctz(wanted)))
			return false;
	return true;
}

bool sym_cfi_rule(const struct sym_frames *frames, uint64_t address, struct sym_rule *rule)
{
	struct sym_frame_entry entry;
	if (!sym_frame_before(frames, address, &entry, &(uint64_t){}) || address >= entry.code.end)
		return false;
	struct row opening = {}, row, remembered[MOST_REMEMBERED];
	struct program program = {frames,  &entry,    &sym_abis[rule->machine], entry.code.start, &opening,
				  nullptr, remembered};
	if (!run(&program, entry.opening, UINT64_MAX))
		return false;
	row = opening;
	program.row = &row;
	program.opening = &opening;
	return run(&program, entry.instructions, address) && make_rule(&program, rule);
}
