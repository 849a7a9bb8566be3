#include "libcg/request.h"

#include <errno.h>

#include "config.h"
#include "libutil/parallel.h"
#include "libutil/text.h"

const char *const cg_grouping_names[] = {"function",  "line",  "file",	 "object",
					 "directory", "image", "domain", NULL};
const char *const cg_separation_names[] = {"cpu", "tid", "tgid", "app", NULL};

/* Each thread keeps its own table of stacks, so more of them cost memory and gain little. */
enum { MOST_DEFAULT_JOBS = 16 };

enum {
	/* A tool numbers its own long options from UT_LONG_OPTION. */
	INPUT = UT_LONG_OPTION + 100,
	DOMAIN_INPUT,
	EVENT,
	VMLINUX,
	KALLSYMS,
	XEN,
	DOMAIN_IMAGE,
	IGNORE_MTIME,
	DEBUGINFOD,
	OPERF_KEYS,
};

static const struct ut_option input_options[] = {
	{"input", INPUT, "PATH", "a profile; - is standard input"},
	{"session-dir", INPUT, "DIR", "the same, for an OProfile session"},
	{"domain-input", DOMAIN_INPUT, "ID=PATH", "the profile of an active Xen domain"},
	{"event", EVENT, "NAME", "the event to report (default: the first)"},
	{0},
};

static const struct ut_option symbol_options[] = {
	{"root", 'R', "DIR", "the profiled machine's files are below DIR"},
	{"image-path", 'p', "LIST", "search these directories for binaries"},
	{"vmlinux", VMLINUX, "FILE", "the kernel's ELF file"},
	{"kallsyms", KALLSYMS, "FILE", "a copy of /proc/kallsyms, or System.map"},
	{"xen", XEN, "FILE", "xen-syms, its .map, or /proc/xen/xensyms"},
	{"domain-image", DOMAIN_IMAGE, "ID=FILE", "a guest's kernel: ELF or a symbol list"},
	{"ignore-mtime", IGNORE_MTIME, NULL, "use binaries that seem to have changed"},
	{"debuginfod", DEBUGINFOD, NULL, "fetch missing files from $DEBUGINFOD_URLS"},
	{"operf-keys", OPERF_KEYS, "KIND", "file (operf 1.4) or mapping (1.0 to 1.3)"},
	{0},
};

static const struct ut_option general_options[] = {
	{"output", 'o', "FILE", "write to FILE"},
	{"output-file", 'o', "FILE", NULL},
	{"output-filename", 'o', "FILE", NULL},
	{"threshold", 't', "PCT", "leave out what is below PCT percent"},
	{"jobs", 'j', "N", "threads (default: the cores available)"},
	{"verbose", 'V', "LIST", "say which file named each image (-V all)"},
	{"version", 'v', NULL, "print the version"},
	{"help", '?', NULL, "print this help"},
	{"usage", '?', NULL, NULL},
	{0},
};

static bool split_domain(const char *option, const char *argument, uint32_t *domain, const char **path,
			 struct ut_error *error)
{
	uint64_t number;
	const char *at = argument;
	if (!ut_scan_number(&at, 10, &number) || number > INT32_MAX || at[0] != '=' || !at[1])
		return ut_fail_usage(error, "%s: write '%s' as ID=PATH, such as 1=%s", option, argument,
				     argument);
	*domain = (uint32_t)number;
	*path = at + 1;
	return true;
}

static bool set_threshold(struct cg_request *request, const char *argument, struct ut_error *error)
{
	char *end;
	request->threshold = strtod(argument, &end);
	if (end == argument || (*end && strcmp(end, "%") != 0) ||
	    !(request->threshold >= 0 && request->threshold <= 100))
		return ut_fail_usage(error, "--threshold: '%s' is not a percentage from 0 to 100", argument);
	return true;
}

static bool apply(void *target, int id, const char *argument, struct ut_error *error)
{
	static const char *const key_kinds[] = {"auto", "file", "mapping", NULL};
	static const char *const verbosities[] = {"all",   "debug", "bfd", "level1",
						  "sfile", "stats", "xml", NULL};
	struct cg_request *request = target;
	struct sym_options *symbols = &request->symbols;
	uint32_t domain = CG_ALL;
	unsigned topics = 0;
	switch (id) {
	case DOMAIN_INPUT:
	case INPUT:
		if (id == DOMAIN_INPUT &&
		    !split_domain("--domain-input", argument, &domain, &argument, error))
			return false;
		ut_push(&request->specs[CG_NEW].inputs, {argument, domain});
		return true;
	case DOMAIN_IMAGE:
		if (!split_domain("--domain-image", argument, &domain, &argument, error))
			return false;
		ut_push(&symbols->domain_images, {domain, argument});
		return true;
	case EVENT: request->event = argument; return true;
	case 'R': symbols->root = argument; return true;
	case 'p': ut_split_list(argument, &request->strings, &symbols->image_paths); return true;
	case VMLINUX: symbols->vmlinux = argument; return true;
	case KALLSYMS: symbols->kallsyms = argument; return true;
	case XEN: symbols->xen = argument; return true;
	case IGNORE_MTIME: symbols->ignore_mtime = true; return true;
	case DEBUGINFOD: symbols->debuginfod = true; return true;
	case OPERF_KEYS:
		return ut_option_choice("--operf-keys", argument, key_kinds, &request->operf_keys, error);
	case 'o': request->output = argument; return true;
	case 't': return set_threshold(request, argument, error);
	case 'j': return ut_option_number("--jobs", argument, 1, UT_MAX_JOBS, &request->jobs, error);
	case 'V':
		request->is_verbose = true;
		return ut_option_choices("--verbose", argument, verbosities, &topics, error);
	case 'v': request->wants_version = true; return true;
	default: request->wants_help = true; return true;
	}
}

/* Sorts the words into those for both sides and those of `{ BASE } { NEW }`. */
static bool split_braces(const ut_words *words, ut_words *common, ut_words *own, unsigned *groups,
			 struct ut_error *error)
{
	ut_words *open = NULL;
	bool is_wrong = false;
	ut_each (word, words) {
		if (!strcmp(*word, "{")) {
			is_wrong |= open || *groups == CG_SIDES;
			open = &own[(*groups)++ ? CG_NEW : CG_BASE];
		} else if (!strcmp(*word, "}")) {
			is_wrong |= !open;
			open = NULL;
		} else {
			ut_push(open ? open : common, *word);
		}
	}
	if (is_wrong || open || (*groups && *groups != CG_SIDES))
		return ut_fail_usage(error,
				     "write a comparison as { OLD } { NEW }, with blanks around each brace");
	return true;
}

static bool add_words(struct cg_request *request, struct cg_spec *spec, const ut_words *words,
		      struct ut_error *error)
{
	ut_each (word, words)
		if (!cg_spec_add(spec, *word, &request->strings, error))
			return false;
	return true;
}

static bool build_specs(struct cg_request *request, const ut_words *common, const ut_words *own,
			struct ut_error *error)
{
	struct cg_spec *specs = request->specs;
	if (request->side_count > 1)
		ut_extend(&specs[CG_BASE].inputs, specs[CG_NEW].inputs.at, specs[CG_NEW].inputs.count);
	/* An input that is a comparison in itself has the same words for both sides. */
	for (unsigned side = 0; side < CG_SIDES; side++) {
		struct cg_spec *spec = &specs[side];
		if (!add_words(request, spec, common, error))
			return false;
		size_t shared = spec->inputs.count;
		for (size_t i = 0; side == CG_BASE && i < request->bases.count; i++) {
			const char *path = request->bases.at[i];
			ut_push(&spec->inputs,
				{ut_starts_with(path, "archive:") ? strchr(path, ':') + 1 : path, CG_ALL});
		}
		if (!add_words(request, spec, &own[side], error))
			return false;
		if (shared &&
		    spec->inputs.count > shared) { /* a side's own profiles replace the shared ones */
			spec->inputs.count -= shared;
			memmove(spec->inputs.at, spec->inputs.at + shared,
				spec->inputs.count * sizeof(*spec->inputs.at));
		}
		ut_extend(&request->symbols.named_files, spec->words[CG_IMAGES].at,
			  spec->words[CG_IMAGES].count);
	}
	return true;
}

static bool print_about(const struct cg_request *request, const struct cg_tool *tool,
			const struct ut_option_group *groups, size_t count, struct ut_error *error)
{
	struct ut_output out;
	ut_output_open(&out, NULL, error);
	if (request->wants_help) {
		ut_puts(&out, tool->usage);
		ut_options_help(&out, groups, count);
		ut_puts(&out, "\nA SPEC selects samples; each takes a comma-separated list:\n"
			      "  event: comm: tgid: tid: cpu: domain: image: lib-image: image-exclude:\n"
			      "  session: session-exclude: count: unit-mask: archive:DIR time:FROM-TO\n");
	} else {
		ut_printf(&out, "%s %s\n", program_invocation_short_name, PACKAGE_VERSION);
	}
	return ut_output_close(&out, true, error);
}

bool cg_request_parse(struct cg_request *request, const struct cg_tool *tool, int argc, char **argv,
		      bool *is_done, struct ut_error *error)
{
	request->threshold = -1;
	request->jobs = UT_MIN(ut_core_count(), MOST_DEFAULT_JOBS);
	request->demangling = SYM_DEMANGLE_NORMAL;
	const struct ut_option_group groups[] = {
		tool->options,
		{"Profiles", input_options, apply, request},
		{"Symbols", symbol_options, apply, request},
		{"General", general_options, apply, request},
	};
	ut_words words = {0}, common = {0}, own[CG_SIDES] = {0};
	unsigned braces = 0;
	bool ok = ut_options_parse(argc, argv, groups, UT_COUNT(groups), &words, error) &&
		  split_braces(&words, &common, own, &braces, error);
	request->side_count = braces || request->bases.count ? CG_SIDES : 1;
	*is_done = request->wants_help || request->wants_version;
	if (ok)
		ok = *is_done ? print_about(request, tool, groups, UT_COUNT(groups), error)
			      : build_specs(request, &common, own, error);
	free(words.at);
	free(common.at);
	free(own[CG_NEW].at);
	free(own[CG_BASE].at);
	return ok;
}

void cg_request_free(struct cg_request *request)
{
	for (size_t side = 0; side < CG_SIDES; side++)
		cg_spec_free(&request->specs[side]);
	for (size_t i = 0; i < CG_PATTERNS; i++)
		free(request->patterns[i].at);
	free(request->symbols.image_paths.at);
	free(request->symbols.named_files.at);
	free(request->symbols.domain_images.at);
	cg_classes_free(&request->classes);
	free(request->bases.at);
	free(request->kept_symbols.at);
	free(request->dropped_symbols.at);
	ut_pool_free(&request->strings);
}
