/* What can be asked of a profile. */
#ifndef CG_PUBLIC_QUERY_H
#define CG_PUBLIC_QUERY_H

#include "libsym/sym.h"
#include "libutil/hash.h"

struct cg_classes;

/* A number that is not recorded, or does not apply. */
constexpr uint32_t CG_NONE = UINT32_MAX;

enum cg_number_tag { CG_CPU, CG_TID, CG_TGID, CG_PERIOD, CG_UNIT_MASK, CG_NUMBER_TAGS };

enum cg_word_tag {
	CG_EVENTS,
	CG_COMMS,
	CG_APPS,
	CG_LIB_IMAGES,
	CG_EXCLUDED_IMAGES,
	CG_SESSIONS,
	CG_EXCLUDED_SESSIONS,
	CG_IMAGES, /* words without a tag */
	CG_WORD_TAGS
};

struct cg_input_path {
	const char *path;
	uint32_t domain; /* CG_NONE unless it is an active domain's */
};

/* Some inputs, and which of their samples to keep. An empty list keeps all. */
struct cg_selection {
	UT_VECTOR(struct cg_input_path) inputs;
	ut_u32s numbers[CG_NUMBER_TAGS], domains;
	ut_words words[CG_WORD_TAGS];
	bool has_time;
	uint64_t from, to; /* nanoseconds from each input's first sample; `to` is exclusive */
};

/* Is this value of session: a path, rather than a name? */
static inline bool cg_is_session_path(const char *name)
{
	return name[0] == '/' || name[0] == '.';
}

enum cg_grouping {
	CG_BY_FUNCTION,
	CG_BY_INSTRUCTION,
	CG_BY_LINE,
	CG_BY_FILE,
	CG_BY_OBJECT,
	CG_BY_DIRECTORY,
	CG_BY_IMAGE,
	CG_BY_DOMAIN,
	CG_BY_LAYER,
	CG_BY_CLASS,
	CG_BY_THREAD,
	CG_BY_PROCESS,
	CG_GROUPINGS
};

struct cg_grouping_traits {
	const char *name;
	bool needs_symbols, needs_dwarf;
	bool is_within_function;
	bool is_by_owner;     /* whatever the code */
	bool is_within_image; /* a node is a part of one image */
	bool can_recur;	      /* a node that follows itself is a recursion, and not merely the same group */
};
extern const struct cg_grouping_traits cg_groupings[CG_GROUPINGS];

enum cg_separation { CG_APART_CPU, CG_APART_THREAD, CG_APART_PROCESS, CG_APART_APP };

/* The events that are made from a recording's switches. */
#define CG_OFF_CPU "off-cpu"
#define CG_WALL "wall"

enum cg_pattern { CG_FOCUS, CG_IGNORE, CG_HIDE, CG_SHOW, CG_PATTERNS };
/* The lists of symbols are numbered after those. */
enum { CG_KEPT_SYMBOLS = CG_PATTERNS, CG_DROPPED_SYMBOLS, CG_FILTERS };
/* The option that gives each. */
extern const char *const cg_filter_options[CG_FILTERS];

/* What it points to must outlive the profile. */
struct cg_query {
	const struct cg_selection *selection;
	const struct cg_selection *base; /* to compare with, or nullptr */
	const char *event; /* a name, or a comma-separated list; nullptr for the first that has samples */
	bool shows_several_events; /* or only the first of that list is measured, as in a comparison */
	bool shows_comparisons, shows_differences; /* so an input that is one in itself gives both sides */

	bool compares_shares; /* even where the sides have a unit in common */
	bool has_runs;	      /* each input of a comparison is one run */

	bool wants_wakers; /* a wait's stack goes on into the stack that ended it */
	bool own_code_only;
	const char
		*waits_end_in; /* a wait through the image at this path loses its frames below; or nullptr */
	ut_words patterns[CG_PATTERNS];
	ut_words kept_symbols, dropped_symbols;
	bool filters_groups; /* they may name what the grouping makes, and not only functions */
	bool has_one_domain; /* which narrows the selection, and asks nothing more of the load */
	uint32_t one_domain;
	unsigned layers; /* a bit for each sym_layer to keep; 0 for all */

	enum cg_grouping group_by;
	const struct cg_classes *classes;
	unsigned separate; /* a bit for each cg_separation */
	bool expands_inlines, wants_locations;
	bool wants_code;	/* for the details of some functions */
	bool wants_owner_roots; /* in trees, where it keeps owners apart */
	bool wants_times;	/* see cg_visit_samples() */
	bool needs_times;	/* so that inputs without them are of no use */
	bool wants_all_events;	/* the profile is to answer this query for any event, and with wakers too */
	bool wants_census;	/* see cg_graph_census() */

	unsigned demangling;
	bool long_filenames;
};

static inline bool cg_separates(const struct cg_query *query, enum cg_separation separation)
{
	return query->separate >> separation & 1 ||
	       (separation == CG_APART_THREAD && query->group_by == CG_BY_THREAD) ||
	       (separation == CG_APART_PROCESS && query->group_by == CG_BY_PROCESS);
}

static inline const ut_words *cg_filter_words(const struct cg_query *query, unsigned filter)
{
	if (filter < CG_PATTERNS)
		return &query->patterns[filter];
	return filter == CG_KEPT_SYMBOLS ? &query->kept_symbols : &query->dropped_symbols;
}

static inline bool cg_has_owner_roots(const struct cg_query *query)
{
	return query->wants_owner_roots && query->separate && !cg_groupings[query->group_by].is_by_owner;
}

/* Splits a query's `event` at the commas that are not among an event's terms. */
void cg_split_events(const char *list, struct ut_pool *pool, ut_words *names);
enum cg_event_modes { CG_IN_USER_MODE = 1, CG_IN_KERNEL_MODE = 2, CG_IN_BOTH_MODES = 3 };
/* From the modifiers of an event's name. */
enum cg_event_modes cg_modes_of_event(const char *name);
/* Does the query name off-cpu or wall? */
bool cg_query_wants_waits(const struct cg_query *query);

/* Fails if a pattern is no regular expression. It may still be a name, such as `operator[]`. */
bool cg_check_pattern(enum cg_pattern kind, const char *text, struct ut_error *error);
/* Fails if a pattern can be neither, or the events are too many. cg_ask() does too, but only after the
 * loading. */
bool cg_query_check(const struct cg_query *query, struct ut_error *error);

/* The user's own groups. Each line of the file is `CLASS [symbol:|object:|image:]GLOB...` */
struct cg_classes *cg_classes_read(const char *path, struct ut_error *error);
void cg_classes_destroy(struct cg_classes *classes);
#define CG_OTHER_CLASS "other"

#endif
