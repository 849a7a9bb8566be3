/* Rules for the code of runtimes: from a jitdump's tables, from Go's, and for CPython's trampolines. */
#include "libsym/runtimes.h"
#include "libsym/catalog.h"
#include "libsym/go/functions.h"
#include "libsym/jit/dump.h"
#include "libsym/unwind/rule.h"
#include "libutil/text.h"

/* The tables' addresses are as if they lay just after the code. */
static bool dumped_rule(const struct sym_file *file, uint64_t address, struct sym_rule *rule)
{
	const struct sym_dumped_code *code = sym_dumped_code_at(file->dump, address);
	if (!code || !code->unwinding.at || sym_word_size(file) != sym_abis[rule->machine].word_size)
		return false;
	struct ut_cursor in = code->unwinding;
	uint64_t size = ut_u64(&in), index_size = ut_u64(&in);
	ut_u64(&in);
	struct sym_frames frames = {file, ut_slice(&in, size - index_size),
				    code->address + (code->size + 7) / 8 * 8, true};
	sym_frames_walk(&frames);
	bool is_found = sym_cfi_rule(&frames, address, rule);
	free(frames.walked.at);
	return is_found;
}

/* For x86, with the return address just above a frame of SIZE bytes. */
static void set_plain_frame(struct sym_rule *rule, int32_t size)
{
	const struct sym_abi *abi = &sym_abis[rule->machine];
	*rule = (struct sym_rule){.machine = rule->machine,
				  .count = 1,
				  .cfa = {.base = abi->sp, .offset = size + abi->word_size}};
	rule->recipes[0] = (struct sym_recipe){
		.target = SYM_PC, .base = SYM_CFA, .offset = -abi->word_size, .loads = true};
}

/* CPython's trampolines without a frame pointer are `sub $8,%rsp; call *%rcx; add $8,%rsp; ret`, perhaps
 * after an endbr64. Those with one are 3 bytes shorter. */
static bool trampoline_rule(struct sym_image *image, uint64_t address, struct sym_rule *rule)
{
	enum { SIZE = 11, ENDBR_SIZE = 4, WHILE_LOWERED = 6 };
	struct sym_place place = sym_image_lookup(image, address);
	uint64_t size = address - place.start + place.reach;
	if (!place.symbol || !ut_starts_with(place.symbol, "py::") ||
	    (size != SIZE && size != SIZE + ENDBR_SIZE))
		return false;
	set_plain_frame(rule, place.reach > 1 && place.reach <= WHILE_LOWERED + 1 ? 8 : 0);
	return true;
}

bool sym_generated_rule(struct sym_image *image, uint64_t address, struct sym_rule *rule)
{
	if (image->record.flags & SYM_DUMPED)
		return dumped_rule(image->file, address, rule);
	return image->record.runtime == SYM_PYTHON && rule->machine == SYM_X86_64 &&
	       trampoline_rule(image, address, rule);
}

bool sym_go_rule(struct sym_file *file, uint64_t address, struct sym_rule *rule)
{
	enum { LARGEST_FRAME = 1 << 30 };
	SYM_HOLD(file);
	struct sym_go_frame frame = sym_go_frame_at(file, address);
	bool is_plain = frame.is_known && frame.size < LARGEST_FRAME && rule->machine <= SYM_I386;
	if (is_plain)
		set_plain_frame(rule, frame.size);
	rule->is_outermost = frame.is_outermost;
	return is_plain || frame.is_outermost;
}
