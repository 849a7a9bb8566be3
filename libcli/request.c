#include "libcli/request.h"

#include <errno.h>

#include "config.h"
#include "libcli/process.h"
#include "libcli/progress.h"
#include "libutil/parallel.h"
#include "libutil/text.h"

/* Each thread keeps its own table of stacks, so more of them cost memory and gain little. */
enum { MOST_DEFAULT_JOBS = 16 };

enum {
	/* A tool numbers its own long options from CLI_LONG_OPTION. */
	INPUT = CLI_LONG_OPTION + 100,
	DOMAIN_INPUT,
	EVENT,
	VMLINUX,
	KALLSYMS,
	XEN,
	DOMAIN_IMAGE,
	IGNORE_MTIME,
	DEBUGINFOD,
	OPERF_KEYS,
	NO_PAGER,
};

static const struct cli_option shared_options[] = {
	{"output", 'o', "FILE", "write to FILE", CLI_EVERYDAY, CLI_OF_ONE_REPORT},
	{"output-file", 'o', "FILE", .traits = CLI_OF_ONE_REPORT},
	{"output-filename", 'o', "FILE", .traits = CLI_OF_ONE_REPORT},
	{"event", EVENT, "LIST", "which events; off-cpu is waiting, wall all time", CLI_EVERYDAY},
	{"threshold", 't', "PCT", "leave out what is below PCT percent", CLI_EVERYDAY, CLI_OF_ONE_REPORT},
	{"input", INPUT, "PATH", "a profile; - is standard input", CLI_ON_SAMPLES},
	{"root", 'R', "DIR", "the profiled machine's files are below DIR", CLI_ON_FILES},
	{"image-path", 'p', "LIST", "search these directories for binaries", CLI_ON_FILES},
	{"vmlinux", VMLINUX, "FILE", "the kernel's ELF file", CLI_ON_FILES},
	{"kallsyms", KALLSYMS, "FILE", "a copy of /proc/kallsyms, or System.map", CLI_ON_FILES},
	{"ignore-mtime", IGNORE_MTIME, nullptr, "use binaries that seem to have changed", CLI_ON_FILES},
	{"debuginfod", DEBUGINFOD, nullptr, "fetch missing files from $DEBUGINFOD_URLS", CLI_ON_FILES},
	{"no-pager", NO_PAGER, nullptr, "print long output without $PAGER", CLI_GENERAL},
	{"jobs", 'j', "N", "threads (default: the cores available)", CLI_GENERAL, CLI_OF_ONE_REPORT},
	{"verbose", 'V', "LIST", "say which file named each image (-V all)", CLI_GENERAL, CLI_OF_ONE_REPORT},
	{"version", 'v', nullptr, "print the version", CLI_GENERAL},
	{"help", '?', nullptr, "print this help", CLI_GENERAL},
	{"usage", '?'},
	{"session-dir", INPUT, "DIR", "read this session", CLI_ON_OPROFILE},
	{"operf-keys", OPERF_KEYS, "KIND", "file (operf 1.4) or mapping (1.0 to 1.3)", CLI_ON_OPROFILE},
	{"xen", XEN, "FILE", "xen-syms, its .map, or /proc/xen/xensyms", CLI_ON_XEN},
	{"domain-input", DOMAIN_INPUT, "ID=PATH", "the profile of an active domain", CLI_ON_XEN},
	{"domain-image", DOMAIN_IMAGE, "ID=FILE", "a guest's kernel: ELF or a symbol list", CLI_ON_XEN},
	{},
};

/* What follows the options of a section in --help. */
static const char *const section_notes[CLI_SECTIONS] = {
	[CLI_ON_SAMPLES] =
		("  With no PROFILE: the newer of ./perf.data and ./oprofile_data. An IMAGE keeps\n"
		 "  that program or library. A SPEC is time:FROM-TO, or a tag with a list:\n"
		 "  comm: tgid: tid: cpu: event: image: lib-image: image-exclude:\n"),
	[CLI_ON_OPROFILE] = "  Further tags: session: session-exclude: count: unit-mask: archive:DIR\n",
	[CLI_ON_XEN] = "  A further tag: domain:\n",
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

static bool apply(void *target, int id, const char *argument, struct ut_error *error)
{
	static const char *const key_kinds[] = {[CG_ORIGIN_UNKNOWN] = "auto",
						[CG_FROM_FILE] = "file",
						[CG_FROM_MAPPING] = "mapping",
						nullptr};
	static const char *const verbosities[] = {"all",   "debug", "bfd", "level1",
						  "sfile", "stats", "xml", nullptr};
	struct cli_request *request = target;
	struct sym_options *symbols = &request->load.symbols;
	uint32_t domain = CG_NONE;
	unsigned topics = 0;
	switch (id) {
	case DOMAIN_INPUT:
	case INPUT:
		if (id == DOMAIN_INPUT &&
		    !split_domain("--domain-input", argument, &domain, &argument, error))
			return false;
		ut_push(&request->selections[CG_MAIN].is.inputs, {argument, domain});
		return true;
	case DOMAIN_IMAGE:
		if (!split_domain("--domain-image", argument, &domain, &argument, error))
			return false;
		ut_push(&symbols->domain_images, {domain, argument});
		return true;
	case EVENT: request->query.event = argument; return true;
	case 'R': symbols->root = argument; return true;
	case 'p': ut_split_list(argument, &request->strings, &symbols->image_paths); return true;
	case VMLINUX: symbols->vmlinux = argument; return true;
	case KALLSYMS: symbols->kallsyms = argument; return true;
	case XEN: symbols->xen = argument; return true;
	case IGNORE_MTIME: symbols->ignore_mtime = true; return true;
	case DEBUGINFOD: symbols->debuginfod = true; return true;
	case OPERF_KEYS:
		return cli_option_choice("--operf-keys", argument, key_kinds, &request->load.address_origin,
					 error);
	case 'o': request->output = argument; return true;
	case 't': return cli_option_percent("--threshold", argument, 100, &request->threshold, error);
	case 'j': return cli_option_number("--jobs", argument, 1, UT_MAX_JOBS, &request->load.jobs, error);
	case 'V':
		request->is_verbose = true;
		return cli_option_choices("--verbose", argument, verbosities, &topics, error);
	case NO_PAGER: request->omits_pager = true; return true;
	case 'v': request->wants_version = true; return true;
	default: request->wants_help = true; return true;
	}
}

/* Sorts the words into those for both sides and those of `{ BASE } { NEW }`. */
static bool split_braces(const ut_words *words, ut_words *common, ut_words *own, unsigned *groups,
			 struct ut_error *error)
{
	ut_words *open = nullptr;
	bool is_wrong = false;
	ut_each (word, words) {
		if (!strcmp(*word, "{")) {
			is_wrong |= open || *groups == CG_COMPARED;
			open = &own[(*groups)++ ? CG_MAIN : CG_BASE];
		} else if (!strcmp(*word, "}")) {
			is_wrong |= !open;
			open = nullptr;
		} else {
			ut_push(open ? open : common, *word);
		}
	}
	if (is_wrong || open || (*groups && *groups != CG_COMPARED))
		return ut_fail_usage(error,
				     "write a comparison as { OLD } { NEW }, with blanks around each brace");
	return true;
}

static bool add_words(struct cli_request *request, unsigned side, const ut_words *words,
		      struct ut_error *error)
{
	ut_each (word, words)
		if (!cli_selection_add(&request->selections[side], *word, &request->strings, error))
			return false;
	return true;
}

static bool build_selections(struct cli_request *request, const ut_words *common, const ut_words *own,
			     struct ut_error *error)
{
	auto given = &request->selections[CG_MAIN].is.inputs;
	ut_extend(&request->selections[CG_BASE].is.inputs, given->at, given->count);
	for (unsigned side = 0; side < (request->query.base ? CG_COMPARED : 1); side++) {
		auto inputs = &request->selections[side].is.inputs;
		if (!add_words(request, side, common, error))
			return false;
		size_t shared = inputs->count;
		for (size_t i = 0; side == CG_BASE && i < request->bases.count; i++) {
			const char *path = request->bases.at[i];
			ut_push(inputs,
				{ut_starts_with(path, "archive:") ? strchr(path, ':') + 1 : path, CG_NONE});
		}
		if (!add_words(request, side, &own[side], error))
			return false;
		if (shared && inputs->count > shared) { /* a side's own profiles replace the shared ones */
			inputs->count -= shared;
			memmove(inputs->at, inputs->at + shared, inputs->count * sizeof(*inputs->at));
		}
	}
	return true;
}

static bool print_about(const struct cli_request *request, const struct cli_tool *tool,
			const struct cli_option_group *groups, size_t count, struct ut_error *error)
{
	struct ut_output out;
	cli_output_open(&out, nullptr, !request->omits_pager, error);
	if (request->wants_help) {
		ut_puts(&out, tool->usage);
		for (enum cli_section section = 0; section < CLI_SECTIONS; section++) {
			cli_options_help(&out, groups, count, section);
			ut_puts(&out, tool->notes[section] ? tool->notes[section] : "");
			ut_puts(&out, section_notes[section] ? section_notes[section] : "");
		}
		ut_printf(&out, "\nThe manual: man %s\n", program_invocation_short_name);
	} else {
		ut_printf(&out, "%s %s\n", program_invocation_short_name, PACKAGE_VERSION);
	}
	return cli_output_close(&out, true, error);
}

bool cli_request_parse(struct cli_request *request, const struct cli_tool *tool, int argc, char **argv,
		       bool *is_done, struct ut_error *error)
{
	request->threshold = -1;
	request->load.on_read = cli_progress_read;
	request->load.jobs = UT_MIN(ut_core_count(), MOST_DEFAULT_JOBS);
	request->query.demangling = SYM_DEMANGLE_NORMAL;
	const struct cli_option_group groups[] = {tool->options, {shared_options, apply, request}};
	ut_words words = {}, common = {}, own[CG_COMPARED] = {};
	unsigned braces = 0;
	bool ok =
		cli_options_parse(argc, argv, groups, UT_COUNT(groups), &words, &request->arguments, error) &&
		split_braces(&words, &common, own, &braces, error);
	request->query.selection = &request->selections[CG_MAIN].is;
	request->query.base = braces || request->bases.count ? &request->selections[CG_BASE].is : nullptr;
	*is_done = request->wants_help || request->wants_version;
	if (ok)
		ok = *is_done ? print_about(request, tool, groups, UT_COUNT(groups), error)
			      : build_selections(request, &common, own, error);
	free(words.at);
	free(common.at);
	free(own[CG_MAIN].at);
	free(own[CG_BASE].at);
	return ok;
}

void cli_request_free(struct cli_request *request)
{
	for (size_t side = 0; side < CG_COMPARED; side++)
		cli_selection_free(&request->selections[side]);
	for (size_t i = 0; i < CG_PATTERNS; i++)
		free(request->query.patterns[i].at);
	free(request->load.symbols.image_paths.at);
	free(request->load.symbols.source_paths.at);
	free(request->arguments.at);
	free(request->load.symbols.domain_images.at);
	free(request->bases.at);
	free(request->query.kept_symbols.at);
	free(request->query.dropped_symbols.at);
	ut_pool_free(&request->strings);
}
