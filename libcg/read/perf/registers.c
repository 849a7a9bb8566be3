#include "libcg/read/perf/registers.h"

#include "libsym/unwind/unwind.h"
#include "libutil/text.h"

enum { NONE = 0xff, PC = SYM_PC, ARM_ON_AARCH64 = SYM_OTHER_MACHINE, LONGEST_LIST = 34 };

static const struct numbering {
	uint64_t usual_mask;
	uint8_t count, dwarf[LONGEST_LIST];
} numberings[] = {
	[SYM_X86_64] = {0xff0fff, 24, {0,    3,	   2,	 1,    4, 5, 6,	 7,  PC, NONE, NONE, NONE,
				       NONE, NONE, NONE, NONE, 8, 9, 10, 11, 12, 13,   14,   15}},
	[SYM_I386] = {0xfff, 9, {0, 3, 1, 2, 6, 7, 5, 4, PC}},
	[SYM_AARCH64] = {0x1ffffffff, 33, {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15, 16,
					   17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, PC}},
	[SYM_ARM] = {0xffff, 16, {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, PC}},
	[SYM_S390X] = {0x3ffffffff, 34, {0,  1,	 2,  3,	 4,  5,	 6,  7,	 8,    9,  10, 11,
					 12, 13, 14, 15, 16, 20, 17, 21, 18,   22, 19, 23,
					 24, 28, 25, 29, 26, 30, 27, 31, NONE, PC}},
	[ARM_ON_AARCH64] = {0,
			    33,
			    {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, [15 ... 31] = NONE, PC}},
};

enum sym_machine pf_native_machine(const struct pf_header *header)
{
	static const struct {
		const char *prefix;
		enum sym_machine machine;
	} names[] = {{"x86_64", SYM_X86_64},  {"i386", SYM_I386},	{"i586", SYM_I386},
		     {"i686", SYM_I386},      {"aarch64", SYM_AARCH64}, {"arm64", SYM_AARCH64},
		     {"arm", SYM_ARM},	      {"s390x", SYM_S390X},	{"ppc", SYM_POWERPC},
		     {"powerpc", SYM_POWERPC}};
	for (size_t i = 0; header->arch && i < UT_COUNT(names); i++)
		if (ut_starts_with(header->arch, names[i].prefix))
			return names[i].machine;
	/* A perf that was killed names no architecture, but the registers that it asked for do. */
	ut_each (attr, &header->attrs)
		for (enum sym_machine machine = 0; !header->arch && machine < SYM_OTHER_MACHINE; machine++)
			if (attr->user_registers && attr->user_registers == numberings[machine].usual_mask)
				return machine;
	return SYM_OTHER_MACHINE;
}

bool pf_load_registers(enum sym_machine native, const struct pf_sample *sample, struct sym_thread *thread)
{
	enum { ABI_32 = 1 };
	if (native == SYM_OTHER_MACHINE || !sample->register_abi)
		return false;
	unsigned list = thread->machine = native;
	if (sample->register_abi == ABI_32 && native == SYM_X86_64)
		list = thread->machine = SYM_I386;
	if (sample->register_abi == ABI_32 && native == SYM_AARCH64) {
		thread->machine = SYM_ARM;
		list = ARM_ON_AARCH64;
	}
	memset(thread->registers, 0, sizeof(thread->registers));
	thread->known = 0;
	struct ut_cursor in = sample->registers;
	for (uint64_t mask = sample->attr->user_registers;
	     mask && __builtin_ctzll(mask) < numberings[list].count; mask &= mask - 1) {
		uint64_t value = ut_u64(&in);
		uint8_t number = numberings[list].dwarf[__builtin_ctzll(mask)];
		if (number != NONE) {
			thread->registers[number] = value;
			thread->known |= (uint64_t)1 << number;
		}
	}
	sym_thread_start(thread, sample->stack);
	return thread->known >> PC & 1;
}
