#include "libsym/unwind/rule.h"

const struct sym_abi sym_abis[SYM_OTHER_MACHINE] = {
	[SYM_X86_64] = {EM_X86_64, 8, 7, 16, 0, 0, 0xf0c8, UINT64_MAX},
	[SYM_I386] = {EM_386, 4, 4, 8, 0, 0, 0xf8, UINT32_MAX},
	[SYM_AARCH64] = {EM_AARCH64, 8, 31, SYM_PC, 30, 0, 0xbff80000, ((uint64_t)1 << 52) - 1},
	[SYM_ARM] = {EM_ARM, 4, 13, 15, 14, 0, 0x2ff0, UINT32_MAX - 1},
	[SYM_S390X] = {EM_S390, 8, 15, SYM_PC, 14, 160, 0xbfc0, UINT64_MAX},
	[SYM_POWERPC] = {EM_PPC64, 8, 1, 65, 65, 0, 0, UINT64_MAX},
};

enum sym_machine sym_machine_of(const struct sym_file *file)
{
	enum sym_machine machine = 0;
	while (machine < SYM_OTHER_MACHINE &&
	       sym_abis[machine].elf_machine !=
		       (file->header.e_machine == EM_PPC ? EM_PPC64 : file->header.e_machine))
		machine++;
	return machine;
}
