#include "libsym/code/x86.h"

#include <Zydis/Zydis.h>
#include <stdio.h>

#include "libutil/text.h"

static ZydisDecoder decoder_for(bool is_64_bit)
{
	ZydisDecoder decoder;
	ZydisDecoderInit(&decoder, is_64_bit ? ZYDIS_MACHINE_MODE_LONG_64 : ZYDIS_MACHINE_MODE_LEGACY_32,
			 is_64_bit ? ZYDIS_STACK_WIDTH_64 : ZYDIS_STACK_WIDTH_32);
	return decoder;
}

/* objdump takes fwait for a prefix of the x87 instruction after it. */
static bool waits_first(const uint8_t *bytes, size_t left)
{
	enum { FWAIT = 0x9b, X87 = 0xd8 };
	return left > 2 && bytes[0] == FWAIT && (bytes[1] & ~7) == X87;
}

uint32_t sym_x86_size(bool is_64_bit, const uint8_t *bytes, size_t left)
{
	ZydisDecoder decoder = decoder_for(is_64_bit);
	ZydisDecoderEnableMode(&decoder, ZYDIS_DECODER_MODE_MINIMAL, ZYAN_TRUE);
	ZydisDecodedInstruction instruction;
	uint32_t prefix = waits_first(bytes, left);
	return ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, nullptr, bytes + prefix, left - prefix,
							  &instruction))
		       ? prefix + instruction.length
		       : 1;
}

/* Such a pass comes through one of any 16 bytes in a row. Passes from each of those soon fall into step, and
 * where they have all met, the true one is among them. */
size_t sym_x86_boundary(bool is_64_bit, struct ut_cursor bytes, size_t offset)
{
	enum { FIRST_TRY = 32, PASSES_ARE_WORTH = 4 /* times as many bytes of a single pass */ };
	for (size_t back = FIRST_TRY; back * PASSES_ARE_WORTH < offset; back *= 2) {
		size_t at = offset - back;
		/* A bit for each byte from `at` on at which a pass stands. */
		for (uint32_t passes = (1U << SYM_X86_LONGEST) - 1; at <= offset;) {
			if (passes == 1)
				return at;
			passes = (passes - 1) |
				 1U << sym_x86_size(is_64_bit, bytes.at + at, ut_left(&bytes) - at);
			at += (size_t)__builtin_ctz(passes);
			passes >>= __builtin_ctz(passes);
		}
	}
	return 0;
}

/* The GNU tools' name for an instruction. Zydis has other ones for some conditions, and adds an operand's
 * size even to vector instructions, where it then reads as another instruction. */
static void respell(const ZydisDecodedInstruction *instruction, char *text, size_t room)
{
	static const char *const stems[] = {"j", "set", "cmov"};
	static const char *const conditions[][2] = {{"z", "e"},	  {"nz", "ne"}, {"nb", "ae"},
						    {"nbe", "a"}, {"nl", "ge"}, {"nle", "g"}};
	const char *name = ZydisMnemonicGetString(instruction->mnemonic), *ending = "";
	char *start = strstr(text, name);
	if (!start)
		return;
	size_t kept = strlen(name);
	for (size_t i = 0; i < UT_COUNT(stems) * UT_COUNT(conditions); i++) {
		const char *stem = stems[i % UT_COUNT(stems)], *const *condition =
								       conditions[i / UT_COUNT(stems)];
		if (ut_starts_with(name, stem) && !strcmp(name + strlen(stem), condition[0])) {
			kept = strlen(stem);
			ending = condition[1];
		}
	}
	ZydisISAExt set = instruction->meta.isa_ext;
	bool keeps_size =
		(set == ZYDIS_ISA_EXT_BASE || set == ZYDIS_ISA_EXT_LONGMODE || set == ZYDIS_ISA_EXT_X87) &&
		instruction->meta.category != ZYDIS_CATEGORY_SETCC;
	UT_AUTO char *rest = ut_strdup(start + (keeps_size ? strlen(name) : strcspn(start, " ")));
	snprintf(start + kept, room - (size_t)(start - text) - kept, "%s%s", ending, rest);
}

/* The text has room: no branch's is long. */
static void mark_indirect(char *operand)
{
	memmove(operand + 1, operand, strlen(operand) + 1);
	*operand = '*';
}

static void describe(const ZydisDecoder *decoder, const ZydisFormatter *formatter, const uint8_t *bytes,
		     size_t size, uint64_t address, struct sym_disassembly *out)
{
	ZydisDecodedInstruction instruction;
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
	size_t prefix = waits_first(bytes, size);
	char *text = stpcpy(out->text, prefix ? "fwait " : "");
	out->falls_through = true;
	if (ZYAN_FAILED(
		    ZydisDecoderDecodeFull(decoder, bytes + prefix, size - prefix, &instruction, operands)) ||
	    ZYAN_FAILED(ZydisFormatterFormatInstruction(
		    formatter, &instruction, operands, instruction.operand_count_visible, text,
		    sizeof(out->text) - (size_t)(text - out->text), address + prefix, nullptr))) {
		snprintf(out->text, sizeof(out->text), "byte 0x%02x", *bytes);
		return;
	}
	respell(&instruction, out->text, sizeof(out->text));
	ZydisInstructionCategory category = instruction.meta.category;
	out->is_call = category == ZYDIS_CATEGORY_CALL;
	out->falls_through = category != ZYDIS_CATEGORY_UNCOND_BR && category != ZYDIS_CATEGORY_RET &&
			     instruction.mnemonic != ZYDIS_MNEMONIC_UD2;
	out->has_target =
		instruction.operand_count_visible == 1 && operands->type == ZYDIS_OPERAND_TYPE_IMMEDIATE &&
		operands->imm.is_relative &&
		ZYAN_SUCCESS(ZydisCalcAbsoluteAddress(&instruction, operands, address, &out->target)) &&
		strrchr(text, ' ');
	out->is_indirect = category == ZYDIS_CATEGORY_UNCOND_BR && !out->has_target;
	char *operand = strrchr(text, ' ');
	if (out->has_target)
		operand[1] = 0;
	else if (operand && (out->is_call || out->is_indirect) && !strchr(text, '*'))
		mark_indirect(operand + 1);
}

void sym_x86_disassemble(const struct sym_code *code, struct sym_disassembly *all)
{
	static const struct {
		ZydisFormatterProperty property;
		ZyanUPointer value;
	} style[] = {{ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYAN_FALSE},
		     {ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE, ZYDIS_PADDING_DISABLED},
		     {ZYDIS_FORMATTER_PROP_DISP_PADDING, ZYDIS_PADDING_DISABLED},
		     {ZYDIS_FORMATTER_PROP_IMM_PADDING, ZYDIS_PADDING_DISABLED},
		     {ZYDIS_FORMATTER_PROP_FORCE_RELATIVE_RIPREL, ZYAN_TRUE}};
	ZydisDecoder decoder = decoder_for(code->set == SYM_SET_X86_64);
	ZydisFormatter formatter;
	ZydisFormatterInit(&formatter, ZYDIS_FORMATTER_STYLE_ATT);
	for (size_t i = 0; i < UT_COUNT(style); i++)
		ZydisFormatterSetProperty(&formatter, style[i].property, style[i].value);
	ut_each (instruction, &code->instructions)
		describe(&decoder, &formatter, code->bytes.at + (instruction->address - code->start),
			 instruction->size, instruction->address, all++);
}
