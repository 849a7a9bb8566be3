/* The compact form of an unwind rule, into which DWARF CFI and ARM's tables are both compiled. */
#ifndef SYM_RULE_H
#define SYM_RULE_H

#include "libsym/elf/frames.h"
#include "libsym/unwind/thread.h"

enum { SYM_CFA = SYM_REGISTER_COUNT };

/* How to compute a value: base + offset, or an expression; then perhaps a load from that address. */
struct sym_recipe {
	const uint8_t *expression; /* DWARF's; it starts with the CFA on its stack if that is the base */
	int32_t offset;		   /* of an expression, its length */
	uint8_t target;		   /* a register */
	uint8_t base;		   /* a register, or SYM_CFA */
	bool loads;
	uint8_t no_padding;
};

/* Rules are pooled by their bytes, up to the last recipe that is in use. */
struct sym_rule {
	enum sym_machine machine;
	bool is_signal, is_outermost, is_frameless;
	uint16_t count;
	uint16_t saved_count; /* the first recipes, which are all plain loads at an offset from the CFA */
	struct sym_recipe cfa;
	struct sym_recipe recipes[SYM_REGISTER_COUNT]; /* registers without one keep their values */
};

struct sym_abi {
	uint16_t elf_machine;
	uint8_t word_size, sp, pc_column;
	uint8_t link; /* 0 if a call pushes its return address */
	uint8_t cfa_above_sp;
	uint32_t preserved;    /* registers that a caller's rule may need */
	uint64_t address_mask; /* clears the Thumb bit, and the part of a signature that is never address */
};

extern const struct sym_abi sym_abis[SYM_OTHER_MACHINE];
enum sym_machine sym_machine_of(const struct sym_file *file);

/* cfi.c: fills in RULE, whose machine is set. */
bool sym_cfi_rule(const struct sym_frames *frames, uint64_t address, struct sym_rule *rule);

/* fixed.c: leaves RULE alone if it fails. */
bool sym_fixed_rule(struct sym_file *file, uint64_t address, struct sym_rule *rule);

/* runtimes.c */
bool sym_generated_rule(struct sym_image *image, uint64_t address, struct sym_rule *rule);
bool sym_go_rule(struct sym_file *file, uint64_t address, struct sym_rule *rule);

/* exidx.c */
bool sym_exidx_rule(const struct sym_file *file, uint64_t address, struct sym_rule *rule);

/* expression.c */
enum sym_step sym_evaluate(const struct sym_recipe *recipe, const struct sym_thread *thread, uint64_t cfa,
			   uint64_t *value);

static inline enum sym_step sym_load(const struct sym_thread *thread, uint64_t address, uint64_t *value)
{
	uint64_t offset = address - thread->stack_start, size = ut_left(&thread->stack),
		 word = sym_abis[thread->machine].word_size;
	*value = 0;
	if (__builtin_expect(offset >= size || size - offset < word, 0))
		return address < thread->stack_start ? SYM_STUCK : SYM_DUMP_ENDED;
	const uint8_t *at = thread->stack.at + offset;
	*value = word == 8 ? ut_load64(at, thread->stack.swap) : ut_load32(at, thread->stack.swap);
	return SYM_STEPPED;
}

#endif
