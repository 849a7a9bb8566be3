/* What the user asks for, and the part of the command line that both tools share. */
#ifndef CG_REQUEST_H
#define CG_REQUEST_H

#include "libcg/classes.h"
#include "libcg/spec.h"
#include "libsym/demangle.h"
#include "libsym/sym.h"
#include "libutil/options.h"

/* The profile that is reported, and the one it is compared with. */
enum cg_side { CG_NEW, CG_BASE, CG_SIDES };

enum cg_grouping {
	CG_BY_FUNCTION,
	CG_BY_LINE,
	CG_BY_FILE,
	CG_BY_OBJECT,
	CG_BY_DIRECTORY,
	CG_BY_IMAGE,
	CG_BY_DOMAIN,
	CG_BY_CLASS
};
extern const char *const cg_grouping_names[]; /* all but the last, then NULL */

/* Bits of `separate`: the first three are 1 << CG_CPU, CG_TID and CG_TGID. */
enum { CG_SEPARATE_APP = 8 };
extern const char *const cg_separation_names[];

enum cg_operf_keys { CG_KEYS_DECIDE, CG_KEYS_FILE, CG_KEYS_MAPPING };

enum cg_pattern { CG_FOCUS, CG_IGNORE, CG_HIDE, CG_PATTERNS };

struct cg_request {
	struct cg_spec specs[CG_SIDES];
	unsigned side_count;
	struct sym_options symbols;
	const char *event, *output;
	double threshold; /* percent; negative if none was given */
	unsigned jobs, operf_keys;
	bool wants_help, wants_version, is_verbose;

	/* A tool sets the rest from options of its own. */
	ut_words bases;
	bool can_compare, keeps_lines;
	unsigned group_by, demangling;
	unsigned separate, layers; /* bit masks */
	struct cg_classes classes;
	ut_words patterns[CG_PATTERNS];
	ut_words kept_symbols, dropped_symbols;
	bool expands_inlines, wants_locations, excludes_dependent, long_filenames;

	struct ut_pool strings;
};

/* Does the grouping show nothing below the image? */
static inline bool cg_is_by_whole_images(const struct cg_request *request)
{
	return request->group_by == CG_BY_IMAGE || request->group_by == CG_BY_DOMAIN;
}

struct cg_tool {
	const char *usage; /* opens --help */
	struct ut_option_group options;
};

/* Parses the command line. If that asks for help or the version, prints it and sets *IS_DONE. */
bool cg_request_parse(struct cg_request *request, const struct cg_tool *tool, int argc, char **argv,
		      bool *is_done, struct ut_error *error);
void cg_request_free(struct cg_request *request);

#endif
