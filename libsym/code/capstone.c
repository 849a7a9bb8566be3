#include "libsym/code/capstone.h"

#include <capstone/capstone.h>
#include <dlfcn.h>
#include <fnmatch.h>
#include <pthread.h>

#include "libutil/text.h"

/* Its tables take longer to load than a small report does, so it is loaded on request. */
static struct {
	typeof(cs_open) *open;
	typeof(cs_close) *close;
	typeof(cs_malloc) *allocate;
	typeof(cs_free) *free;
	typeof(cs_disasm_iter) *next;
} library;

static void load_library(void)
{
	UT_AUTO char *name = ut_format("libcapstone.so.%d", CS_API_MAJOR);
	void *handle = dlopen(name, RTLD_LAZY);
	if (!handle)
		return;
	library.open = dlsym(handle, "cs_open");
	library.close = dlsym(handle, "cs_close");
	library.allocate = dlsym(handle, "cs_malloc");
	library.free = dlsym(handle, "cs_free");
	library.next = dlsym(handle, "cs_disasm_iter");
}

#define ARM_CONDITION "@(eq|ne|hs|cs|lo|cc|mi|pl|vs|vc|hi|ls|ge|lt|gt|le)"

/* Capstone's own groups miss most branches outside x86, so these are globs on an instruction's text. */
static const struct traits {
	cs_arch arch;
	unsigned mode;
	const char *calls;
	const char *branches; /* whose last operand, if it is a number, is the target */
	const char *ends;     /* that never go on to the next instruction */
	const char *switches;
} traits_of[] = {
	[SYM_SET_AARCH64] = {CS_ARCH_ARM64, CS_MODE_ARM, "bl?(r*) *", "@(b|bl|b.*|cbz|cbnz|tbz|tbnz) *",
			     "@(b *|br *|ret*)", "br *"},
	[SYM_SET_ARM] = {CS_ARCH_ARM, CS_MODE_V8, "bl?(x)?(" ARM_CONDITION ") *",
			 "@(b?(l|lx)?(" ARM_CONDITION ")?(.w)|cbz|cbnz) *",
			 "@(b?(.w) *|bx *|tb[bh] *|pop?(.w) *pc}|ldr?(.w) pc,*)",
			 "@(bx r*|tb[bh] *|@(ldr|add)* pc,*)"},
	[SYM_SET_POWERPC] = {CS_ARCH_PPC, CS_MODE_64, "@(bl *|bla *|bcl *|bctrl*|blrl*)",
			     "b!(*ctr*|*lr*|perm*) *", "@(b *|blr|bctr)", "bctr"},
	[SYM_SET_S390] = {CS_ARCH_SYSZ, 0, "@(brasl|bras|basr) *", "@(j*|br@(as|c|x)*|c*([lgri])j*) *",
			  "@(j|jg|br) *", "br !(%r14)"},
};

static void find_target(const struct traits *traits, struct sym_disassembly *out)
{
	char *last = strrchr(out->text, ' ');
	const char *number = last ? last + 1 + (last[1] == '#') : "";
	out->is_call = !fnmatch(traits->calls, out->text, FNM_EXTMATCH);
	out->falls_through = fnmatch(traits->ends, out->text, FNM_EXTMATCH);
	out->has_target = last && !fnmatch(traits->branches, out->text, FNM_EXTMATCH) &&
			  ut_starts_with(number, "0x") && ut_parse_number(number, 16, &out->target);
	out->is_indirect = !fnmatch(traits->switches, out->text, FNM_EXTMATCH);
	if (out->has_target)
		last[1] = 0;
}

/* For data, and for what is newer than the library. */
static void describe_bytes(const struct sym_code *code, const struct sym_instruction *instruction,
			   struct sym_disassembly *out)
{
	const uint8_t *bytes = code->bytes.at + (instruction->address - code->start);
	char *end = stpcpy(out->text, instruction->encoding == SYM_DATA ? "data 0x" : "inst 0x");
	size_t unit = instruction->encoding == SYM_THUMB ? 2 : 4;
	unit = code->is_big_endian || instruction->size % unit ? 1 : unit;
	for (size_t i = 0; i < instruction->size; i++)
		end += sprintf(end, "%02x", bytes[i ^ (unit - 1)]);
	out->falls_through = true;
}

static void disassemble_as(const struct sym_code *code, enum sym_encoding encoding,
			   struct sym_disassembly *out)
{
	const struct traits *traits = &traits_of[code->set];
	csh handle;
	unsigned mode = traits->mode | (code->is_big_endian ? CS_MODE_BIG_ENDIAN : 0) |
			(encoding == SYM_THUMB ? CS_MODE_THUMB : 0);
	if (library.open(traits->arch, (cs_mode)mode, &handle))
		return;
	cs_insn *decoded = library.allocate(handle);
	for (size_t i = 0; decoded && i < code->instructions.count; i++) {
		const struct sym_instruction *instruction = &code->instructions.at[i];
		const uint8_t *bytes = code->bytes.at + (instruction->address - code->start);
		size_t left = instruction->size;
		uint64_t address = instruction->address;
		if (instruction->encoding != encoding ||
		    !library.next(handle, &bytes, &left, &address, decoded) || left)
			continue;
		snprintf(out[i].text, sizeof(out[i].text), "%s%s%s", decoded->mnemonic,
			 *decoded->op_str ? " " : "", decoded->op_str);
		find_target(traits, &out[i]);
	}
	if (decoded)
		library.free(decoded, 1);
	library.close(&handle);
}

bool sym_capstone_disassemble(const struct sym_code *code, struct sym_disassembly *all)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, load_library);
	if (!library.next)
		return false;
	for (size_t i = 0; i < code->instructions.count; i++)
		describe_bytes(code, &code->instructions.at[i], &all[i]);
	disassemble_as(code, SYM_USUAL, all);
	if (code->set == SYM_SET_ARM)
		disassemble_as(code, SYM_THUMB, all);
	return true;
}
