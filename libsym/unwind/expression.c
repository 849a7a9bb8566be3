/* The DWARF expressions that unwind rules use: for PLT stubs, signal frames and realigned stacks. */
#include <dwarf.h>

#include "libsym/unwind/rule.h"

enum { DEPTH = 32 };

struct machine {
	const struct sym_thread *thread;
	uint64_t stack[DEPTH];
	size_t depth;
	enum sym_step status;
};

static void push(struct machine *machine, uint64_t value)
{
	if (machine->depth == DEPTH)
		machine->status = SYM_STUCK;
	else
		machine->stack[machine->depth++] =
			sym_abis[machine->thread->machine].word_size == 4 ? (uint32_t)value : value;
}

static uint64_t peek(struct machine *machine, uint64_t below)
{
	if (below < machine->depth)
		return machine->stack[machine->depth - 1 - below];
	machine->status = SYM_STUCK;
	return 0;
}

static uint64_t pop(struct machine *machine)
{
	uint64_t value = peek(machine, 0);
	machine->depth -= machine->depth > 0;
	return value;
}

static void push_register(struct machine *machine, uint64_t number, uint64_t offset)
{
	const struct sym_thread *thread = machine->thread;
	number = number == sym_abis[thread->machine].pc_column ? SYM_PC : number;
	if (number <= SYM_PC && thread->known >> number & 1)
		push(machine, thread->registers[number] + offset);
	else
		machine->status = SYM_STUCK;
}

static uint64_t combine(struct machine *machine, uint64_t code, uint64_t a, uint64_t b)
{
	switch (code) {
	case DW_OP_plus: return a + b;
	case DW_OP_minus: return a - b;
	case DW_OP_mul: return a * b;
	case DW_OP_and: return a & b;
	case DW_OP_or: return a | b;
	case DW_OP_xor: return a ^ b;
	case DW_OP_shl: return b < 64 ? a << b : 0;
	case DW_OP_shr: return b < 64 ? a >> b : 0;
	case DW_OP_eq: return a == b;
	case DW_OP_ne: return a != b;
	case DW_OP_lt: return (int64_t)a < (int64_t)b;
	case DW_OP_le: return (int64_t)a <= (int64_t)b;
	case DW_OP_gt: return (int64_t)a > (int64_t)b;
	case DW_OP_ge: return (int64_t)a >= (int64_t)b;
	default: machine->status = SYM_STUCK; return 0;
	}
}

static void execute(struct machine *machine, struct ut_cursor *in, uint64_t cfa)
{
	uint8_t code = ut_u8(in);
	uint64_t top = 0;
	switch (code) {
	case DW_OP_lit0 ... DW_OP_lit31: push(machine, code - DW_OP_lit0); break;
	case DW_OP_const1u: push(machine, ut_u8(in)); break;
	case DW_OP_const1s: push(machine, (uint64_t)(int8_t)ut_u8(in)); break;
	case DW_OP_const2u: push(machine, ut_u16(in)); break;
	case DW_OP_const2s: push(machine, (uint64_t)(int16_t)ut_u16(in)); break;
	case DW_OP_const4u: push(machine, ut_u32(in)); break;
	case DW_OP_const4s: push(machine, (uint64_t)(int32_t)ut_u32(in)); break;
	case DW_OP_const8u:
	case DW_OP_const8s: push(machine, ut_u64(in)); break;
	case DW_OP_constu: push(machine, ut_uleb(in)); break;
	case DW_OP_consts: push(machine, (uint64_t)ut_sleb(in)); break;
	case DW_OP_breg0 ... DW_OP_breg31:
		push_register(machine, code - DW_OP_breg0, (uint64_t)ut_sleb(in));
		break;
	case DW_OP_bregx:
		top = ut_uleb(in);
		push_register(machine, top, (uint64_t)ut_sleb(in));
		break;
	case DW_OP_call_frame_cfa: push(machine, cfa); break;
	case DW_OP_plus_uconst: push(machine, pop(machine) + ut_uleb(in)); break;
	case DW_OP_neg: push(machine, -pop(machine)); break;
	case DW_OP_not: push(machine, ~pop(machine)); break;
	case DW_OP_dup: push(machine, peek(machine, 0)); break;
	case DW_OP_over: push(machine, peek(machine, 1)); break;
	case DW_OP_pick: push(machine, peek(machine, ut_u8(in))); break;
	case DW_OP_drop: pop(machine); break;
	case DW_OP_nop: break;
	case DW_OP_deref:
		top = pop(machine);
		if (machine->status == SYM_STEPPED)
			machine->status = sym_load(machine->thread, top, &top);
		push(machine, top);
		break;
	default: top = pop(machine); push(machine, combine(machine, code, pop(machine), top));
	}
}

enum sym_step sym_evaluate(const struct sym_recipe *recipe, const struct sym_thread *thread, uint64_t cfa,
			   uint64_t *value)
{
	struct machine machine = {.thread = thread};
	struct ut_cursor in = ut_cursor(recipe->expression, (size_t)recipe->offset, thread->stack.swap);
	if (recipe->base == SYM_CFA)
		push(&machine, cfa);
	while (ut_left(&in) && machine.status == SYM_STEPPED)
		execute(&machine, &in, cfa);
	machine.status = in.overrun ? SYM_STUCK : machine.status;
	*value = machine.status == SYM_STEPPED ? pop(&machine) : 0;
	return machine.status;
}
