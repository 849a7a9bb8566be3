/* Rules for code that often has no tables, but whose effect the ABI fixes: PLT stubs, and the signal
 * trampoline of AArch64. */
#include "libsym/catalog.h"
#include "libsym/elf/plt.h"
#include "libsym/locate/debug_file.h"
#include "libsym/unwind/rule.h"

static bool has_code_at(const struct sym_file *file, uint64_t address, const void *bytes, size_t size)
{
	const struct sym_section *section = sym_code_section_at(file, address);
	struct ut_cursor code =
		ut_ahead(sym_section_bytes(file, section), section ? address - section->address : 0);
	return ut_skip(&code, bytes, size);
}

/* A lazy stub on x86 is `jmp *SLOT; push N; jmp HEADER`. */
static bool has_pushed(const struct sym_file *file, uint64_t stub, uint64_t address)
{
	enum { PUSH_AT = 6, PUSH_END = 11 };
	return address - stub >= PUSH_END && has_code_at(file, stub, "\xff", 1) &&
	       has_code_at(file, stub + PUSH_AT, "\x68", 1);
}

/* A stub only jumps on, so the return address is where the call left it. */
static bool stub_rule(struct sym_file *file, uint64_t address, struct sym_rule *rule)
{
	const struct sym_abi *abi = &sym_abis[rule->machine];
	SYM_HOLD(file);
	sym_file_load_symbols(file);
	const struct sym_symbol *stub = sym_stub_at(file, address, &(uint64_t){});
	if (!stub)
		return false;
	rule->cfa = (struct sym_recipe){.base = abi->sp, .offset = abi->cfa_above_sp};
	rule->is_frameless = abi->link;
	struct sym_recipe pc = {.target = SYM_PC, .base = abi->link};
	if (!abi->link) {
		rule->cfa.offset = abi->word_size * (1 + has_pushed(file, stub->start, address));
		pc = (struct sym_recipe){
			.target = SYM_PC, .base = SYM_CFA, .offset = -abi->word_size, .loads = true};
	}
	rule->recipes[rule->count++] = pc;
	return true;
}

static bool trampoline_rule(const struct sym_file *file, uint64_t address, struct sym_rule *rule)
{
	/* mov x8, #__NR_rt_sigreturn; svc #0 */
	static const uint8_t code[] = {0x68, 0x11, 0x80, 0xd2, 0x01, 0x00, 0x00, 0xd4};
	/* The kernel's frame: a siginfo, the start of a ucontext, a fault address, x0 to x30, sp, pc. */
	enum { REGISTERS_AT = 128 + 176 + 8 };
	uint64_t instruction = (address + 1) / 4 * 4; /* a return address comes less 1 */
	if (!has_code_at(file, instruction, code, sizeof(code)) &&
	    !has_code_at(file, instruction - 4, code, sizeof(code)))
		return false;
	rule->is_signal = true;
	rule->cfa = (struct sym_recipe){.base = sym_abis[SYM_AARCH64].sp, .offset = REGISTERS_AT};
	for (int i = 0; i <= SYM_PC; i++)
		rule->recipes[rule->count++] = (struct sym_recipe){
			.target = (uint8_t)i, .base = SYM_CFA, .offset = i * 8, .loads = true};
	return true;
}

bool sym_fixed_rule(struct sym_file *file, uint64_t address, struct sym_rule *rule)
{
	return stub_rule(file, address, rule) ||
	       (rule->machine == SYM_AARCH64 && trampoline_rule(file, address, rule));
}
