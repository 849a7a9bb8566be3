/* The fuzz targets, one for each parser. $FUZZ_TARGET chooses. */
#include "tests/fuzz/targets.h"

#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "libcg/model/classes.h"
#include "libcg/read/oprofile/oprofile.h"
#include "libsym/jit/dump.h"
#include "libsym/locate/locate.h"
#include "libsym/unwind/rule.h"
#include "libsym/unwind/unwind.h"
#include "libutil/text.h"

static char *scratch, *input_path;

static void check(bool holds)
{
	if (!holds)
		abort();
}

/* Valid until the next call. */
static const char *in_scratch(const char *name)
{
	static char path[PATH_MAX];
	snprintf(path, sizeof(path), "%s/%s", scratch, name);
	return path;
}

static void save(const char *path, const void *data, size_t size)
{
	unlink(path);
	FILE *file = fopen(path, "wb");
	check(file && (!size || fwrite(data, size, 1, file)) && !fclose(file));
}

/* Everything from the reader to the call tree. */
static void analyse(const char *path)
{
	struct cg_selection selection = {.inputs = {&(struct cg_input_path){path, CG_NONE}, 1}};
	const struct cg_query *query =
		&(struct cg_query){&selection, .shows_comparisons = true, .shows_differences = true};
	struct ut_error error = {};
	struct cg_profile *profile =
		cg_load(&(struct cg_load_options){.symbols.root = scratch, .jobs = 1}, &query, 1, &error);
	struct cg_graph *graph = profile ? cg_ask(profile, query, &error) : nullptr;
	if (graph && cg_graph_figures(graph)->nodes.count) {
		struct cg_tree *tree = cg_tree_create(graph, &(struct cg_tree_options){});
		free(cg_tree_heaviest(tree, 3, 0).at);
		cg_tree_destroy(tree);
		ut_each (node, &cg_graph_figures(graph)->nodes) {
			for (enum cg_spelling spelling = 0; spelling < CG_SPELLINGS; spelling++) {
				UT_AUTO char *text = cg_name_spelled(node->name, query, spelling);
				free(ut_printable(text));
			}
		}
	}
	free(error.message);
	cg_graph_destroy(graph);
	cg_profile_destroy(profile);
}

static void fuzz_profile(const uint8_t *data, size_t size)
{
	save(input_path, data, size);
	analyse(input_path);
}

static const char *const session_directories[] = {"{kern}", "{kern}/no-vmlinux", "{kern}/no-vmlinux/{cg}",
						  "{kern}/no-vmlinux/{cg}/{kern}",
						  "{kern}/no-vmlinux/{cg}/{kern}/no-vmlinux"};
static const char *const session_files[] = {"{kern}/no-vmlinux/E.1.0.all.all.all",
					    "{kern}/no-vmlinux/{cg}/{kern}/no-vmlinux/E.1.0.all.all.all"};

/* The input is the contents of a self file and of an arc file. */
static void fuzz_sample_file(const uint8_t *data, size_t size)
{
	for (size_t i = 0; i < UT_COUNT(session_directories); i++)
		mkdir(in_scratch(session_directories[i]), 0700);
	for (size_t i = 0; i < UT_COUNT(session_files); i++)
		save(in_scratch(session_files[i]), data, size);
	analyse(scratch);
}

static void fuzz_sample_name(const uint8_t *data, size_t size)
{
	UT_AUTO char *path = ut_copy(data, size);
	struct ut_pool pool = {};
	struct op_name name;
	if (op_parse_name(path, &pool, &name))
		check(name.app.name && name.image.name && name.image.prefix <= size);
	ut_pool_free(&pool);
}

static void fuzz_classes(const uint8_t *data, size_t size)
{
	struct ut_error error = {};
	save(input_path, data, size);
	struct cg_classes *classes = cg_classes_read(input_path, &error);
	if (classes)
		check(cg_classify(classes, (const char *[][2]){
						   {"_Z1fv", "f()"}, {"src/a.c", "a.c"}, {"app", nullptr}}));
	free(error.message);
	cg_classes_destroy(classes);
}

static void look_up(struct sym_image *image, uint64_t address)
{
	struct sym_place place = sym_image_lookup(image, address);
	if (place.symbol)
		free(sym_demangle(place.symbol, SYM_DEMANGLE_SMART));
	sym_image_namesakes(image, &place);
}

/* Calls VISIT with places all over the code of the input, taken as a file of the given kind. */
static void with_image(const uint8_t *data, size_t size, enum sym_kind kind,
		       void (*visit)(struct sym_image *, uint64_t))
{
	enum { PLACES = 24, STEP = 13 };
	save(input_path, data, size);
	struct ut_error error = {};
	struct sym_options options = {.root = scratch, .vmlinux = kind == SYM_VMLINUX ? input_path : nullptr};
	struct sym_catalog *catalog = sym_catalog_create(&options, &error);
	struct sym_record record = {
		.path = "/input", .kind = kind, .detail = input_path, .anchor = size % 2 ? ".text" : nullptr};
	if (kind == SYM_JIT && size >= 4 && sym_has_dump_magic((const char *)data)) {
		record.flags = SYM_DUMPED;
		record.detail = record.path;
	}
	struct sym_image *image = catalog ? sym_catalog_image(catalog, &record) : nullptr;
	struct sym_file *file = image ? sym_image_file(image) : nullptr;
	for (size_t i = 0; file && i < UT_MIN(file->sections.count, (size_t)PLACES * 2); i++) {
		const struct sym_section *section = &file->sections.at[i];
		for (uint64_t at = 0;
		     section->is_code && at < UT_MIN(section->header.sh_size, (uint64_t)PLACES * 2 * STEP);
		     at += STEP)
			visit(image,
			      (kind == SYM_PROGRAM ? section->header.sh_offset : section->address) + at);
	}
	for (size_t i = 0; file && i < UT_MIN(file->symbols.symbols.count, PLACES); i++)
		visit(image, file->symbols.symbols.at[i].start + i);
	free(error.message);
	sym_catalog_destroy(catalog);
}

static void fuzz_symbol_list(const uint8_t *data, size_t size)
{
	with_image(data, size, SYM_VMLINUX, look_up);
	with_image(data, size, SYM_JIT, look_up);
}

static struct sym_code code;

static void look_up_source(struct sym_image *image, uint64_t address)
{
	look_up(image, address);
	sym_sources sources = {};
	sym_image_sources(image, sym_image_lookup(image, address).address, SYM_LINES | SYM_INLINES, &sources);
	sym_image_unit(image, sym_image_lookup(image, address).address);
	address = sym_image_lookup(image, address).address;
	if (sources.at->file)
		sym_image_text(image, address, sources.at->file, 0);
	free(sources.at);
	if (address >= code.start && address < code.end)
		return;
	const char *failure;
	sym_code_read(&code, image, address);
	free(sym_code_disassemble(&code, &failure));
}

static void fuzz_elf(const uint8_t *data, size_t size)
{
	for (size_t i = 0; i < 2; i++) {
		with_image(data, size, i ? SYM_MODULE : SYM_PROGRAM, look_up_source);
		sym_code_free(&code);
		code = (struct sym_code){};
	}
}

static struct sym_unwinder *unwinder;
static struct ut_cursor stack;

static void step_from(struct sym_image *image, uint64_t address)
{
	const struct sym_rule *rule = sym_unwinder_rule(unwinder, image, address);
	struct sym_thread thread = {.machine = rule ? rule->machine : SYM_X86_64, .known = UINT64_MAX};
	sym_thread_start(&thread, stack);
	for (unsigned steps = 0; rule && steps < 3 && sym_rule_step(rule, &thread) == SYM_STEPPED;)
		steps++;
}

static void fuzz_unwind(const uint8_t *data, size_t size)
{
	unwinder = sym_unwinder_create(SYM_X86_64);
	stack = ut_cursor(data, size, false);
	with_image(data, size, SYM_PROGRAM, step_from);
	sym_unwinder_destroy(unwinder);
}

static void visit_generated(struct sym_image *image, uint64_t address)
{
	look_up_source(image, address);
	step_from(image, address);
}

static void fuzz_jitdump(const uint8_t *data, size_t size)
{
	unwinder = sym_unwinder_create(SYM_X86_64);
	stack = ut_cursor(data, size, false);
	with_image(data, size, SYM_JIT, visit_generated);
	sym_unwinder_destroy(unwinder);
	sym_code_free(&code);
	code = (struct sym_code){};
}

static const struct {
	const char *name;
	void (*run)(const uint8_t *data, size_t size);
} targets[] = {
	{"perf", fuzz_profile},
	{"text", fuzz_profile},
	{"pprof", fuzz_profile},
	{"sample-file", fuzz_sample_file},
	{"sample-name", fuzz_sample_name},
	{"symbol-list", fuzz_symbol_list},
	{"classes", fuzz_classes},
	{"unwind", fuzz_unwind},
	{"elf", fuzz_elf},
	{"jitdump", fuzz_jitdump},
};

static void remove_scratch(void)
{
	unlink(input_path);
	for (size_t i = 0; i < UT_COUNT(session_files); i++)
		unlink(in_scratch(session_files[i]));
	for (size_t i = UT_COUNT(session_directories); i--;)
		rmdir(in_scratch(session_directories[i]));
	rmdir(scratch);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (!scratch) {
		scratch = ut_format("%s/opstack-fuzz-XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
		check(mkdtemp(scratch));
		input_path = ut_format("%s/input", scratch);
		atexit(remove_scratch);
	}
	size_t chosen = 0;
	while (ut_compare_text(targets[chosen].name, getenv("FUZZ_TARGET")))
		check(++chosen < UT_COUNT(targets));
	targets[chosen].run(data, size);
	return 0;
}
