/* Compiles the unwind instructions of ARM's exception-handling ABI into compact rules. */
#include "libsym/elf/frames.h"
#include "libsym/unwind/rule.h"

enum { SP = 13, LR = 14, PC = 15, CANNOT_UNWIND = 1, LONGEST_PROGRAM = 3 + 4 * 255 };

/* Unpacks the instruction bytes of the table entry at IN. Returns their count. */
static size_t unpack(struct ut_cursor in, uint8_t *program)
{
	uint32_t word = ut_u32(&in);
	unsigned bytes = 3, more_words = 0;
	if (!(word >> 31)) { /* a personality routine, then instructions in gcc's layout */
		word = ut_u32(&in);
		more_words = word >> 24;
	} else if (word >> 24 != 0x80) {
		bytes = 2;
		more_words = word >> 16 & 0xff;
	}
	size_t count = 0;
	for (;; word = ut_u32(&in), bytes = 4) {
		while (bytes--)
			program[count++] = (uint8_t)(word >> 8 * bytes);
		if (!more_words--)
			return in.overrun ? 0 : count;
	}
}

/* The virtual sp, as a register plus an offset, and the places of the registers popped so far. */
struct state {
	uint8_t base;
	uint32_t offset;
	uint32_t popped;
	struct sym_recipe saved[16];
};

static void pop_registers(struct state *state, uint32_t mask)
{
	state->popped |= mask;
	for (; mask; mask &= mask - 1, state->offset += 4) {
		uint8_t target = (uint8_t)__builtin_ctz(mask);
		state->saved[target] = (struct sym_recipe){.target = target,
							   .base = state->base,
							   .offset = (int32_t)state->offset,
							   .loads = true};
	}
}

static bool execute(struct state *state, uint8_t op, struct ut_cursor *in)
{
	switch (op) {
	case 0x00 ... 0x3f: state->offset += op * 4U + 4; return true;
	case 0x40 ... 0x7f: state->offset -= (op & 0x3fU) * 4 + 4; return true;
	case 0x80 ... 0x8f: {
		uint32_t mask = (op & 0xfU) << 12 | (uint32_t)ut_u8(in) << 4;
		pop_registers(state, mask);
		return mask; /* an empty list means "refuse to unwind" */
	}
	case 0x90 ... 0x9f:
		state->base = op & 0xf;
		state->offset = 0;
		return state->base != SP && state->base != PC && !(state->popped >> state->base & 1);
	case 0xa0 ... 0xaf:
		pop_registers(state, ((2U << (op & 7)) - 1) << 4 | (op & 8 ? 1U << LR : 0));
		return true;
	case 0xb1: pop_registers(state, ut_u8(in) & 0xfU); return true;
	case 0xb2: state->offset += 0x204 + (uint32_t)ut_uleb(in) * 4; return true;
	/* The rest pop floating-point registers, which only moves the sp. */
	case 0xb3: state->offset += (ut_u8(in) & 0xfU) * 8 + 12; return true;
	case 0xb8 ... 0xbf: state->offset += (op & 7U) * 8 + 12; return true;
	case 0xc6:
	case 0xc8:
	case 0xc9: state->offset += (ut_u8(in) & 0xfU) * 8 + 8; return true;
	case 0xc0 ... 0xc5:
	case 0xd0 ... 0xd7: state->offset += (op & 7U) * 8 + 8; return true;
	default: return false;
	}
}

static bool compile(struct ut_cursor in, struct sym_rule *rule)
{
	enum { FINISH = 0xb0 };
	struct state state = {.base = SP};
	for (uint8_t op; ut_left(&in) && (op = ut_u8(&in)) != FINISH;)
		if (!execute(&state, op, &in) || in.overrun)
			return false;
	rule->cfa = (struct sym_recipe){.base = state.base, .offset = (int32_t)state.offset};
	rule->is_signal = state.popped >> PC & 1 && state.popped >> SP & 1;
	rule->is_frameless = !(state.popped & (1U << PC | 1U << LR));
	struct sym_recipe pc = rule->is_frameless ? (struct sym_recipe){.base = LR}
						  : state.saved[state.popped >> PC & 1 ? PC : LR];
	pc.target = SYM_PC;
	rule->recipes[rule->count++] = pc;
	for (unsigned i = 0; i < PC; i++)
		if (state.popped >> i & 1)
			rule->recipes[rule->count++] = state.saved[i];
	return true;
}

bool sym_exidx_rule(const struct sym_file *file, uint64_t address, struct sym_rule *rule)
{
	const struct sym_section *index = sym_section_named(file, ".ARM.exidx"),
				 *table = sym_section_named(file, ".ARM.extab");
	struct ut_cursor entries = sym_section_bytes(file, index);
	size_t below = 0;
	for (size_t end = ut_left(&entries) / SYM_EXIDX_ENTRY_SIZE; below < end;) {
		size_t middle = (below + end) / 2;
		if (sym_exidx_function(entries, index->address, middle) <= address)
			below = middle + 1;
		else
			end = middle;
	}
	if (!below)
		return false;
	uint64_t offset = below * SYM_EXIDX_ENTRY_SIZE - 4;
	uint32_t word = ut_u32_at(entries, offset);
	bool is_inline = word >> 31;
	if (word == CANNOT_UNWIND || (!is_inline && !table))
		return false;
	struct ut_cursor entry =
		is_inline ? ut_ahead(entries, offset)
			  : ut_ahead(sym_section_bytes(file, table),
				     sym_exidx_target(word, index->address + offset) - table->address);
	uint8_t program[LONGEST_PROGRAM];
	size_t length = unpack(entry, program);
	return length && compile(ut_cursor(program, length, false), rule);
}
