/* compare-libdw rules|lines STEP FILE: compares our answer with libdw's at each STEPth byte of the file's
 * code. Prints the addresses at which they differ, and then at how many we had one. */
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>

#include "libsym/dwarf/frames.h"
#include "libsym/locate/locate.h"
#include "libsym/unwind/rule.h"
#include "libutil/text.h"

static const struct sym_recipe *recipe_for(const struct sym_rule *rule, unsigned target)
{
	for (size_t i = 0; i < rule->count; i++)
		if (rule->recipes[i].target == target)
			return &rule->recipes[i];
	return nullptr;
}

static bool is_same(const struct sym_recipe *recipe, const Dwarf_Op *ops, size_t count)
{
	if (!recipe || !count)
		return !recipe && !count;
	bool is_value = ops[count - 1].atom == DW_OP_stack_value;
	if (recipe->expression)
		return ops[ops[0].atom == DW_OP_call_frame_cfa].atom == recipe->expression[0];
	if (ops[0].atom == DW_OP_regx || ops[0].atom == DW_OP_bregx)
		return recipe->base == ops[0].number && recipe->offset == (int32_t)ops[0].number2 &&
		       !recipe->loads;
	return recipe->base == SYM_CFA && recipe->loads != is_value &&
	       recipe->offset == (count - is_value == 2 ? (int32_t)ops[1].number : 0);
}

static bool agrees(const struct sym_rule *rule, Dwarf_Frame *frame)
{
	const struct sym_abi *abi = &sym_abis[rule->machine];
	Dwarf_Op room[3], *ops;
	size_t count;
	bool is_signal;
	int return_column = dwarf_frame_info(frame, nullptr, nullptr, &is_signal);
	if (is_signal != rule->is_signal || dwarf_frame_cfa(frame, &ops, &count) ||
	    !is_same(&rule->cfa, ops, count) ||
	    dwarf_frame_register(frame, return_column, room, &ops, &count))
		return false;
	/* libdw takes a return address in an unusual register for the end of the stack. */
	bool is_outermost = ops && (return_column == abi->link || return_column == abi->pc_column);
	if (count ? !is_same(recipe_for(rule, SYM_PC), ops, count)
		  : !(is_outermost ? rule->is_outermost : rule->is_frameless))
		return false;
	for (unsigned column = 0; column < SYM_PC; column++) {
		const struct sym_recipe *recipe = recipe_for(rule, column);
		/* The sp is the CFA unless the rule says otherwise. */
		if (!(is_signal || abi->preserved >> column & 1) || (column == abi->sp && !recipe))
			continue;
		if (dwarf_frame_register(frame, (int)column, room, &ops, &count) ||
		    !is_same(recipe, ops, count))
			return false;
	}
	return true;
}

struct subject {
	struct sym_image *image;
	Dwarf *dwarf;
	Dwarf_CFI *eh_frame;
	uint64_t answers;
};

static bool has_same_rule(struct subject *subject, uint64_t address)
{
	struct sym_file *file = sym_image_file(subject->image);
	struct sym_rule rule = {sym_machine_of(file)};
	UT_AUTO Dwarf_Frame *frame = nullptr;
	bool is_ours = sym_cfi_rule(sym_eh_frames(file), address, &rule) ||
		       sym_cfi_rule(sym_debug_frames(file), address, &rule);
	bool is_theirs = !dwarf_cfi_addrframe(subject->eh_frame, address, &frame) ||
			 !dwarf_cfi_addrframe(dwarf_getcfi(subject->dwarf), address, &frame);
	subject->answers += is_ours;
	return is_ours == is_theirs && (!is_ours || agrees(&rule, frame));
}

/* libdw finds a unit only through .debug_aranges. */
static bool has_same_line(struct subject *subject, uint64_t address)
{
	Dwarf_Die unit;
	if (!dwarf_addrdie(subject->dwarf, address, &unit))
		return true;
	sym_sources sources = {};
	sym_image_sources(subject->image, address, SYM_LINES, &sources);
	UT_AUTO struct sym_source *ours = sources.at;
	Dwarf_Line *theirs = dwarf_getsrc_die(&unit, address);
	int line = 0;
	dwarf_lineno(theirs, &line);
	subject->answers += ours->file != nullptr;
	return ours->line == (uint32_t)line &&
	       !ut_compare_text(ours->file, dwarf_linesrc(theirs, nullptr, nullptr));
}

int main(int argc, char **argv)
{
	if (argc != 4)
		return 2;
	struct sym_catalog *catalog = sym_catalog_create(&(struct sym_options){}, &(struct ut_error){});
	struct subject subject = {
		sym_catalog_image(catalog, &(struct sym_record){.path = argv[3], .kind = SYM_PROGRAM})};
	const struct sym_file *file = sym_image_file(subject.image);
	Elf *elf = elf_begin(open(argv[3], O_RDONLY), ELF_C_READ_MMAP, nullptr);
	subject.dwarf = dwarf_begin_elf(elf, DWARF_C_READ, nullptr);
	subject.eh_frame = dwarf_getcfi_elf(elf);
	for (uint64_t address = file ? file->code.start : 0; file && address < file->code.end;
	     address += strtoul(argv[2], nullptr, 10))
		if (!(strcmp(argv[1], "rules") ? has_same_line : has_same_rule)(&subject, address))
			printf("%" PRIx64 "\n", address);
	printf("%" PRIu64 "\n", subject.answers);
	dwarf_cfi_end(subject.eh_frame);
	dwarf_end(subject.dwarf);
	elf_end(elf);
	sym_catalog_destroy(catalog);
	return 0;
}
