#include "opstack/report.h"

#include <stdatomic.h>

#include "libcli/terminal.h"
#include "libutil/parallel.h"
#include "libutil/parts.h"
#include "libutil/text.h"

#define OWNER_MARK " {%s}"

static struct short_names *choose_short_names(const struct report *report)
{
	/* One value for all views that prune, so that they agree. */
	const double least_rival = 0.05;
	const struct options *options = report->options;
	if (!(options->view->traits & VIEW_HAS_HEADER) || options->shows_whole_names)
		return nullptr;
	bool shows_all = report->threshold < least_rival || options->kept_entries.count ||
			 options->view->traits & VIEW_EXPLORES;
	return short_names_create(report->figures, report->query, shows_all ? 0 : least_rival,
				  report->request->load.jobs);
}

void report_init(struct report *report, const struct options *options, const struct cg_graph *graph,
		 struct ut_output *out)
{
	const struct cli_request *request = &options->request;
	*report = (struct report){options,
				  request,
				  &request->query,
				  graph,
				  cg_graph_figures(graph),
				  cg_graph_summary(graph),
				  out,
				  request->threshold < 0 ? options->view->threshold : request->threshold};
	struct cli_terminal terminal = cli_terminal_of(out->fd);
	report->columns = terminal.columns;
	report->has_colour = terminal.has_colour;
	report->thread_times = cg_graph_thread_times(graph, CG_MAIN);
	report->labels = ut_alloc(report->figures->nodes.count, sizeof(char *));
	report->short_names = choose_short_names(report);
	report->brief_labels = ut_alloc(report->figures->nodes.count, sizeof(char *));
	report->image_labels = ut_alloc(report->figures->image_count, sizeof(char *));
}

void report_free(struct report *report)
{
	for (size_t i = 0; i < report->figures->nodes.count; i++) {
		free(report->labels[i]);
		free(report->brief_labels[i]);
	}
	for (size_t i = 0; i < report->figures->image_count; i++)
		free(report->image_labels[i]);
	free(report->labels);
	free(report->brief_labels);
	short_names_destroy(report->short_names);
	free(report->thread_times);
	free(report->image_labels);
}

static void append_id(char **text, const char *tag, uint32_t number, const char *comm)
{
	UT_AUTO char *item = number == CG_NONE ? ut_format("%s all", tag) : ut_format("%s %u", tag, number);
	if (comm)
		ut_append(&item, " %s", comm);
	ut_append_item(text, number == CG_NONE && comm ? comm : item);
}

/* Allocated; nullptr if the query keeps nothing apart. */
static char *describe_owner(const struct cg_query *query, const struct cg_owner *owner, bool has_comm)
{
	bool is_thread = cg_separates(query, CG_APART_THREAD);
	char *text = nullptr;
	if (cg_separates(query, CG_APART_CPU))
		append_id(&text, "cpu", owner->cpu, nullptr);
	if (is_thread && (has_comm || owner->tid != CG_NONE || !owner->comm))
		append_id(&text, "tid", owner->tid, has_comm ? owner->comm : nullptr);
	if (cg_separates(query, CG_APART_PROCESS) && (has_comm || owner->tgid != CG_NONE || !owner->comm))
		append_id(&text, "tgid", owner->tgid, has_comm && !is_thread ? owner->comm : nullptr);
	if (owner && owner->app)
		ut_append_item(&text, owner->app);
	return text;
}

char *report_owner_label(const struct cg_query *query, const struct cg_owner *owner)
{
	UT_AUTO char *ids = describe_owner(query, owner, false);
	UT_AUTO char *text = owner->comm && ids
				     ? ut_format("%s (%s)", owner->comm, ids)
				     : ut_strdup(ids ? ids : (owner->comm ? owner->comm : "[unknown]"));
	return ut_printable(text);
}

char *report_brief_text(const struct report *report, const struct cg_name *name)
{
	return cg_name_spelled(name, report->query, CG_SHORT);
}

char *report_shown_text(const struct report *report, const struct cg_name *name)
{
	return report->short_names ? short_names_text(report->short_names, name)
				   : cg_name_text(name, report->query);
}

bool report_is_named(const struct cg_query *query, const struct cg_node *node, const ut_words *words)
{
	if (!words->count)
		return false;
	if (cg_name_is_listed(node->name, query, words, &(ut_words){}))
		return true;
	if (!node->owner)
		return false;
	if (node->name->form == CG_OWNER) {
		UT_AUTO char *label = report_owner_label(query, node->owner);
		return ut_has_word(words, label);
	}
	UT_AUTO char *whose = describe_owner(query, node->owner, true),
		     *mark = ut_format(OWNER_MARK, whose ? whose : "");
	bool is_named = false;
	ut_each (word, words) {
		UT_AUTO char *name =
			ut_ends_with(*word, mark) ? ut_copy(*word, strlen(*word) - strlen(mark)) : nullptr;
		is_named |= name && report_is_named(query, node, &(ut_words){(const char *[]){name}, 1});
	}
	return is_named;
}

bool report_lists(const struct report *report, uint32_t node)
{
	const struct options *options = report->options;
	return (!options->kept_entries.count ||
		report_is_named(report->query, report_node(report, node), &options->kept_entries)) &&
	       !report_is_named(report->query, report_node(report, node), &options->dropped_entries);
}

/* Takes over TEXT, and returns it printable and with the node's owner. */
static char *finish_label(const struct report *report, const struct cg_node *node, char *text)
{
	UT_AUTO char *raw = text;
	if (node->name->form == CG_OWNER)
		return report_owner_label(report->query, node->owner);
	UT_AUTO char *whose = cg_has_owner_roots(report->query)
				      ? nullptr
				      : describe_owner(report->query, node->owner, true);
	if (node->name->form == CG_INLINED && report->options->view->traits & VIEW_HAS_HEADER)
		ut_append(&raw, CG_INLINED_MARK);
	if (node->name->function && node->name->form != CG_INSTRUCTION &&
	    report->options->view->traits & VIEW_HAS_HEADER) {
		UT_AUTO char *function = report_shown_text(report, node->name->function);
		ut_append(&raw, CG_LINE_MARK "%s", function);
	}
	if (whose)
		ut_append(&raw, OWNER_MARK, whose);
	return ut_printable(raw);
}

/* Takes over TEXT. Of the threads that make one label at once, the first has its way. */
static const char *keep(char *_Atomic *label, char *text)
{
	if (!atomic_compare_exchange_strong(label, &(char *){nullptr}, text))
		free(text);
	return *label;
}

const char *report_label(struct report *report, uint32_t node)
{
	const struct cg_node *entry = report_node(report, node);
	const char *label = report->labels[node];
	return label ? label
		     : keep(&report->labels[node],
			    finish_label(report, entry, cg_name_text(entry->name, report->query)));
}

const char *report_shown_label(struct report *report, uint32_t node)
{
	if (!report->short_names)
		return report_label(report, node);
	const struct cg_node *entry = report_node(report, node);
	const char *label = report->brief_labels[node];
	return label ? label
		     : keep(&report->brief_labels[node],
			    finish_label(report, entry, report_shown_text(report, entry->name)));
}

enum { LABELS_A_TASK = 256 };

static void make_labels(void *context, size_t task, unsigned)
{
	struct report *report = context;
	for (size_t i = task * LABELS_A_TASK;
	     i < UT_MIN((task + 1) * LABELS_A_TASK, report->figures->nodes.count); i++)
		report_label(report, (uint32_t)i);
}

void report_prepare_labels(struct report *report)
{
	ut_parallel(report->request->load.jobs, report->figures->nodes.count / LABELS_A_TASK + 1, make_labels,
		    report);
}

enum { ITEMS_A_PART = 128 };

struct items {
	const struct report *report;
	size_t count;
	report_items_writer *put;
	void *context;
};

static void put_part(void *context, size_t part, struct ut_output *out)
{
	const struct items *items = context;
	struct report report = *items->report;
	report.out = out;
	items->put(&report, part * ITEMS_A_PART, UT_MIN((part + 1) * ITEMS_A_PART, items->count),
		   items->context);
}

void report_put_items(const struct report *report, size_t count, report_items_writer *put, void *context)
{
	ut_put_parts(report->out, report->request->load.jobs, (count + ITEMS_A_PART - 1) / ITEMS_A_PART,
		     put_part, &(struct items){report, count, put, context});
}

char *report_brief_label(struct report *report, uint32_t node, size_t limit)
{
	const struct cg_name *name = report_node(report, node)->name;
	char *label = ut_strdup(report_shown_label(report, node));
	if (name->form == CG_OWNER || cg_name_is_waker(name))
		ut_shorten(label, limit);
	else
		short_names_cut(label, limit);
	return label;
}

const char *report_image_label(struct report *report, const struct cg_image *image)
{
	char *_Atomic *label = &report->image_labels[image->number];
	if (*label)
		return *label;
	const char *name = report->query->long_filenames ? image->path : image->name;
	bool adds_domain = name && image->domain != CG_NONE && !ut_starts_with(image->name, "domain");
	UT_AUTO char *text =
		adds_domain ? ut_format("dom%u:%s", image->domain, name) : ut_strdup(name ? name : "");
	return keep(label, ut_printable(text));
}

char *report_location(const struct report *report, uint32_t node)
{
	const struct cg_name *name = report_node(report, node)->name;
	if (!name->file)
		return nullptr;
	UT_AUTO char *text = ut_format(
		"%s:%u", report->query->long_filenames ? name->file : ut_base_name(name->file), name->line);
	return ut_printable(text);
}
