/* Sampled call graphs. Loading gives a profile that nothing changes afterwards, and each query on it gives
 * a graph. What a graph hands out is read-only, and lives as long as the graph. */
#ifndef CG_CG_H
#define CG_CG_H

#include "libcg/problem_kinds.h"
#include "libsym/code.h"
#include "libsym/demangle.h"
#include "libsym/source_text.h"
#include "libsym/sym.h"
#include "libutil/hash.h"

struct cg_profile;
struct cg_graph;
struct cg_tree;
struct cg_classes;

/* A number that is not recorded, or does not apply. */
#define CG_NONE UINT32_MAX

/* Asking */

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

enum cg_pattern { CG_FOCUS, CG_IGNORE, CG_HIDE, CG_PATTERNS };

/* What it points to must outlive the profile. */
struct cg_query {
	const struct cg_selection *selection;
	const struct cg_selection *base; /* to compare with, or NULL */
	const char *event; /* a name, or a comma-separated list; NULL for the first that has samples */
	bool shows_several_events; /* or only the first of that list is measured, as in a comparison */
	bool shows_comparisons, shows_differences; /* so an input that is one in itself gives both sides */

	bool compares_shares; /* even where the sides have a unit in common */
	bool has_runs;	      /* each input of a comparison is one run */

	bool wants_wakers; /* a wait's stack goes on into the stack that ended it */
	bool own_code_only;
	const char *waits_end_in; /* a wait through the image at this path loses its frames below; or NULL */
	ut_words patterns[CG_PATTERNS];
	ut_words kept_symbols, dropped_symbols;
	unsigned layers; /* a bit for each sym_layer to keep; 0 for all */

	enum cg_grouping group_by;
	const struct cg_classes *classes;
	unsigned separate; /* a bit for each cg_separation */
	bool expands_inlines, wants_locations;
	bool wants_code;	/* for the details of some functions */
	bool wants_owner_roots; /* in trees, where it keeps owners apart */
	bool wants_times;	/* see cg_visit_samples() */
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

/* Fails if a pattern is wrong, or the events are too many. cg_ask() does too, but only after the loading. */
bool cg_query_check(const struct cg_query *query, struct ut_error *error);

/* The user's own groups. Each line of the file is `CLASS [symbol:|object:|image:]GLOB...` */
struct cg_classes *cg_classes_read(const char *path, struct ut_error *error);
void cg_classes_destroy(struct cg_classes *classes);
#define CG_OTHER_CLASS "other"

/* Loading */

enum cg_address_origin { CG_ORIGIN_UNKNOWN, CG_FROM_FILE, CG_FROM_MAPPING };

struct cg_load_options {
	struct sym_options symbols;
	unsigned jobs;
	enum cg_address_origin
		address_origin;		 /* for inputs that do not say what their addresses count from */
	void (*on_read)(uint64_t bytes); /* called from any thread; may be NULL */
};

enum { CG_MOST_QUERIES = 16 };

/* Is PATH something that cg_load() reads, or knows how to refuse? */
bool cg_is_profile(const char *path);

/* Reads each input of the QUERIES once, and keeps only what they need. The profile also answers any other
 * query that has the selection and the event of one of them, and keeps no more apart. */
struct cg_profile *cg_load(const struct cg_load_options *options, const struct cg_query *const *queries,
			   size_t count, struct ut_error *error);
void cg_profile_destroy(struct cg_profile *profile);

/* A query that selects no sample is no failure: it gives a measure without an event, and no nodes. */
struct cg_graph *cg_ask(const struct cg_profile *profile, const struct cg_query *query,
			struct ut_error *error);
void cg_graph_destroy(struct cg_graph *graph);

/* Names */

/* An image as reports show it. Several recorded ones may be one, such as Xen in each domain. */
struct cg_image {
	const char *name, *path; /* NULL for the nodes of groups that span images */
	const char *build_id;
	uint32_t layer, domain;
	bool has_layer, is_unknown, is_generated;
	bool is_one_build; /* on both sides of a comparison, so that all its names match */
	uint32_t number;   /* below the figures' `image_count` */
};

/* Names of one image sort in this order. */
enum cg_form {
	CG_FUNCTION,
	CG_INLINED,
	CG_SPLIT,   /* unnamed code that unwind tables delimit */
	CG_UNNAMED, /* all other unnamed code of an image */
	CG_LINE,
	CG_INSTRUCTION,
	CG_GROUP,
	CG_OWNER, /* its text is the name of the thread or process, if that has one */
};

/* What code is called under the query's grouping. */
struct cg_name {
	const struct cg_image *image;
	const char *text; /* a symbol, a source file or a group's name; NULL for unnamed code */
	uint64_t offset;  /* tells names with one text apart */
	uint64_t address; /* of a function in its symbol file; of an instruction as objdump has it */
	const char *file; /* where a function starts, if that was asked for and is known */
	uint32_t line;
	enum cg_form form;
	const struct cg_name *function; /* that a line or an instruction is in; else NULL */

	/* Only in a listing: see cg_graph_details(). */
	const struct cg_name *outer; /* the line that it is inlined at, or else the function */
	struct sym_image *recorded;  /* the image to ask for its code and its text */
	const char *symbol_file;     /* which tells builds apart */
	uint64_t symbol_address;     /* in that file, of a line or an instruction */
};

/* Allocated, and demangled. It may hold any bytes. */
char *cg_name_text(const struct cg_name *name, const struct cg_query *query);

static inline const char *cg_name_symbol(const struct cg_name *name)
{
	return name->form == CG_FUNCTION || name->form == CG_INLINED ? name->text : NULL;
}

/* Is it a function, named or not, rather than a line or a group? */
static inline bool cg_name_is_code(const struct cg_name *name)
{
	return cg_name_symbol(name) || name->form == CG_SPLIT || name->form == CG_UNNAMED;
}

static inline bool cg_name_has_address(const struct cg_name *name)
{
	return name->form == CG_FUNCTION || name->form == CG_SPLIT || name->form == CG_INSTRUCTION;
}

/* Is this the name of addresses that no mapping covers? */
static inline bool cg_name_is_unknown(const struct cg_name *name)
{
	return name->form == CG_UNNAMED && name->image->is_unknown;
}

/* The group of a function's lines that have no equal in the build that it is matched to. */
#define CG_CHANGED_LINES "[changed lines]"

/* Frames that stand for no code. Any input may have them, since exports do. */
#define CG_SCHEDULER_IMAGE "[scheduler]"
#define CG_WOKEN_BY "[woken by "

static inline bool cg_name_is_waker(const struct cg_name *name)
{
	return name->text && !strncmp(name->text, CG_WOKEN_BY, strlen(CG_WOKEN_BY));
}

/* Do the lists of symbols to keep and to drop let the name through? They may have its text, with or without
 * parameters, or its symbol; or those of its function. */
bool cg_name_is_listed(const struct cg_name *name, const struct cg_query *query, const ut_words *kept,
		       const ut_words *dropped);

/* Whose samples a node holds, as far as the query keeps them apart. The rest is NULL or CG_NONE. */
struct cg_owner {
	const char *app;
	const char *comm; /* the name under which the thread, or else the process, took most samples */
	uint32_t cpu, tid, tgid, no_padding;
};

/* Figures */

struct cg_count {
	uint64_t samples, weight;
};

static inline void cg_add(struct cg_count *sum, struct cg_count count)
{
	sum->samples += count.samples;
	sum->weight += count.weight;
}

struct cg_input {
	const char *path;
	char *format; /* its kind, version and byte order, in words */
	bool has_arcs_only, has_call_chains, has_time;
	bool has_base;	    /* it is a comparison in itself */
	bool is_difference; /* and that of amounts that were added and taken away */
	uint64_t duration;  /* nanoseconds from its first record to its last; 0 if unknown */
	uint64_t lead;	    /* the part of that before its first sample */
	bool has_domains, expects_guests;
	bool has_waits, has_wall, has_wakers;
	bool has_half_switches; /* it tells when threads left a cpu, but not when they came back */
	bool has_summed_waits;	/* which have no times */
	uint64_t made_by;	/* nanoseconds since 1970; 0 if unknown */
	uint32_t longest_chain;
};

enum cg_unit { CG_IN_EVENTS, CG_IN_NANOSECONDS, CG_IN_BYTES };

/* What an event's weights are. */
struct cg_scale {
	enum cg_unit unit;
	bool is_cpu_time;
	bool is_unsampled; /* the input has only amounts, so `samples` are its records, or what it counts */
	bool has_waits;	   /* so that each sample has an activity */
	uint64_t quantum;  /* the weight of a sample as far as noise goes, if the counts do not tell; or 0 */
};

/* Waits are measured, not sampled. They are given the noise that a clock at 1 kHz would have. */
enum { CG_QUANTUM_OF_WAITS = 1000000 };

/* One event in one selection. Each array of counts has an element for each measure. */
struct cg_measure {
	const char *event; /* NULL if no sample was selected */
	const char *title; /* beside others: as the query spells it */
	bool has_named_event;
	struct cg_scale scale;
	unsigned decimals;	  /* weights are in units of 10 to the minus this */
	bool is_weighted;	  /* the samples have different weights */
	bool has_stacks;	  /* rather than arcs alone */
	struct cg_count selected; /* before the filters */
	uint64_t duration;	  /* of the selected time, summed over the inputs; 0 if unknown */
	uint64_t lost;
	double factor; /* in a comparison: from a weight to an amount, which is of one run; or to a share */
	UT_VECTOR(const struct cg_input *) inputs;
};

/* The first measure is the main one. A comparison has just one more. */
enum { CG_MAIN = 0, CG_BASE = 1, CG_COMPARED = 2, CG_MOST_MEASURES = 16 };

struct cg_arc {
	uint32_t caller, callee;
	const struct cg_count *count;
};

struct cg_arc_list {
	const struct cg_arc **at; /* by cg_rank() */
	size_t count;
};

/* Of a figure between the runs of each side, as shares of its mean. */
struct cg_spread {
	struct cg_side_spread {
		float deviation, least, most;
	} of[CG_COMPARED];
};

struct cg_node {
	const struct cg_name *name;
	const struct cg_owner *owner; /* NULL if the query keeps none apart */
	const struct cg_count *self, *total;
	struct cg_arc_list callers, callees;
	struct cg_spread self_spread, total_spread;
	uint32_t parent;   /* of a detail: its function among the graph's nodes */
	bool is_estimated; /* its total is a bound or an estimate */
};

/* Their order and their values depend only on the samples, not on how those were read. */
struct cg_figures {
	UT_VECTOR(struct cg_measure) measures;
	struct cg_count all[CG_MOST_MEASURES];
	UT_VECTOR(struct cg_node) nodes; /* by cg_rank() of their totals; then any owners' roots */
	UT_VECTOR(struct cg_arc) arcs;	 /* in the order of their callers */
	size_t image_count;
	bool is_comparison;
	bool is_difference; /* a comparison in which shares are of both sides together */
	bool compares_shares, has_runs;
	struct cg_spread spread;   /* of the whole */
	bool is_estimated;	   /* selfs and arcs too, since filters had to guess the stacks */
	bool has_estimated_chains; /* from arcs */
};

const struct cg_figures *cg_graph_figures(const struct cg_graph *graph);

struct cg_detail_options {
	enum cg_grouping by; /* line or instruction */
	const bool *wanted;  /* for each node; NULL for all */
	/* Then a frame is a chain: its function, its line or instruction, and the lines inlined at that line.
	 * So an arc to a node without an `outer` is a call, and leads to a function. */
	bool is_listing;
};

/* The samples of a graph by function, with the wanted functions in more detail. Each node has a `parent`.
 * The result has no summary, and is to be destroyed before GRAPH. */
struct cg_graph *cg_graph_details(const struct cg_graph *graph, const struct cg_detail_options *options);

/* The percentage of MEASURE that COUNTS[MEASURE] is. */
static inline double cg_share(const struct cg_figures *figures, const struct cg_count *counts,
			      unsigned measure)
{
	uint64_t whole =
		figures->all[measure].weight + (figures->is_difference ? figures->all[!measure].weight : 0);
	return whole ? 100.0 * (double)counts[measure].weight / (double)whole : 0;
}

/* Are both sides times, or sizes, or counts of one event? */
bool cg_have_common_unit(const struct cg_figures *figures);

/* In a comparison: a figure of one SIDE, in a unit that both have. */
static inline double cg_amount(const struct cg_figures *figures, const struct cg_count *counts, unsigned side)
{
	return (double)counts[side].weight * figures->measures.at[side].factor;
}

static inline double cg_growth(const struct cg_figures *figures, const struct cg_count *counts)
{
	return cg_amount(figures, counts, CG_MAIN) - cg_amount(figures, counts, CG_BASE);
}

/* That, in percent of the whole base. With shares, it is in percentage points. */
static inline double cg_change(const struct cg_figures *figures, const struct cg_count *counts)
{
	double whole = cg_amount(figures, figures->all, CG_BASE);
	whole += figures->is_difference || !(whole > 0) ? cg_amount(figures, figures->all, CG_MAIN) : 0;
	return whole > 0 ? 100 * cg_growth(figures, counts) / whole : 0;
}

/* How likely noise alone is to change a figure by as much. SPREAD counts only with runs. */
double cg_chance_of_change(const struct cg_figures *figures, const struct cg_count *counts,
			   struct cg_spread spread);

#define CG_FALSE_ALARMS 0.05

/* A report has thousands of figures, so each gets a part of the false alarms, by its share of the samples. */
bool cg_is_significant(const struct cg_figures *figures, const struct cg_count *counts,
		       struct cg_spread spread);

static inline double cg_significant_change(const struct cg_figures *figures, const struct cg_count *counts,
					   struct cg_spread spread)
{
	return cg_is_significant(figures, counts, spread) ? cg_change(figures, counts) : 0;
}

/* What thresholds test: the largest share in any measure. */
static inline double cg_size(const struct cg_figures *figures, const struct cg_count *counts)
{
	double size = 0;
	for (unsigned measure = 0; measure < figures->measures.count; measure++)
		size = UT_MAX(size, cg_share(figures, counts, measure));
	return size;
}

static inline bool cg_has_samples(const struct cg_figures *figures, const struct cg_count *counts)
{
	for (unsigned measure = 0; measure < figures->measures.count; measure++)
		if (counts[measure].samples)
			return true;
	return false;
}

static inline void cg_add_all(const struct cg_figures *figures, struct cg_count *sums,
			      const struct cg_count *counts)
{
	for (unsigned measure = 0; measure < figures->measures.count; measure++)
		cg_add(&sums[measure], counts[measure]);
}

/* The weight by which chains are ordered and drawn. */
static inline uint64_t cg_extent(const struct cg_figures *figures, const struct cg_count *counts)
{
	return counts[CG_MAIN].weight + (figures->is_difference ? counts[CG_BASE].weight : 0);
}

/* A sort key that puts the heaviest, or in a comparison the most changed, first. */
uint64_t cg_rank(const struct cg_figures *figures, const struct cg_count *counts);
/* The same, but changes that are noise come last. */
uint64_t cg_rank_beyond_noise(const struct cg_figures *figures, const struct cg_count *counts,
			      struct cg_spread spread);

/* An arc's counts for showing as shares. Without stacks a recursion counts more than once a sample, so it
 * is capped by its caller's total. */
void cg_cap_arc(const struct cg_figures *figures, const struct cg_arc *arc, struct cg_count *capped);

/* For each node, what reaches it in MEASURE through no arc although it has callers; allocated. Tools that
 * derive totals from arcs need a stand-in caller for that. */
struct cg_count *cg_missing_callers(const struct cg_figures *figures, unsigned measure);
#define CG_STAND_IN "[unrecorded caller]"

/* The main measure's selfs by address, for a query without filters that keeps no owners apart. One address
 * may come several times. */
void cg_visit_addresses(const struct cg_graph *graph,
			void (*visit)(void *context, uint32_t node, uint64_t address, struct cg_count count),
			void *context);

/* Waiting */

/* What a thread is doing. The first three are its states; the others say why it is blocked. */
enum cg_activity {
	CG_RUNNING,
	CG_PREEMPTED,
	CG_BLOCKED,
	CG_STATES,
	CG_ON_LOCK = CG_STATES,
	CG_ON_CONDITION,
	CG_ON_FUTEX, /* a lock or a condition */
	CG_ON_JOIN,
	CG_ON_CHILD,
	CG_ON_SIGNAL,
	CG_ON_SLEEP,
	CG_ON_POLL,
	CG_ON_ACCEPT,
	CG_ON_READ,
	CG_ON_WRITE,
	CG_ON_DISK,
	CG_ON_FAULT,
	CG_SINCE_BEFORE, /* the recording began */
	CG_ACTIVITIES
};

static inline enum cg_activity cg_state_of(enum cg_activity activity)
{
	return UT_MIN(activity, CG_BLOCKED);
}

/* A thread's selected stretches in each state, and their nanoseconds. No filter applies to them. */
struct cg_thread_time {
	struct cg_count in[CG_STATES];
};

/* For each of cg_graph_thread_count(); allocated. NULL if MEASURE's inputs have no switches. */
struct cg_thread_time *cg_graph_thread_times(const struct cg_graph *graph, unsigned measure);

struct cg_stretch {
	uint64_t time, length; /* nanoseconds, as in a visit */
	uint32_t thread;
	enum cg_activity state;
};

/* Visits each of those of the main measure, if the query wants times. */
void cg_visit_stretches(const struct cg_graph *graph, void (*visit)(void *context, struct cg_stretch stretch),
			void *context);

/* Chains */

/* A stack as nodes. Where there are no stacks, chains are estimates. */
struct cg_visit {
	unsigned worker; /* below cg_graph_jobs(); no two calls at one time have the same */
	unsigned measure;
	uint32_t *nodes; /* leaf first, and the visitor's to change */
	size_t depth;
	struct cg_count count;
	uint32_t owner;
	uint64_t time;	 /* of a sample: nanoseconds since the first of its input */
	uint32_t thread; /* of a sample, or of a measure with waits: below cg_graph_thread_count() */
	enum cg_activity activity;
};
typedef void cg_visitor(void *context, struct cg_visit *visit);

unsigned cg_graph_jobs(const struct cg_graph *graph);

/* Visits the chains of each measure in no set order, on several threads. One may come several times. */
void cg_visit_chains(const struct cg_graph *graph, cg_visitor *visitor, void *context);

/* Visits each sample likewise, if the query wants times and all its inputs have them. */
void cg_visit_samples(const struct cg_graph *graph, cg_visitor *visitor, void *context);
/* The numbers of threads depend on how the profile was read. */
size_t cg_graph_thread_count(const struct cg_graph *graph);
const struct cg_owner *cg_graph_thread(const struct cg_graph *graph, uint32_t thread);
/* An order that does not. */
int cg_compare_owners(const struct cg_owner *a, const struct cg_owner *b);

struct cg_tree_options {
	bool is_inverted;	  /* chains begin at the leaf */
	bool drops_unknown_roots; /* the junk in which broken stacks end */
	bool goes_by_change;	  /* in a comparison, the heaviest are those that changed most */
	bool needs_callers;	  /* leave out the chains of one node */
	const uint32_t *renamed;  /* a number to use in place of each node's; or NULL */
	const bool *wanted_leaves;
	size_t nearest; /* if not 0: keep this many nodes from the leaf, without recursion or [unknown] */
};

/* The tree that the chains form. It is never built: a walk sorts the chains level by level, so what it
 * skips costs nothing. */
struct cg_tree *cg_tree_create(const struct cg_graph *graph, const struct cg_tree_options *options);
void cg_tree_destroy(struct cg_tree *tree);

struct cg_branch {
	const uint32_t *path;	      /* lives as long as the tree */
	size_t depth;		      /* from 1 */
	const struct cg_count *total; /* these two live only during the visit */
	const struct cg_count *own;   /* of the chains that end here */
	size_t only_depth;	      /* if just one chain runs through here, its length; else 0 */
};

/* Visits parents before children, and the heaviest first. VISIT says whether to go into the branch. */
void cg_tree_walk(struct cg_tree *tree, bool (*visit)(void *context, const struct cg_branch *branch),
		  void *context);

/* Visits each distinct chain of at least THRESHOLD percent, in order of the numbers, for as long as VISIT
 * returns true. */
void cg_tree_each_chain(struct cg_tree *tree, double threshold,
			bool (*visit)(void *context, const uint32_t *path, size_t depth,
				      const struct cg_count *counts),
			void *context);

struct cg_chain {
	uint64_t rank;
	const uint32_t *path;
	size_t depth;
	struct cg_count count[CG_COMPARED];
};
typedef UT_VECTOR(struct cg_chain) cg_chains;

/* The heaviest whole chains, heaviest first: at most LIMIT, and none below THRESHOLD percent. */
cg_chains cg_tree_heaviest(struct cg_tree *tree, size_t limit, double threshold);

/* What a graph is of, and how far it can be trusted */

/* A cause of loss or of missing names. */
struct cg_problem {
	enum cg_problem_kind kind;
	bool is_of_base;
	const char *path;
	const char *message; /* NULL where the kind says all */
	uint64_t count;
};

/* An image as it was recorded. */
struct cg_recorded_image {
	struct sym_image *key;
	const struct cg_image *shown;
	bool has_unnamed_code;
	bool is_program;		   /* that a process ran */
	unsigned sides;			   /* of a comparison, that use it: a bit for each */
	uint64_t samples, unnamed_samples; /* before the filters, and not of a base */
};

struct cg_summary {
	UT_VECTOR(struct cg_problem) problems; /* those of one kind together, the largest first */
	/* Those that the selected stacks pass through; if there are none, all that were loaded. */
	UT_VECTOR(struct cg_recorded_image) images;
	size_t processes; /* 0 if the inputs do not tell them apart */
	bool has_call_chains, has_domains;
	bool omits_events; /* that the query lists, since it shows only one */
};

const struct cg_summary *cg_graph_summary(const struct cg_graph *graph);

/* For sym_image_text(). */
uint64_t cg_graph_recorded_by(const struct cg_graph *graph, struct sym_image *image);

/* Samples of one event by one thread on one cpu. Several rows may be of the same. */
struct cg_census_row {
	const struct cg_input *input;
	const char *event;
	const char *event_note; /* how it was sampled, if its period does not say; or NULL */
	struct sym_image *app;	/* or NULL */
	const char *comm;	/* or NULL */
	uint32_t numbers[CG_NUMBER_TAGS];
	uint64_t samples;
	uint64_t selected; /* beside a selection by image, exact only with `wants_census` */
};
typedef UT_VECTOR(struct cg_census_row) cg_census;

/* All that the inputs of MEASURE hold, in no set order. Free `at`. */
cg_census cg_graph_census(const struct cg_graph *graph, unsigned measure);

/* An allocated list of the events in MEASURE's inputs that the graph does not show, with their samples; or
 * NULL. */
char *cg_graph_other_events(const struct cg_graph *graph, unsigned measure);

#endif
